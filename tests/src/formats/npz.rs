//! `.npz` archives that are no packed files.

use std::io::{Cursor, Write};

use warpline::io::{TableReader, read_npy_bits};
use zip::write::SimpleFileOptions;

use super::npy::npy;
use super::{assert_refused, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: a_single_array_is_read_under_any_name, any_other_archive_is_refused_with_a_remedy]
}

/// A compressed archive of these members.
pub(super) fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, content) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn a_single_array_is_read_under_any_name() -> Outcome {
    let reader = TableReader::new();
    for name in ["arr_0.npy", "values.npy", "größe.npy"] {
        let file = |shape| stream("t", zip(&[(name, &npy(1, "|u1", false, shape, &[1, 2, 3, 4]))]));
        let dataset = reader.read_files::<f64>([file("(4,)")])?;
        assert_eq!(
            (dataset.names(), dataset.data().values()),
            (&["t".into()][..], &[1.0, 2.0, 3.0, 4.0][..])
        );
        assert_eq!(reader.read_matrix::<f32>(file("(2, 2)"))?.0.to_rows(), [[1.0, 2.0], [3.0, 4.0]]);
        assert_eq!(reader.read_planes::<f32>(file("(2, 1, 2)"))?.0.to_groups(), [[[1.0, 2.0]], [[3.0, 4.0]]]);
        assert_eq!(read_npy_bits::<u8>(file("(2, 2)"))?.to_rows(), [[1, 2], [3, 4]]);
    }
    Ok(())
}

fn any_other_archive_is_refused_with_a_remedy() -> Outcome {
    let one = &npy(1, "<i8", false, "()", &1_i64.to_le_bytes())[..];
    for (members, cause) in [
        (&[("x.npy", one), ("y.npy", one)][..], "found 2 arrays (`x`, `y`), expected one; `unzip`"),
        (&[("x.npy", one), ("version.npy", one)], "`unzip` gives a .npy for each"),
        (&[("a.csv", b"1,2")], "unpack it with `unzip`"),
        (&[("[Content_Types].xml", b"")], "save it as CSV"),
        (&[("x.npy", &one[..one.len() - 1])], "array `x`: the file is cut short"),
    ] {
        assert_refused(&TableReader::new(), zip(members), "t", cause);
    }
    Ok(())
}
