//! The fast paths for plain numbers, against `str::parse` and against the path that takes every other cell.

use fastrand::Rng;
use warpline::io::{Decimal, Missing, Real, Separator, TableReader};

use super::{assert_refused, rows, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            numbers_of_each_kind_are_rounded_as_the_standard_library_does,
            every_layout_reads_alike_at_each_place_in_a_block,
            a_damaged_cell_is_read_or_refused_as_by_the_general_path,
            cells_that_need_a_note_are_found_among_plain_ones,
            quoted_labels_do_not_move_the_chosen_columns;
    ]
}

/// The bytes that are searched at once.
const BLOCK: usize = 64;

fn digits(random: &mut Rng, most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| random.digit(10)).collect()
}

/// Numbers within the range of `f32`, and last some within that of `f64`.
const KINDS: [fn(&mut Rng) -> String; 9] = [
    |random| digits(random, 17),
    |random| format!("{}.{}", digits(random, 8), digits(random, 8)),
    |random| format!("{}.{}", digits(random, 17), digits(random, 17)),
    |random| format!("{}.", digits(random, 9)),
    |random| format!(".{}E{}", digits(random, 9), random.i32(-50..38)),
    |random| format!("{}.{}e{:+03}", random.digit(10), digits(random, 20), random.i32(-50..38)),
    |random| {
        let below = f32::from_bits(random.u32(0x3800_0000..0x5000_0000));
        let halfway = format!("{:.30}", f64::from(below).midpoint(below.next_up().into()));
        halfway[..random.usize(12..32)].into()
    },
    // Halfway between two `f64`, or next to that.
    |random| {
        format!(
            "{}.{}",
            random.u64(1 << 52..1 << 53),
            ["5", "49999999999999", "50000000000001"][random.usize(..3)]
        )
    },
    |random| format!("{:e}", f64::from_bits(random.u64(..0x7ff << 52))),
];

fn number(random: &mut Rng, kinds: &[fn(&mut Rng) -> String]) -> String {
    ["", "-"][random.usize(..2)].to_owned() + &kinds[random.usize(..kinds.len())](random)
}

/// The bits of each value, or the error.
fn read<T: Real>(reader: &TableReader, text: &str) -> Result<Vec<u64>, String> {
    let table = reader.read_files::<T>([stream("t", text)]).map_err(|error| error.to_string())?;
    Ok(table.data().values().iter().map(|&value| value.into().to_bits()).collect())
}

fn numbers_of_each_kind_are_rounded_as_the_standard_library_does() -> Outcome {
    let (random, reader) = (&mut Rng::with_seed(1), TableReader::new());
    for kinds in (0..KINDS.len()).flat_map(|last| [last..last + 1, 0..last + 1]) {
        let numbers = Vec::from_iter((0..10_000).map(|_| number(random, &KINDS[kinds.clone()])));
        let text = numbers.join("\n");
        let check = |found: Vec<u64>, parse: fn(&str) -> f64| {
            assert_eq!(found.len(), numbers.len());
            found
                .iter()
                .zip(&numbers)
                .for_each(|(&bits, number)| assert_eq!(bits, parse(number).to_bits(), "{number}"));
        };
        check(read::<f64>(&reader, &text).unwrap(), |number| number.parse().unwrap());
        if kinds.end < KINDS.len() {
            check(read::<f32>(&reader, &text).unwrap(), |number| number.parse::<f32>().unwrap().into());
        }
    }
    Ok(())
}

fn every_layout_reads_alike_at_each_place_in_a_block() -> Outcome {
    let random = &mut Rng::with_seed(2);
    let layouts = [
        (",", "\n", "."),
        (", ", "\r\n", "."),
        (" ,", ",\r\n", "."),
        (" ", " \n", "."),
        (" \t  ", "  \r", "."),
        ("\t", "\t\n\n", "."),
        (";", ";\r\n", ","),
        (";", " # 1;2\n", "."),
    ];
    for (between, end, mark) in layouts {
        let table = Vec::from_iter((0..250).map(|_| [(); 3].map(|()| number(random, &KINDS[..6]))));
        let text = String::from_iter(table.iter().map(|row| row.join(between).replace('.', mark) + end));
        let values =
            Vec::from_iter(table.iter().map(|row| row.each_ref().map(|cell| cell.parse::<f64>().unwrap())));
        let chosen = Vec::from_iter(values.iter().map(|row| [row[2], row[0]]));
        let separator = between.starts_with(" \t").then_some(Separator::Blank);
        let reader = || TableReader::new().separator(separator).skip(0);
        for shift in 0..=BLOCK {
            let text = " ".repeat(shift) + &text;
            assert!(rows(&reader(), &text) == values, "{between:?} {shift}");
            assert!(rows(&reader().use_columns(["2", "0"]), &text) == chosen, "{between:?} {shift}");
        }
    }
    Ok(())
}

/// No fast path takes a cell in single quotes.
fn a_damaged_cell_is_read_or_refused_as_by_the_general_path() -> Outcome {
    let random = &mut Rng::with_seed(3);
    // The place before the cause, and the advice after it, may depend on the quotes.
    let cause = |error: String| error.split("found").nth(1).unwrap().split(';').next().map(String::from);
    for round in 0..6000 {
        let mut cell = number(random, &KINDS);
        for _ in 0..random.usize(1..=2) {
            cell.insert(random.usize(..=cell.len()), random.choice(*b"-+.,eEd /:0").unwrap().into());
        }
        let decimal = [None, Some(Decimal::Point), Some(Decimal::Comma)][round % 3];
        let mut reader = TableReader::new().separator(Separator::Semicolon).decimal(decimal).skip(0);
        if round % 2 == 0 {
            reader = reader.use_columns(["0-"]);
        }
        let around =
            ["1;2\n", "1e0;2.0000000000000000\n", "1,5;2\n"][random.usize(..3)].repeat(random.usize(12..20));
        let [fast, general] = ["", "'"].map(|quote| format!("{around}7;{quote}{cell}{quote}\n{around}"));
        assert_eq!(
            read::<f64>(&reader, &fast).map_err(cause),
            read::<f64>(&reader, &general).map_err(cause),
            "{cell}"
        );
    }
    Ok(())
}

fn cells_that_need_a_note_are_found_among_plain_ones() -> Outcome {
    for (around, lines) in ["1,5;2,5\n", "1,5e3;2,00000000000000001\n"].into_iter().zip([40, 3000]) {
        let with = |cell: &str| format!("{0}7;{cell}\n{0}", around.repeat(lines));
        for reader in [TableReader::new(), TableReader::new().use_columns(["1"])] {
            assert_refused(&reader, with("-1.234"), &format!("t:{}:3", lines + 1), "thousands");
            let table = reader.read_files::<f64>([stream("t", with("9007199254740993"))])?;
            assert!(table.notes()[0].to_string().starts_with(&format!("t:{}: rounded integers", lines + 1)));
            let marked = rows(&reader.missing(Missing::Nan).missing_as(["-9"]), with("-9,0"));
            assert!(marked[lines].last().unwrap().is_nan());
        }
    }
    Ok(())
}

fn quoted_labels_do_not_move_the_chosen_columns() -> Outcome {
    let random = &mut Rng::with_seed(4);
    let labels = [
        "a",
        "\"a\"",
        "\"\"",
        "\"a,1,2\"",
        "\",\"",
        "\"a\n1,2,3,4\n\"",
        "\"a\"\",\"\"b\"",
        "5\" nail",
        "C#",
        " \"a,b\"",
    ];
    let (mut text, mut expected) = (String::from("name,x,kind,y\n"), Vec::new());
    for row in 0..30_000 {
        let [name, kind] = [(); 2].map(|()| labels[random.usize(..labels.len())]);
        let is_missing = random.u8(..10) == 0;
        text += &format!("{name},{},{kind},{row}.5\n", if is_missing { "NA" } else { "-1" });
        expected
            .push(Vec::from_iter([f64::from(row) + 0.5].into_iter().chain((!is_missing).then_some(-1.0))));
    }
    assert!(rows(&TableReader::new().use_columns(["y", "x"]).missing(Missing::Skip), &text) == expected);
    Ok(())
}
