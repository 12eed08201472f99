//! A file that changes its size while it is read.

use std::fs;
use std::io::Read;

use warpline::internal::WholeFile;
use warpline::io::TableReader;

use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: a_table_that_shrinks_is_refused, a_file_may_grow_but_not_shrink]
}

fn a_table_that_shrinks_is_refused() -> Outcome {
    // Longer than what is read ahead of the first report.
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, format!("1 #{:1020}\n", "").repeat(64 << 10))?;
    let reader = TableReader::new().progress(|_, _| file.as_file().set_len(60 << 20).unwrap());
    let cause = "shrank while it was read, and ended after 62914560 of 67108864 bytes";
    harness::assert_refused(reader.read_files::<f64>([file.path()]), &[cause]);
    Ok(())
}

fn a_file_may_grow_but_not_shrink() -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    for (size, expected) in [(0, None), (9, None), (10, Some(10)), (11, Some(11))] {
        fs::write(&file, [7; 10])?;
        let mut whole = WholeFile::new(file.reopen()?)?;
        file.as_file().set_len(size)?;
        assert_eq!(whole.read_to_end(&mut Vec::new()).ok(), expected);
    }
    Ok(())
}
