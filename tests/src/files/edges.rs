//! Numbers, line ends and files that straddle the edges of a strip, a tile, a piece and a batch.

use warpline::io::{Input, Missing, TableReader};
use warpline::{Device, DeviceKind};

use super::samples::filler;
use super::{BATCH, PIECE, TILE, assert_same_reading, folder, read_on, stream};
use crate::harness::{Outcome, Trial, scaled};
use crate::random::around;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            each_byte_of_a_line_meets_the_edge_of_a_strip_and_of_a_tile,
            lines_straddle_pieces_and_batches,
            files_end_around_the_end_of_a_batch,
            long_lines_comments_and_quoted_cells_outgrow_a_batch,
            the_densest_text_fits_its_slot,
            a_file_that_changes_after_the_listing_is_read_as_it_is;
    ]
}

const STRADDLER: &str = "-12.5e1, 3\r\n\r\n4,5\n";

/// Lines of numbers that take exactly `bytes`, which are at least 4.
fn lines(bytes: usize) -> String {
    let line = format!("1,2.{}\n", "5".repeat(995));
    let rest = (bytes - 4) % line.len();
    line.repeat((bytes - 4) / line.len()) + &" ".repeat(rest) + "6,7\n"
}

#[track_caller]
fn check(device: &Device, reader: &TableReader, input: &dyn Fn() -> Input, case: &str) -> Outcome {
    let expected = reader.read_files::<f64>([input()]);
    assert_same_reading(&read_on(device, reader, input(), 0).0, &expected, case);
    Ok(expected.map(drop)?)
}

fn each_byte_of_a_line_meets_the_edge_of_a_strip_and_of_a_tile(device: &Device) -> Outcome {
    for shift in 0..=STRADDLER.len() {
        // The first file starts on a strip, and the others anywhere. They end without a line end, around an edge.
        let first = lines(TILE - shift) + STRADDLER + &lines(TILE - STRADDLER.len() + 2 * shift - 10) + "8,9";
        let files = folder(
            [first, lines(32 - shift) + STRADDLER, lines(1000 + shift) + "1\r"].map(|text| ("", text)),
        );
        for reader in [
            TableReader::new().keep_blank(true),
            TableReader::new().use_columns(["1", "0"]).missing(Missing::Nan),
        ] {
            check(device, &reader, &|| files.path().into(), &format!("shift {shift}"))?;
        }
    }
    Ok(())
}

fn lines_straddle_pieces_and_batches(device: &Device) -> Outcome {
    device.set_memory_limit(64 * BATCH);
    let reader = TableReader::new().keep_blank(true);
    for shift in
        (0..=STRADDLER.len()).filter(|shift| scaled(device, 0, 1) == 1 || [3, 11, 12].contains(shift))
    {
        let text = lines(PIECE - shift) + STRADDLER + &lines(PIECE - STRADDLER.len()) + STRADDLER + "8";
        let files = folder([("", &text)]);
        check(device, &reader, &|| files.path().into(), &format!("a file, shift {shift}"))?;
        check(device, &reader, &|| stream(&text), &format!("a stream, shift {shift}"))?;
    }
    let text = lines(3 * BATCH);
    let (files, before) = (folder([("", &text)]), device.counters().uploaded_bytes);
    check(device, &reader, &|| files.path().into(), "three batches")?;
    let uploaded = (device.counters().uploaded_bytes - before) as usize;
    assert!(
        device.kind() == DeviceKind::Cpu || (text.len()..text.len() + 2000).contains(&uploaded),
        "{uploaded}"
    );
    Ok(())
}

fn files_end_around_the_end_of_a_batch(device: &Device) -> Outcome {
    device.set_memory_limit(64 * BATCH);
    // A file takes a byte more than its size.
    for size in around(&[BATCH - 1]) {
        let files = folder([lines(size), lines(size - 2001), lines(2000), "1".into()].map(|text| ("", text)));
        check(device, &TableReader::new(), &|| files.path().into(), &format!("{size} bytes"))?;
    }
    let many = folder(
        (0..scaled(device, 530, 3000))
            .map(|file| ("", if file % 2 == 0 { format!("{file} 1") } else { String::new() })),
    );
    check(device, &TableReader::new(), &|| many.path().into(), "more files than a batch takes")
}

fn long_lines_comments_and_quoted_cells_outgrow_a_batch(device: &Device) -> Outcome {
    device.set_memory_limit(64 * BATCH);
    let (plain, words) = (TableReader::new, "word ".repeat(BATCH / 4));
    let row = |bytes: usize| filler(1, bytes / 32);
    for (reader, text, case) in [
        (plain(), row(PIECE + 99) + &row(2 * BATCH) + &row(PIECE + 99) + "1", "rows"),
        (plain().missing(Missing::Nan), row(PIECE - 100).replace('\n', ",,,1").repeat(2), "holes at a cut"),
        (plain(), format!("# {words}\n1,2\n3,4 # {words}\n5,6\n"), "comments"),
        (
            plain().use_columns(["0"]),
            lines(PIECE) + &format!("1,\"a\n{words}\n2,\"\n") + &lines(PIECE),
            "quotes",
        ),
        (plain(), format!("{:999}\n", 1).repeat(BATCH / 1000 + 9) + "1;2\n", "a late separator"),
    ] {
        let files = folder([("", &text)]);
        check(device, &reader, &|| files.path().into(), case)?;
    }
    let files = folder([("", row(2 * BATCH).replace('\n', ",x\n"))]);
    assert!(check(device, &plain(), &|| files.path().into(), "a bad last cell").is_err());
    Ok(())
}

fn the_densest_text_fits_its_slot(device: &Device) -> Outcome {
    for text in ["1 ".repeat(TILE) + "1", "1\n".repeat(TILE) + "1", "1".to_owned() + &"\n".repeat(2 * TILE)] {
        check(device, &TableReader::new().keep_blank(true), &|| stream(&text), &text[..4])?;
    }
    Ok(())
}

fn a_file_that_changes_after_the_listing_is_read_as_it_is(device: &Device) -> Outcome {
    device.set_memory_limit(64 * BATCH);
    for (listed, later) in [(20, 40), (40, 20), (BATCH + 100, BATCH + 900)] {
        let files = folder([("", lines(listed))]);
        let (path, reader) = (files.path().join("0"), TableReader::new());
        let input = Input::path(&path);
        std::fs::write(&path, lines(later))?;
        assert_same_reading(&read_on::<f64>(device, &reader, input, 0).0, &reader.read_files([&path]), later);
    }
    Ok(())
}
