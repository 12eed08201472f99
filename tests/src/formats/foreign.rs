//! Binary formats that are not read.

use warpline::io::{TableReader, TreeReader};

use super::gzip::gzip;
use super::{assert_refused, rows, stream};
use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: a_known_format_is_refused_by_name, text_may_start_with_the_mark_of_a_format]
}

fn a_known_format_is_refused_by_name() -> Outcome {
    let tar = [&b"a.csv"[..], &[0; 252], b"ustar\x0000"].concat();
    for (start, name, remedy) in [
        (&b"PAR1\x15\x04\x15\x20"[..], "Parquet", "to_csv"),
        (b"ARROW1\0\0", "Feather", "CSV"),
        (b"\x89HDF\r\n\x1a\n", "HDF5", ".npy"),
        (b"\x80\x04\x95\x10", "pickle", ".npy"),
        (b"BZh91AY&SY\x01", "bzip2", "`bzip2 -dc`"),
        (b"\xfd7zXZ\0", "xz", "`xz -dc`"),
        (b"\x28\xb5\x2f\xfd", "zstd", "`zstd -dc`"),
        (&tar, "tar", "`tar -xf`"),
    ] {
        assert_refused(&TableReader::new(), start, "t", name);
        harness::assert_refused(TreeReader::new().read::<f32>(stream("t", gzip(start))), &[name, remedy]);
    }
    Ok(())
}

fn text_may_start_with_the_mark_of_a_format() -> Outcome {
    for header in ["PAR1\tPAR2", "CDF\tPDF", "ORC\tELF"] {
        assert_eq!(rows(&TableReader::new(), format!("{header}\r\n1\t2\r\n\x1a")), [[1.0, 2.0]]);
    }
    Ok(())
}
