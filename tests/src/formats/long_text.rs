//! Text that the reader cuts into pieces and shares among threads.

use std::fs;
use std::sync::Mutex;

use warpline::io::{Missing, TableReader, write_npy};

use super::{assert_refused, rows};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            rows_of_any_length_survive_the_cuts,
            a_line_end_across_a_cut_is_one_line_end,
            empty_cells_across_a_cut_are_counted_once,
            titles_and_comments_may_be_longer_than_a_piece,
            the_first_fault_is_reported_with_its_place_in_the_file,
            the_whole_file_decides_the_separator_and_the_decimal_mark,
            a_cell_has_a_limit,
            large_and_small_files_keep_their_order_and_report_progress;
        slow:
            much_text_reads_alike_on_any_number_of_threads;
    ]
}

/// More bytes than any piece holds.
const LONG: usize = 700_000;

fn random_rows(seed: u64, lengths: impl IntoIterator<Item = usize>) -> Vec<Vec<f64>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |length| (0..length).map(|_| f64::from(random.i32(-99_999..99_999)) / 16.0).collect();
    lengths.into_iter().map(row).collect()
}

fn spell(rows: &[Vec<f64>], between: &str, end: &str, cell: fn(f64) -> String) -> String {
    rows.iter()
        .map(|row| row.iter().map(|&value| cell(value)).collect::<Vec<_>>().join(between) + end)
        .collect()
}

fn rows_of_any_length_survive_the_cuts() -> Outcome {
    let expected = random_rows(1, (0..9000).map(|row| if row % 3000 == 1 { LONG / 8 } else { 1 + row % 9 }));
    let texts = [
        spell(&expected, " ", "\n", |value| value.to_string()),
        spell(&expected, ", ", ",,\r\n", |value| value.to_string()),
        spell(&expected, "\t", " # note\r", |value| format!("{value:e}")),
        spell(&expected, ",", "\n", |value| format!("\"{value}\"").replace('.', ",")),
    ];
    for text in texts {
        assert!(rows(&TableReader::new(), &text) == expected, "{}", &text[..40]);
    }
    Ok(())
}

fn a_line_end_across_a_cut_is_one_line_end() -> Outcome {
    for shift in 0..3 {
        let text = " ".repeat(shift) + &"1\r\n".repeat(LONG / 3);
        assert_eq!(rows(&TableReader::new().keep_blank(true), text).len(), LONG / 3);
    }
    Ok(())
}

fn empty_cells_across_a_cut_are_counted_once() -> Outcome {
    let read = rows(&TableReader::new().missing(Missing::Nan), "7,,,".repeat(LONG / 4) + "7");
    assert_eq!(read[0].len(), LONG / 4 * 3 + 1);
    assert!(read[0].iter().enumerate().all(|(column, value)| value.is_nan() == (column % 3 != 0)));
    Ok(())
}

fn titles_and_comments_may_be_longer_than_a_piece() -> Outcome {
    let (words, numbers) = ("word ".repeat(LONG / 5), "9 ".repeat(LONG / 2));
    let text = format!("{words}\r\n# {numbers}\n1 2 #{numbers}\r\n% {numbers}\n3\n");
    assert_eq!(rows(&TableReader::new(), &text), [vec![1.0, 2.0], vec![3.0]]);
    assert_eq!(rows(&TableReader::new().skip(3), &text), [[3.0]]);
    assert_refused(&TableReader::new(), text + "x", "t:6:1", "`x`");
    Ok(())
}

fn the_first_fault_is_reported_with_its_place_in_the_file() -> Outcome {
    let lines = "1 2 3\n".repeat(LONG / 2);
    assert_refused(&TableReader::new(), format!("title\n{lines}4 x\n{lines}y"), "t:350002:3", "`x`");
    assert_refused(&TableReader::new(), format!("1\n{}x", "5 ".repeat(LONG)), "t:2:1400001", "`x`");
    Ok(())
}

fn the_whole_file_decides_the_separator_and_the_decimal_mark() -> Outcome {
    let read = rows(&TableReader::new(), "1\n".repeat(LONG) + "2;3\n");
    assert_eq!((read.len(), &read[LONG][..]), (LONG + 1, &[2.0, 3.0][..]));
    let doubtful = "1;2\n".repeat(LONG / 4) + &"1,234;2\n".repeat(LONG / 8);
    assert_refused(&TableReader::new(), &doubtful, "t:175001:1", "--decimal");
    assert_eq!(rows(&TableReader::new(), doubtful + "1,5\n")[LONG / 4], [1.234, 2.0]);
    Ok(())
}

fn a_cell_has_a_limit() -> Outcome {
    assert_eq!(rows(&TableReader::new(), format!("1 2.{}\n", "0".repeat(60_000))), [[1.0, 2.0]]);
    for zeros in [70_000, LONG] {
        assert_refused(&TableReader::new(), format!("1\n2.{}\n", "0".repeat(zeros)), "t:2:1", "65536 bytes");
    }
    Ok(())
}

/// Enough for the reader to reserve room, which first a `.npy` and then more values than expected end.
fn much_text_reads_alike_on_any_number_of_threads() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let table = random_rows(7, [50; 2000]);
    fs::write(path("table"), spell(&table, ",", "\n", |value| value.to_string()))?;
    write_npy(fs::File::create(path("array"))?, &warpline::Matrix::from_rows(&[[1.0, 2.0]])?)?;
    fs::write(path("holes"), (",".repeat(9999) + "1\n").repeat(1700))?;
    fs::write(path("bad"), "1\nx\n")?;
    fs::write(path("worse"), "\0")?;

    let reader = TableReader::new().missing(Missing::Nan);
    for threads in [1, 2, 16] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let read =
            |names: &[&str]| pool.install(|| reader.read_files::<f32>(names.iter().map(|name| path(name))));
        let mut names = vec!["table"; 24];
        names[20] = "array";
        let expected = |&name| if name == "array" { vec![1.0, 2.0] } else { table.concat() };
        let values = names.iter().flat_map(expected).map(|value| value as f32);
        assert!(read(&names)?.data().values().iter().copied().eq(values));

        let holes = read(&["holes"])?;
        let is_right = |row: &[f32]| row[..9999].iter().all(|value| value.is_nan()) && row[9999..] == [1.0];
        assert!(holes.data().rows() == 1700 && holes.data().as_jagged().iter_rows().all(is_right));

        (names[9], names[10]) = ("bad", "worse");
        crate::harness::assert_refused(read(&names), &["bad:2:1"]);
    }
    Ok(())
}

fn large_and_small_files_keep_their_order_and_report_progress() -> Outcome {
    let folder = tempfile::tempdir()?;
    let files: Vec<_> =
        (0..40).map(|file| random_rows(file, vec![50; [3, 0, 7000, 400][file as usize % 4]])).collect();
    let mut size = 0;
    for (index, rows) in files.iter().enumerate() {
        let text = spell(rows, " ", "\n", |value| value.to_string());
        size += text.len() as u64;
        fs::write(folder.path().join(format!("{index}.txt")), text)?;
    }
    let reports = Mutex::new(Vec::new());
    let reader = TableReader::new().progress(|done, total| reports.lock().unwrap().push((done, total)));
    assert!(reader.read_files::<f64>([folder.path()])?.data().to_groups() == files);
    let reports = reports.lock().unwrap();
    assert!(reports.is_sorted() && reports.last() == Some(&(size, Some(size))), "{reports:?}");
    Ok(())
}
