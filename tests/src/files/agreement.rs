//! A device's reading of tables against the CPU reader's: the same bits, notes and errors.

use fastrand::Rng;
use warpline::io::{Decimal, Missing, Separator, TableReader};
use warpline::{Device, DeviceKind};

use super::samples::{Style, mixed_files};
use super::{BATCH, assert_same_reading, folder, read_on, stream};
use crate::harness::{Outcome, Trial, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            the_kernels_take_the_usual_forms,
            damaged_tables_are_read_or_refused_alike,
            doubtful_marks_and_rounded_integers_are_placed_alike,
            files_of_every_format_keep_their_order,
            the_first_fault_in_the_input_is_the_one_reported;
    ]
}

fn the_kernels_take_the_usual_forms(device: &Device) -> Outcome {
    let (mut random, plain) = (Rng::with_seed(1), TableReader::new);
    let rows = |line: &str| line.repeat(150);
    let mut cases = vec![
        (plain(), rows("1.5\n")),
        (plain(), rows("  1.500 \t -2.250\t\n\n   \r\n")),
        (plain().keep_blank(true), rows("1,2,3,\r\n\r\n")),
        (plain(), rows("1D3;nan;-inf;2,5;;\n") + "7"),
        (plain(), rows("1700000000000000001,2\n")),
        (plain().separator(Separator::Bar), rows("1|2 | 3\n")),
        (plain().decimal(Decimal::Comma), rows("1,234 5,5\n")),
        (plain().use_columns(["c", "a"]), "a,b,c,d\n".to_owned() + &rows("1,New York,2.5,\"x y\"\n3,,4\n\n")),
        (plain().use_columns(["1", "3-"]), rows("2031-04-05\t1\tÅland\t2\t3\nx\t4\n")),
        (plain().use_columns(["2", "0-1"]).missing(Missing::Nan), rows("1 2  3 four\n")),
        (plain(), "\"\",\"a\",\"b\"\n".to_owned() + &rows("\"row 1\",1,2\n")),
        (plain(), "\u{feff}".to_owned() + &rows("1,2\n")),
    ];
    cases.extend(
        (0..12).map(|_| (plain(), Style::random(&mut random).table(&mut random, (2..40).chain(0..9)))),
    );
    for (reader, text) in cases {
        let (files, case) = (folder([("", &text)]), &text[..40]);
        let (read, by_kernels) = read_on::<f64>(device, &reader, files.path(), text.len());
        assert!(read.is_ok() && (by_kernels || device.kind() == DeviceKind::Cpu), "{case:?}: {read:?}");
        assert_same_reading(&read, &reader.read_files([files.path()]), case);
        let narrow = read_on::<f32>(device, &reader, files.path(), 0).0;
        assert_same_reading(&narrow, &reader.read_files([files.path()]), case);
    }
    let declined = rows("1,\"2\"\n");
    assert!(!read_on::<f64>(device, &plain(), stream(&declined), declined.len()).1);
    Ok(())
}

fn damaged_tables_are_read_or_refused_alike(device: &Device) -> Outcome {
    const DAMAGE: [&str; 30] = [
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\r",
        "\r\n",
        "\"",
        "\"\"",
        "'",
        "#",
        " # x",
        "\n%",
        "\n//",
        "\u{a0}",
        "\u{feff}",
        "\0",
        "\x0c",
        "\x1a",
        "NA",
        "nan",
        "e",
        "e+",
        "-",
        ".",
        "1,234",
        "1.234",
        "x",
        "\n,\n",
        "99999999999999999999",
    ];
    const COLUMNS: [&[&str]; 9] =
        [&[], &[], &[], &["1"], &["1-"], &["2", "0-1"], &["0", "2-3"], &["1", "1"], &["2-", "0"]];
    let (mut random, mut read) = (Rng::with_seed(2), 0);
    let rounds = scaled(device, 300, 1500);
    for round in 0..rounds {
        let (style, width) = (Style::random(&mut random), random.usize(1..6));
        let lengths: Vec<_> =
            (0..5).map(|_| if random.u8(..6) == 0 { random.usize(..6) } else { width }).collect();
        let header = ["a", "b", "c", "d", "e"][..width].join(style.separator) + "\n";
        let mut text = (if round % 3 == 0 { header } else { String::new() }
            + &style.table(&mut random, lengths))
            .into_bytes();
        for _ in 0..random.usize(..3) {
            let starts =
                Vec::from_iter((0..=text.len()).filter(|&at| at == 0 || !text[at - 1].is_ascii_digit()));
            let at = starts[random.usize(..starts.len())];
            let cell = text[at..].iter().take_while(|byte| b"0123456789.+-eE".contains(byte)).count();
            text.splice(at..at + [0, cell][random.usize(..2)], DAMAGE[random.usize(..DAMAGE.len())].bytes());
        }
        let reader = TableReader::new()
            .missing([Missing::Refuse, Missing::Skip, Missing::Nan][random.usize(..3)])
            .decimal([None, None, None, Some(Decimal::Point), Some(Decimal::Comma)][random.usize(..5)])
            .use_columns(COLUMNS[random.usize(..COLUMNS.len())])
            .keep_blank(random.bool())
            .keep_gaps(random.bool());
        let expected = reader.read_files([stream(&text)]);
        let case = format_args!("{:?} by {reader:?}", String::from_utf8_lossy(&text));
        assert_same_reading(&read_on::<f64>(device, &reader, stream(&text), 0).0, &expected, case);
        read += usize::from(expected.is_ok());
    }
    assert!((rounds / 5..rounds * 4 / 5).contains(&read), "{read} tables were sound");
    Ok(())
}

fn doubtful_marks_and_rounded_integers_are_placed_alike(device: &Device) -> Outcome {
    // The lines are long, so that few of them fill more than a piece.
    let rows = |cell: &str| format!("7;{cell}{}\n", " ".repeat(1000)).repeat(300);
    for (text, is_sound) in [
        (rows("5") + "1;2;1,234\n" + &rows("9,876"), false),
        (rows("1,234") + &rows("1,5"), true),
        (rows("1,5") + "\n3; -1.234\n2.345\n", false),
        (rows("0.5") + "1;2.345;1.234\n" + &rows("0,5"), false),
        (rows("9007199254740992") + "1;9007199254740993\n" + &rows("9007199254740995"), true),
    ] {
        let files = folder([("", "1;2\n"), ("", &text)]);
        for reader in [TableReader::new(), TableReader::new().use_columns(["1-", "0"])] {
            let read = read_on::<f64>(device, &reader, files.path(), 0).0;
            assert_eq!(read.is_ok(), is_sound);
            assert_same_reading(&read, &reader.read_files([files.path()]), &text[..20]);
        }
    }
    Ok(())
}

fn files_of_every_format_keep_their_order(device: &Device) -> Outcome {
    let (files, reader) = (folder(mixed_files(BATCH)), TableReader::new());
    let expected = reader.read_files::<f64>([files.path()]);
    assert_eq!(expected.as_ref().map(|dataset| dataset.names().len()).ok(), Some(17));
    // The least batches, and too little memory for any.
    for limit in [64 * BATCH, 64 * BATCH - 1] {
        device.set_memory_limit(limit);
        assert_same_reading(&read_on(device, &reader, files.path(), 0).0, &expected, limit);
    }
    Ok(())
}

fn the_first_fault_in_the_input_is_the_one_reported(device: &Device) -> Outcome {
    let long = super::samples::filler(BATCH + 9000, 3);
    let bad: [&[u8]; 5] = [b"1 2\n3 x\n", b"1,234;5\n", b"\x1f\x8b\x08", b"\x93NUMPY\x01", b"PAR1\0"];
    device.set_memory_limit(64 * BATCH);
    for turn in 0..bad.len() {
        let files =
            folder([b"1\n", bad[turn], long.as_bytes(), bad[(turn + 1) % 5]].map(|content| ("", content)));
        let read = read_on::<f32>(device, &TableReader::new(), files.path(), 0).0;
        assert!(read.as_ref().is_err_and(|error| error.to_string().contains("1:")), "{read:?}");
        assert_same_reading(&read, &TableReader::new().read_files([files.path()]), turn);
    }
    // The doubt shows only at the first file's end.
    let files = folder([("", bad[1]), ("", bad[4])]);
    crate::harness::assert_refused(
        read_on::<f32>(device, &TableReader::new(), files.path(), 0).0,
        &["0:1:1"],
    );
    let missing = read_on::<f32>(device, &TableReader::new(), "no such file", 0).0;
    assert_same_reading(&missing, &TableReader::new().read_files(["no such file"]), "a missing file");
    Ok(())
}
