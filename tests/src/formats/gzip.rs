//! Any input may be compressed with gzip.

use std::fs;
use std::io::{self, Cursor, Read};

use flate2::Compression;
use flate2::read::GzEncoder;
use warpline::io::{ElementType, Input, TableReader, write_packed};

use super::npy::npy;
use super::npz::zip;
use super::{assert_refused, rows, stream};
use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            every_format_is_unpacked_whatever_its_name,
            members_are_joined_and_padding_is_ignored,
            no_changed_or_lost_byte_goes_unnoticed,
            long_files_keep_their_order_and_line_numbers,
            the_end_of_a_short_stream_is_not_asked_for_twice;
    ]
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut file = Vec::new();
    GzEncoder::new(content.as_ref(), Compression::default()).read_to_end(&mut file).unwrap();
    file
}

/// The rows `1 2` and `3 4` as text and as an array.
fn samples() -> [Vec<u8>; 2] {
    [b"1 2\n3 4\n".to_vec(), npy(1, "|u1", true, "(2, 2)", &[1, 3, 2, 4])]
}

const ROWS: [[f64; 2]; 2] = [[1.0, 2.0], [3.0, 4.0]];

fn every_format_is_unpacked_whatever_its_name() -> Outcome {
    let (reader, folder, [text, array]) = (TableReader::new(), tempfile::tempdir()?, samples());
    let mut packed = Cursor::new(Vec::new());
    write_packed(&mut packed, &reader.read_files::<f32>([stream("t", &text)])?)?;
    for (content, element) in [
        (text, None),
        (zip(&[("a.npy", &array)]), Some(ElementType::U8)),
        (array, Some(ElementType::U8)),
        (packed.into_inner(), Some(ElementType::F32)),
    ] {
        for name in ["t", "t.gz", "t.csv"] {
            let (path, file) = (folder.path().join(name), gzip(&content));
            fs::write(&path, &file)?;
            for mut input in [Input::path(path), stream(name, file), stream(name, &content)] {
                assert_eq!(input.element_type()?, element);
                assert_eq!(reader.read_files::<f64>([input])?.data().to_groups(), [ROWS]);
            }
        }
    }
    Ok(())
}

fn members_are_joined_and_padding_is_ignored() -> Outcome {
    let reader = TableReader::new();
    let file = [gzip("1 2\n3"), gzip(""), gzip("0 4\n"), vec![0; 700]].concat();
    assert_eq!(rows(&reader, &file), [[1.0, 2.0], [30.0, 4.0]]);
    assert_refused(&reader, [&file[..], b"5 6 7 8 9 10\n"].concat(), "t", "the gzip data is damaged");
    assert_refused(&reader, gzip(file), "t", "gzip inside gzip");
    Ok(())
}

fn no_changed_or_lost_byte_goes_unnoticed() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("t.gz");
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        [Input::path(&path), stream("t.gz", bytes)].map(|input| TableReader::new().read_matrix::<f64>(input))
    };
    for file in samples().map(gzip) {
        for at in 0..file.len() {
            for result in read(&file[..at]) {
                harness::assert_refused(result, &["t.gz: ", "cut short"]);
            }
            let mut changed = file.clone();
            changed[at] ^= 0x10;
            for result in read(&changed) {
                match result {
                    Ok((matrix, _)) => assert_eq!(matrix.to_rows(), ROWS, "byte {at}"),
                    Err(error) => assert!(matches!(error, warpline::Error::Format { .. }), "{error}"),
                }
            }
        }
    }
    Ok(())
}

fn long_files_keep_their_order_and_line_numbers() -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f64> = (0..100_000).map(|_| random.u32(..).into()).collect();
    let file = gzip(values.iter().map(|value| format!("{value}\n")).collect::<String>());
    let folder = tempfile::tempdir()?;
    for name in ["a", "b.gz"] {
        let path = folder.path().join(name);
        fs::write(&path, [&file[..], &gzip("word\n"), &file].concat())?;
        harness::assert_refused(TableReader::new().read_files::<f64>([&path]), &[":100001:1: ", "word"]);
        fs::write(&path, &file)?;
    }
    assert!(TableReader::new().read_files::<f64>([folder.path()])?.data().values() == values.repeat(2));
    Ok(())
}

fn the_end_of_a_short_stream_is_not_asked_for_twice() -> Outcome {
    /// Goes on after an end, as a terminal does.
    struct Typed(std::array::IntoIter<&'static [u8], 3>);

    impl Read for Typed {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            self.0.next().unwrap_or_default().read(out)
        }
    }
    let typed = Typed([&b"1 2 3 4\n"[..], b"", b"5\n"].into_iter());
    assert_eq!(Input::stream("t", typed).read_to_string()?, "1 2 3 4\n");
    Ok(())
}
