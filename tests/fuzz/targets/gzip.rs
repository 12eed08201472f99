//! gzip. Input that starts with its mark is read as it is. Any other is compressed, and must read the same.

#![no_main]

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, MultiGzDecoder};
use warpline::io::{Input, TableReader};
use warpline_fuzz::{checked, on_one_thread, rows, stream, trickle};

const MARK: &[u8] = b"\x1f\x8b";

libfuzzer_sys::fuzz_target!(|data: &[u8]| on_one_thread(|| {
    let (file, content) = if data.starts_with(MARK) {
        (data.to_vec(), all(MultiGzDecoder::new(data)))
    } else {
        let (first, second) = data.split_at(data.len() / 3);
        let member = |part| all(GzEncoder::new(part, Compression::fast())).unwrap();
        ([member(first), member(second)].concat(), Some(data.to_vec()))
    };
    let found = read(|| trickle(&file, 7));
    if let Some(content) = content.filter(|content| !content.starts_with(MARK)) {
        assert_eq!(found, read(|| stream(&content)));
    }
}));

fn all(mut reader: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// An input as a table and as text.
fn read(input: impl Fn() -> Input) -> (Option<Vec<Vec<u64>>>, Option<String>) {
    let table = checked(TableReader::new().read_files::<f64>([input()]));
    (table.as_ref().ok().map(rows), checked(input().read_to_string()).ok())
}
