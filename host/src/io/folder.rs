//! The files of a folder, in the order in which people number them.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};

/// What file managers leave in a folder, and hide there without a leading dot.
const HIDDEN_NAMES: [&str; 3] = ["Thumbs.db", "desktop.ini", "__MACOSX"];

/// Every file under `folder` that is not hidden, in natural order. Links are followed.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .min_depth(1)
        .sort_by(|a, b| natural_order(a.file_name().as_encoded_bytes(), b.file_name().as_encoded_bytes()));
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) => {
                let cause = "found a pipe, socket or device in the folder, expected a file";
                return Err(Error::format(entry.path(), cause));
            }
            // An editor's lock file is a hidden link that leads nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(match error.into_io_error() {
                    Some(cause) => Error::io(path, cause),
                    None => Error::format(path, "this link leads back to a folder that holds it"),
                });
            }
        }
    }
    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes().starts_with(b".") || HIDDEN_NAMES.iter().any(|hidden| name == *hidden)
    })
}

/// Compares runs of digits by value and letters without case. Names that tie so are compared by bytes.
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    natural_key(a).cmp(natural_key(b)).then_with(|| a.cmp(b))
}

fn natural_key(name: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            (b'0', digits.len(), digits)
        } else {
            (run[0].to_ascii_lowercase(), 0, &[][..])
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_and_letters_without_case() {
        let sorted = ["2", "10", "a", "B1", "b02", "b2", "b2.1", "b10", "b100000000000000000000000", "c"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
        assert_eq!(names, sorted);
    }
}
