//! Text tables. The first three bytes pick the options.
//!
//! Under `cfg(fuzzing)` the reader cuts text into pieces of 512 bytes, so that short inputs have cuts.

#![no_main]

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use warpline::io::{Decimal, Input, Separator, TableReader};
use warpline::{Error, Result};
use warpline_fuzz::{
    bits, check_message, checked, on_one_thread, rows, separator, stream, table_reader, trickle,
};

static THREE_THREADS: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(3).build().unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choices, text)) = data.split_first_chunk()
        && !text.starts_with(b"\x93NUMPY")
        && !text.starts_with(b"PK\x03\x04")
    {
        on_one_thread(|| check(choices, text));
    }
});

fn read(reader: &TableReader, input: Input) -> Result<Vec<Vec<u64>>> {
    let dataset = checked(reader.read_files([input]))?;
    dataset.notes().iter().for_each(|note| check_message(&note.to_string()));
    Ok(rows(&dataset))
}

fn check([dialect, lines, shift]: [u8; 3], text: &[u8]) {
    let options = || table_reader([dialect, lines, shift]);
    let result = read(&options(), stream(text));
    let same = |other: Result<_>| assert_eq!(format!("{other:?}"), format!("{result:?}"));
    match lines >> 4 {
        0 => same(THREE_THREADS.install(|| read(&options(), stream(text)))),
        1..=3 => same(read(&options(), trickle(text, u64::from(shift % 7) + 1))),
        4..=6 => matrix_agrees(&options(), text, &result),
        7..=9 => result.iter().for_each(|rows| written_rows_read_back(rows)),
        10..=11 => agrees_with_the_standard_library(text),
        _ => {
            let separator = separator(dialect).unwrap_or(Separator::Comma);
            cuts_do_not_matter(options().separator(separator), text, shift);
        }
    }
}

fn matrix_agrees(reader: &TableReader, text: &[u8], rows: &Result<Vec<Vec<u64>>>) {
    if let Ok((matrix, _)) = checked(reader.read_matrix::<f64>(stream(text))) {
        // A matrix takes NaN for empty last cells.
        let numbers =
            |all: Vec<u64>| Vec::from_iter(all.into_iter().filter(|&bits| !f64::from_bits(bits).is_nan()));
        assert_eq!(numbers(bits(matrix.values())), numbers(rows.as_ref().unwrap().concat()));
        assert_eq!(matrix.rows(), rows.as_ref().unwrap().len());
    }
}

fn written_rows_read_back(rows: &[Vec<u64>]) {
    let line = |row: &Vec<u64>| {
        row.iter().map(|&bits| format!("{:?};", f64::from_bits(bits))).collect::<String>() + "\n"
    };
    let text: String = rows.iter().map(line).collect();
    assert_eq!(read(&TableReader::new().keep_blank(true), stream(text)).unwrap(), rows);
}

/// Every word of the input that is a finite number must get the same bits, in both types.
fn agrees_with_the_standard_library(text: &[u8]) {
    let text = String::from_utf8_lossy(text);
    let words = text.split([' ', '\n', ',', ';', '\t']);
    let words: Vec<_> = words.filter(|w| w.len() < 100 && w.parse().is_ok_and(f32::is_finite)).collect();
    let (line, reader) = (words.join(" ") + &" ".repeat(40), TableReader::new().decimal(Decimal::Point));
    let wide: Vec<f64> = words.iter().map(|word| word.parse().unwrap()).collect();
    assert_eq!(read(&reader, stream(&line)).unwrap().concat(), bits(&wide));
    let (narrow, _) = reader.read_matrix::<f32>(stream(&line)).unwrap();
    let expected = words.iter().map(|word| word.parse::<f32>().unwrap().to_bits());
    assert!(narrow.values().iter().map(|value| value.to_bits()).eq(expected));
}

/// A longer first line moves the cuts, and must change nothing else.
fn cuts_do_not_matter(reader: TableReader, text: &[u8], shift: u8) {
    let reader = reader.skip(0);
    let after = |length| read(&reader, stream([&b"#".repeat(length), &b"\n"[..], text].concat()));
    let is_limit = |error: &Error| error.to_string().contains("found more than");
    match (after(1), after(2 + 2 * usize::from(shift))) {
        (Err(error), _) | (_, Err(error)) if is_limit(&error) => {}
        (Err(Error::Format { line, column, .. }), Err(Error::Format { line: l, column: c, .. })) => {
            // Each piece tells UTF-8 from Windows-1252 for itself when it counts columns.
            assert!(line == l && (column == c || str::from_utf8(text).is_err()));
        }
        (first, second) => assert_eq!(first.unwrap(), second.unwrap()),
    }
}
