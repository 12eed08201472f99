//! The rules for text tables, on small files.

use warpline::io::{Decimal, Missing, Separator, TableReader};

use super::{assert_refused, rows, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            failed_cells_in_any_language_are_no_comments,
            every_way_to_save_a_table_reads_alike,
            bad_text_is_refused_with_its_place_and_cause,
            one_clear_decimal_comma_settles_a_file,
            a_named_decimal_mark_allows_grouped_digits,
            a_named_separator_is_the_only_one,
            missing_cells_are_skipped_or_nan_on_request,
            a_line_of_empty_cells_is_a_row_of_nan_on_request,
            kept_blank_lines_are_those_below_the_titles,
            skipped_titles_are_noted_unless_their_number_is_given,
            special_values_are_read_in_any_case,
            f32_is_rounded_once,
            numbers_round_as_the_standard_library_rounds_them,
            a_ragged_matrix_is_refused_at_its_line,
            random_bytes_give_rows_or_an_error_with_a_place;
    ]
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn every_way_to_save_a_table_reads_alike() -> Outcome {
    let texts = [
        "1.5 -2 30\n4 5",
        "  1.5   -2  30  \r\n\r\n\t4 5\t\r\n",
        "1.5 -2 30\r4 5\r",
        "\u{feff}1.5,-2,30\n4,5,\n,,\n",
        "1.5, -2 , 30\n4,\t5\n",
        "1.5,-2,30\t\n4,5\t\n",
        "1.5\t-2\t30\n4\t5\t\n",
        "1,5\t-2\t30\n4\t5\n",
        "1,5;-2;30\n4;5;;\n",
        "sep=|\n1.5|-2|30\n4|5\n",
        "\"1.5\",\"-2\",\" 30 \"\n\"4\",\"5\",\"\"\n",
        "\"1,5\",-2,30\n4,5\n",
        "'1.5' '-2' '30'\n4 5\n",
        "+15e\u{2212}1 \u{2212}2. 3.0D+01\n.4d1 5E0\n",
        "# a;b\n1.5 -2 30 # c,d\n  % e\n// f\tg\n4 5#h\n#INFO\n",
        "```text\n1.5 -2 30\n4 5\n```\n",
        "Run 3\n\nSensor 1,Sensor 2,Sensor 3\n(m),(m),(s)\n1.5,-2,30\n4,5\n",
        "Mean; of \"two, or three\"\n1.5 -2 30\n4 5\n",
        "1.5\u{a0};\u{a0}-2;30\n\u{feff}4;5\n\x1a",
    ];
    let expected = [vec![1.5, -2.0, 30.0], vec![4.0, 5.0]];
    for text in texts {
        assert_eq!(rows(&TableReader::new(), text), expected, "{text:?}");
        assert_eq!(rows(&TableReader::new(), utf16(text, u16::to_le_bytes)), expected, "{text:?}");
        assert_eq!(rows(&TableReader::new(), utf16(text, u16::to_be_bytes)), expected, "{text:?}");
    }
    assert_eq!(rows(&TableReader::new(), b"Gr\xf6\xdfe;\xb0C\n1,5\xa0;-2;30\n4;5\n"), expected);
    Ok(())
}

fn bad_text_is_refused_with_its_place_and_cause() -> Outcome {
    let cases: [(&[u8], _, _); 19] = [
        (b"1 2 x3 4\n", "t:1:5", "`x3`"),
        (b"a b\r\n\r\n1 2\r\n3 4e\r\n", "t:4:3", "`4e`"),
        (b"1 2\nthe end\n", "t:2:1", "`the`"),
        (b"1,not a number,3\n", "t:1:3", "`not a number`"),
        ("1;\u{2212}2; é\n".as_bytes(), "t:1:7", "`é`"),
        (b"1;2;\xe9\n", "t:1:5", "`é`"),
        (b"1,2\n,3\n", "t:2:1", "--missing"),
        (b"1\t2\t\t4\n", "t:1:5", "--missing"),
        (b"1,2\n3,#N/A,5\n", "t:2:3", "--missing"),
        (b"1,2\n#DIV/0!,5\n", "t:2:1", "`#DIV/0!`"),
        (b"1 2\n3 1.#INF00 5\n", "t:2:3", "`1.#INF00`"),
        (b"1,25 3,5\n", "t:1:3", "--decimal"),
        (b"1;2\n3;1,234\n5,678;9\n", "t:2:3", "--decimal"),
        (b"1.234;2\n3;1,5\n", "t:1:1", "--decimal"),
        (b"1;1.234,5\n", "t:1:3", "--decimal"),
        (b"2,5\n3,05\n", "t:2:1", "--decimal"),
        (b"1 1e999\n", "t:1:3", "range of f64"),
        (b"1 2\n3 \x1b[2J\n", "t:2:3", "`\\u{1b}[2J`"),
        (b"\x1f\x8c\x08\x00", "t:1:3", "binary"),
    ];
    for (text, place, cause) in cases {
        assert_refused(&TableReader::new(), text, place, cause);
    }
    assert_refused(&TableReader::new(), "name or city\n".repeat(1001), "t:1:1", "--skip");
    Ok(())
}

fn one_clear_decimal_comma_settles_a_file() -> Outcome {
    assert_eq!(rows(&TableReader::new(), "1,234;0,500\n"), [[1.234, 0.5]]);
    assert_eq!(rows(&TableReader::new(), "1.234;5.678\n"), [[1.234, 5.678]]);
    assert_eq!(rows(&TableReader::new(), "100,200\n"), [[100.0, 200.0]]);
    Ok(())
}

fn a_named_decimal_mark_allows_grouped_digits() -> Outcome {
    let (comma, point) =
        (TableReader::new().decimal(Decimal::Comma), TableReader::new().decimal(Decimal::Point));
    assert_eq!(rows(&comma, "1,5 2,25\n3,05\n"), [vec![1.5, 2.25], vec![3.05]]);
    assert_eq!(rows(&comma, "1,234;1.234;1.234.567,5;1\u{a0}234,5\n"), [[1.234, 1234.0, 1234567.5, 1234.5]]);
    assert_eq!(rows(&comma, "\"1,5\",\"2\"\n"), [[1.5, 2.0]]);
    assert_eq!(rows(&point, "1,234\t1'234.5\n"), [[1234.0, 1234.5]]);
    assert_eq!(rows(&point, "1,234 5.5\n"), [[1234.0, 5.5]]);
    assert_refused(&comma, "1;2.5\n", "t:1:3", "decimal comma");
    assert_refused(&point, "1;2,5\n", "t:1:3", "decimal point");
    Ok(())
}

fn a_named_separator_is_the_only_one() -> Outcome {
    assert_eq!(rows(&TableReader::new().separator(Separator::Blank), "1 2\t\t3\n"), [[1.0, 2.0, 3.0]]);
    assert_eq!(rows(&TableReader::new().separator(Separator::Comma), "3,05\n"), [[3.0, 5.0]]);
    assert_refused(&TableReader::new().separator(Separator::Blank), "1,5 2\n", "t:1:1", "--decimal");
    Ok(())
}

fn missing_cells_are_skipped_or_nan_on_request() -> Outcome {
    let text = ",1,,NA,2,,\n";
    assert_eq!(rows(&TableReader::new().missing(Missing::Skip), text), [[1.0, 2.0]]);
    let read = rows(&TableReader::new().missing(Missing::Nan), text);
    assert_eq!(format!("{read:?}"), "[[NaN, 1.0, NaN, NaN, 2.0]]");
    Ok(())
}

fn a_line_of_empty_cells_is_a_row_of_nan_on_request() -> Outcome {
    for (text, expected) in [
        ("x\n\"\"\n1\n \n\"\"\n", "[[NaN], [1.0], [NaN]]"),
        (",\nReport,\n,\nx,y\n,\n1,2\n\n,\n# ,\n", "[[NaN, NaN], [1.0, 2.0], [NaN, NaN]]"),
        ("\t\r\n1\t2\r\n", "[[NaN, NaN], [1.0, 2.0]]"),
        ("\t\n1 2\n\t \nNone \\N\n", "[[1.0, 2.0], [NaN, NaN]]"),
    ] {
        assert_eq!(
            format!("{:?}", rows(&TableReader::new().missing(Missing::Nan), text)),
            expected,
            "{text:?}"
        );
    }
    assert_eq!(rows(&TableReader::new().missing(Missing::Skip), ",\n1,2\n\"\"\n"), [[1.0, 2.0]]);
    Ok(())
}

fn kept_blank_lines_are_those_below_the_titles() -> Outcome {
    let reader = TableReader::new().keep_blank(true);
    assert_eq!(rows(&reader, "\ntitle\n\n# no row\n1,2\n , \n\n"), [vec![], vec![1.0, 2.0], vec![], vec![]]);
    assert_eq!(rows(&reader, "\r\n\r\n"), [[0.0; 0]; 2]);
    assert_refused(&reader, "\ntitle\n\n# no row\n1 2\nx\n", "t:6:1", "`x`");
    Ok(())
}

fn skipped_titles_are_noted_unless_their_number_is_given() -> Outcome {
    let text = "# comment\nA title\n\nx y\n1 2\n";
    let dataset = TableReader::new().read_files::<f64>([stream("t", text)])?;
    let [note] = dataset.notes() else { panic!("{:?}", dataset.notes()) };
    assert_eq!(note.to_string(), "t:2: skipped 2 title or header lines, the first being `A title`");

    let dataset = TableReader::new().skip(1).read_files::<f64>([stream("t", "0 1\n2 3\n")])?;
    assert_eq!((dataset.data().values(), dataset.notes()), (&[2.0, 3.0][..], &[][..]));
    assert_refused(&TableReader::new().skip(2), text, "t:4:1", "`x`");
    Ok(())
}

fn special_values_are_read_in_any_case() -> Outcome {
    let read = rows(&TableReader::new(), "NaN -INF +Infinity nan -0 1e-999\n");
    assert_eq!(format!("{read:?}"), "[[NaN, -inf, inf, NaN, -0.0, 0.0]]");
    Ok(())
}

fn f32_is_rounded_once() -> Outcome {
    // Just above the midpoint of two f32 values. Rounding to f64 first would land on it, and then go down.
    for text in ["1.00000005960464477539062500001\n", "1,00000005960464477539062500001;\n"] {
        let (matrix, _) = TableReader::new().read_matrix::<f32>(stream("t", text))?;
        assert_eq!(matrix.values(), [1.0 + f32::EPSILON]);
    }
    Ok(())
}

fn numbers_round_as_the_standard_library_rounds_them() -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let mut digits = |most| (0..random.usize(1..=most)).map(|_| random.digit(10)).collect::<String>();
    let cells: Vec<String> = (0..60_000)
        .map(|index| match index % 4 {
            0 => digits(22),
            1 => format!("-{}.{}", digits(4), digits(9)),
            2 => format!("{}.{}", digits(10), digits(22)),
            _ => format!("{}.{}e-{}", digits(1), digits(18), digits(2)),
        })
        .collect();
    let text = cells.join(" ");
    let (wide, _) = TableReader::new().read_matrix::<f64>(stream("t", &text))?;
    let (narrow, _) = TableReader::new().read_matrix::<f32>(stream("t", &text))?;
    for (index, cell) in cells.iter().enumerate() {
        assert_eq!(wide[0][index].to_bits(), cell.parse::<f64>()?.to_bits(), "{cell}");
        assert_eq!(narrow[0][index].to_bits(), cell.parse::<f32>()?.to_bits(), "{cell}");
    }
    Ok(())
}

fn a_ragged_matrix_is_refused_at_its_line() -> Outcome {
    let error = TableReader::new().read_matrix::<f32>(stream("t", "a b\n1 2\n\n3\n4 x\n")).unwrap_err();
    assert_eq!(error.to_string(), "t:4: found a row of length 1, expected 2 as in the first row");
    Ok(())
}

fn random_bytes_give_rows_or_an_error_with_a_place() -> Outcome {
    let mut random = fastrand::Rng::with_seed(2);
    let alphabet = b"0011255.,,;\t  \n\n\r\"'#%/-+eDnaif|\xa0\xc2\xe2\x88\x92\xff\xfe\0";
    for round in 0..20_000 {
        let text: Vec<u8> =
            (0..random.usize(..24)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let reader = TableReader::new()
            .keep_blank(round % 2 == 0)
            .decimal([None, Some(Decimal::Point), Some(Decimal::Comma)][round % 3]);
        match reader.read_files::<f64>([stream("t", &text)]) {
            Ok(dataset) => assert!(dataset.data().values().len() <= text.len().div_ceil(2)),
            Err(error) => {
                assert!(matches!(error, warpline::Error::Format { column: Some(_), .. }), "{error}")
            }
        }
    }
    Ok(())
}

fn failed_cells_in_any_language_are_no_comments() -> Outcome {
    let reader = TableReader::new();
    for (line, column) in [("#¡DIV/0!;4;5", 1), ("6;#VALEUR!;7", 3), ("8;#NOM?;9", 3), ("#####;1;1", 1)] {
        assert_refused(&reader, format!("1;2;3\n{line}\n"), &format!("t:2:{column}"), "#");
    }
    assert_eq!(rows(&reader, "#####\n1;2 #really?\n#####;;\n"), [[1.0, 2.0]]);
    assert_eq!(rows(&TableReader::new().skip(1), "sep=;\n1,5\n2,5\n"), [[1.5], [2.5]]);
    Ok(())
}
