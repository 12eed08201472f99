//! The readers and writers of tables: text, `.npy` and the packed format.

mod chosen;
#[cfg(unix)]
mod folders;
mod foreign;
pub mod gzip;
mod limits;
mod long_text;
pub mod npy;
mod npz;
mod packed;
mod plain;
mod shrinking;
mod text;
mod titles;

use std::io::Cursor;

use warpline::io::{Input, TableReader};

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    let mut tests = vec![
        long_text::tests(),
        chosen::tests(),
        foreign::tests(),
        gzip::tests(),
        limits::tests(),
        npy::tests(),
        npz::tests(),
        packed::tests(),
        plain::tests(),
        shrinking::tests(),
        text::tests(),
        titles::tests(),
    ];
    #[cfg(unix)]
    tests.push(folders::tests());
    tests.into_iter().flatten().collect()
}

fn stream(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input::stream(name, Cursor::new(bytes.as_ref().to_vec()))
}

/// The rows of a file `t` with this content.
#[track_caller]
fn rows(reader: &TableReader, bytes: impl AsRef<[u8]>) -> Vec<Vec<f64>> {
    reader.read_files([stream("t", bytes)]).unwrap().data().as_jagged().to_rows()
}

/// Asserts that a file `t` with this content is refused with an error that starts with `place` and
/// holds `cause`.
#[track_caller]
fn assert_refused(reader: &TableReader, bytes: impl AsRef<[u8]>, place: &str, cause: &str) {
    let Err(error) = reader.read_files::<f64>([stream("t", bytes)]) else {
        panic!("not refused for {cause}")
    };
    let error = error.to_string();
    assert!(error.starts_with(&format!("{place}: ")) && error.contains(cause), "{error}");
}
