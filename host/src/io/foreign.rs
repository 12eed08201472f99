//! Binary formats that are not read, but known by their first bytes so that the error can name them.

/// How many bytes tell them all.
pub(super) const HEAD: usize = 265;

const SAVE: &str = "save the data as CSV or .npy";

/// Where each format has its mark, the mark, its name and the remedy.
const FORMATS: &[(usize, &[u8], &str, &str)] = &[
    (0, b"\x1f\x8b", "gzip inside gzip", "unpack it once with `gzip -dc`"),
    (0, b"\x1f\x9d", "data packed by compress", "unpack it with `gzip -dc`"),
    (0, b"BZh", "bzip2 data", "unpack it with `bzip2 -dc`"),
    (0, b"\xfd7zXZ\0", "xz data", "unpack it with `xz -dc`"),
    (0, b"\x28\xb5\x2f\xfd", "zstd data", "unpack it with `zstd -dc`"),
    (0, b"\x04\x22\x4d\x18", "lz4 data", "unpack it with `lz4 -dc`"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it with `7z x`"),
    (257, b"ustar", "a tar archive", "unpack it with `tar -xf`"),
    (
        0,
        b"PAR1",
        "a Parquet file",
        "save it as CSV, as pandas.read_parquet(FILE).to_csv(OUT, index=False) does",
    ),
    (0, b"ORC", "an ORC file", SAVE),
    (0, b"Obj\x01", "an Avro file", SAVE),
    (0, b"FEA1", "a Feather file", SAVE),
    (0, b"\x80\x04\x95", "a Python pickle", SAVE),
    (0, b"\x80\x05\x95", "a Python pickle", SAVE),
    (0, b"RDX", "R data", SAVE),
    (0, b"X\n\0\0\0", "R data", SAVE),
    (0, b"ARROW1", "an Arrow or Feather file", SAVE),
    (0, b"\x89HDF\r\n\x1a\n", "an HDF5 file", SAVE),
    (0, b"CDF", "a NetCDF file", SAVE),
    (0, b"MATLAB ", "a MATLAB file", SAVE),
    (0, b"SQLite format 3\0", "an SQLite database", SAVE),
    (0, b"\xd0\xcf\x11\xe0", "a spreadsheet or document (xls, doc)", "save it as CSV"),
];

/// Why a file that starts with `head` is not read, if it has one of these formats.
pub(super) fn refusal(head: &[u8]) -> Option<String> {
    let has = |at: usize, mark| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    // A table's header may start with `PAR1` too.
    let is_binary = |mark: &[u8]| !mark.is_ascii() || head.iter().any(|byte| matches!(byte, 0..=8 | 14..=25));
    let (.., name, remedy) = FORMATS.iter().find(|&&(at, mark, ..)| has(at, mark) && is_binary(mark))?;
    Some(format!("found {name}, which warpline does not read; {remedy}"))
}
