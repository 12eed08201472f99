//! Packed `.npz` files.

#![no_main]

use std::io::{Cursor, Write};

use warpline::io::{TableReader, write_packed};
use warpline_fuzz::{checked, on_one_thread, rows, stream};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|data: &[u8]| on_one_thread(|| match data {
    [b'P', b'K', 3, 4, ..] => check(data),
    _ => check(&archive(data)),
}));

/// Makes an archive of five arrays that the byte 0xFE separates, so that checksums do not stop the fuzzer.
fn archive(arrays: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let names = ["version", "names", "file_offsets", "row_offsets", "values"];
    for (name, array) in names.into_iter().zip(arrays.splitn(5, |&byte| byte == 0xfe)) {
        let header = array.iter().position(|&byte| byte == b'\n').map_or(0, |end| end as u16 + 1);
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(&[&b"\x93NUMPY\x01\x00"[..], &header.to_le_bytes(), array].concat()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn check(file: &[u8]) {
    let Ok(dataset) = checked(TableReader::new().read_files::<f64>([stream(file)])) else { return };
    let mut written = Cursor::new(Vec::new());
    write_packed(&mut written, &dataset).unwrap();
    let twice = TableReader::new().read_files::<f64>([stream(file), stream(written.into_inner())]).unwrap();
    assert_eq!(twice.names(), [dataset.names(), dataset.names()].concat());
    assert_eq!(rows(&twice), [rows(&dataset), rows(&dataset)].concat());
    assert!(twice.data().group_offsets().starts_with(dataset.data().group_offsets()));
}
