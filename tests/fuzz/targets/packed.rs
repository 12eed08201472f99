//! Packed `.npz` files.

#![no_main]

use std::io::Cursor;

use warpline::io::{Dataset, Real, TableReader, write_packed};
use warpline_fuzz::{archive, checked, on_one_thread, rows, stream};

libfuzzer_sys::fuzz_target!(|data: &[u8]| on_one_thread(|| match data {
    [b'P', b'K', 3, 4, ..] => check(data),
    _ => check(&packed(data)),
}));

/// Makes an archive of five or six arrays that the byte 0xFE separates, so that checksums do not stop the fuzzer.
fn packed(arrays: &[u8]) -> Vec<u8> {
    let names = ["version", "names", "file_offsets", "row_offsets", "values", "gap_places"];
    archive(names.into_iter().zip(arrays.splitn(6, |&byte| byte == 0xfe)).map(|(name, array)| {
        let header = array.iter().position(|&byte| byte == b'\n').map_or(0, |end| end as u16 + 1);
        (name, [&b"\x93NUMPY\x01\x00"[..], &header.to_le_bytes(), array].concat())
    }))
}

fn check(file: &[u8]) {
    let closed = checked(TableReader::new().read_files::<f64>([stream(file)]));
    let reader = TableReader::new().keep_gaps(true);
    let Ok(dataset) = checked(reader.read_files::<f64>([stream(file)])) else { return };
    assert_eq!(without_gaps(&dataset), without_gaps(&closed.unwrap()));

    let mut written = Cursor::new(Vec::new());
    write_packed(&mut written, &dataset).unwrap();
    let twice = reader.read_files::<f64>([stream(file), stream(written.into_inner())]).unwrap();
    assert_eq!(twice.names(), [dataset.names(), dataset.names()].concat());
    assert_eq!(rows(&twice), [rows(&dataset), rows(&dataset)].concat());
    assert_eq!(without_gaps(&twice), [without_gaps(&dataset), without_gaps(&dataset)].concat());
    assert!(twice.data().group_offsets().starts_with(dataset.data().group_offsets()));
}

fn without_gaps(dataset: &Dataset<f64>) -> Vec<Vec<u64>> {
    let row = |row: &[f64]| row.iter().filter(|value| !value.is_gap()).map(|value| value.to_bits()).collect();
    dataset.data().as_jagged().iter_rows().map(row).collect()
}
