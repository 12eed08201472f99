//! Each limit of `docs/limits.md`: what is within it is read, and what is past it is refused early.

use std::io::{self, Cursor, Read};

use warpline::Result;
use warpline::io::{Input, Missing, TableReader, TreeReader};

use super::gzip::gzip;
use super::npy::npy;
use super::{assert_refused, rows, stream};
use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_text_table_is_read_up_to_its_limits,
            an_endless_text_table_is_refused_early,
            a_title_or_comment_ends_within_256_mib,
            an_array_is_read_up_to_its_limits,
            an_endless_array_is_refused_early,
            gzip_unpacks_to_256_mib_or_500_times_its_size,
            a_field_of_a_tree_has_4_mib,
            a_header_is_sought_in_1000_lines_and_1_mib,
            an_endless_tree_is_refused_early;
        slow:
            a_long_tree_is_not_refused_for_where_its_start_breaks_off,
            nodes_nest_two_million_deep;
    ]
}

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Asserts that `read` refuses `start` and then `unit` over and over, before it has taken `budget` bytes.
#[track_caller]
fn assert_stops<T>(
    read: impl Fn(Input) -> Result<T>,
    start: &[u8],
    unit: &str,
    budget: usize,
    words: &[&str],
) {
    struct Endless(Cursor<String>, usize);

    impl Read for Endless {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            if self.0.position() as usize == self.0.get_ref().len() {
                self.0.set_position(0);
            }
            let read = self.0.read(out)?;
            self.1 = self.1.checked_sub(read).ok_or_else(|| io::Error::other("read past the budget"))?;
            Ok(read)
        }
    }
    let endless = Endless(Cursor::new(unit.repeat(16 * KIB)), budget);
    harness::assert_refused(
        read(Input::stream("t", Cursor::new(start.to_vec()).chain(endless))).map(drop),
        words,
    );
}

fn table(input: Input) -> Result<()> {
    TableReader::new().read_files::<f64>([input]).map(drop)
}

fn nodes(input: Input) -> Result<usize> {
    TreeReader::new().read::<f32>(input).map(|(tree, _)| tree.len())
}

fn a_text_table_is_read_up_to_its_limits() -> Outcome {
    let reader = TableReader::new().missing(Missing::Skip);
    for (filler, expected) in [("0", vec![[0.0], [1.0]]), ("w", vec![[1.0]])] {
        assert_eq!(rows(&reader, filler.repeat(64 * KIB) + "\n1\n"), expected);
        assert_refused(&reader, filler.repeat(64 * KIB + 1) + "\n1\n", "t:1:1", "65536 bytes");
    }
    assert_eq!(rows(&reader, format!("1{}", ",".repeat(128 * KIB)).repeat(9)), [[1.0; 9]]);
    assert_refused(&reader, format!("1{}2", ",".repeat(256 * KIB)), "t:1:1", "found more than");
    assert_eq!(rows(&reader, "title\n".repeat(1000) + "1"), [[1.0]]);
    assert_refused(&reader, "title\n".repeat(1001) + "1", "t:1:1", "more than 1000 lines");
    Ok(())
}

fn an_endless_text_table_is_refused_early() -> Outcome {
    for (start, unit, place, cause) in [
        ("", "\0", "t:1:1", "binary"),
        ("", "7", "t:1:1", "65536 bytes"),
        ("", "w", "t:1:1", "65536 bytes"),
        ("", " ", "t:1:1", "65536 bytes"),
        ("\"", "1, ", "t:1:1", "65536 bytes"),
        ("1\n\"", "1, ", "t:2:1", "65536 bytes"),
        ("", "y\n", "t:1:1", "1000 lines"),
        ("1\n", "y\n", "t:2:1", "expected a number"),
    ] {
        assert_stops(table, start.as_bytes(), unit, 49 * MIB, &[place, cause]);
    }
    Ok(())
}

fn a_title_or_comment_ends_within_256_mib() -> Outcome {
    let comment = io::repeat(b'#').take(256 * MIB as u64);
    let dataset = TableReader::new().read_files::<f64>([Input::stream("t", comment.chain(&b"\n7"[..]))])?;
    assert_eq!(dataset.data().values(), [7.0]);
    for (start, place) in [("\n", "t:2:1"), ("# ", "t:1:1"), ("1\n2 # ", "t:2:3")] {
        assert_stops(table, start.as_bytes(), "word ", 257 * MIB, &[place, "256 MiB"]);
    }
    let skipping = |input| TableReader::new().skip(1).read_matrix::<f32>(input);
    assert_stops(skipping, b"", "\0", 257 * MIB, &["t:1:1", "256 MiB"]);
    Ok(())
}

fn an_array_is_read_up_to_its_limits() -> Outcome {
    let reader = TableReader::new();
    let with_header = |length: usize| {
        let padding = length + 12 - npy(2, "|u1", false, "()", &[]).len();
        npy(2, "|u1", false, &format!("(){}", " ".repeat(padding)), &[7])
    };
    assert_eq!(rows(&reader, with_header(MIB)), [[7.0]]);
    assert_refused(&reader, with_header(MIB + 1), "t", "expected at most 1048576");
    assert_eq!(rows(&reader, npy(1, "<f8", false, "(1048576, 0)", &[])).len(), 1 << 20);
    assert_refused(&reader, npy(1, "<f8", false, "(1048577, 0)", &[]), "t", "rows that hold values");
    let shape = format!("({})", "1,".repeat(9999));
    assert_refused(&reader, npy(1, "|u1", false, &shape, &[7]), "t", "found 9999 dimensions");
    Ok(())
}

fn an_endless_array_is_refused_early() -> Outcome {
    for (start, cause) in [
        (b"\x93NUMPY".to_vec(), "version 0"),
        (npy(1, "<f8", false, "(2, 2)", &[]), "more follows"),
        (npy(1, "<c16", false, "(99999, 99999)", &[]), "<c16"),
        (npy(1, "<f8", false, "(4294967296, 4294967296)", &[]), "shape (4294967296, 4294967296)"),
    ] {
        assert_stops(table, &start, "\0", KIB, &[cause]);
    }
    Ok(())
}

fn gzip_unpacks_to_256_mib_or_500_times_its_size() -> Outcome {
    let comments = gzip("#".repeat(MIB - 1) + "\n").repeat(256);
    assert_eq!(rows(&TableReader::new(), &comments).len(), 0);
    let cause = "more than 256 MiB and 500 times the file's size";
    assert_refused(&TableReader::new(), [comments, gzip("7")].concat(), "t", cause);

    // An array in a file is refused for its header alone.
    let file = tempfile::NamedTempFile::new()?;
    for (padding, cause) in [(0, "cannot unpack to"), (400 * KIB, cause)] {
        std::fs::write(
            &file,
            [gzip(npy(1, "|u1", true, "(20000, 20000)", &[0; KIB])), vec![0; padding]].concat(),
        )?;
        harness::assert_refused(table(file.path().into()), &[cause]);
    }
    Ok(())
}

fn a_field_of_a_tree_has_4_mib() -> Outcome {
    // Each with the bytes of the field that stand around the filler.
    for (before, around, after) in [
        ("(", 0, ");"),
        ("('", 0, "');"),
        ("(a:", 0, ");"),
        ("(a[", 0, "]);"),
        (r#"{"children": [{"name": ""#, 2, r#""}]}"#),
        (r#"{"children": [{"name": "\n"#, 4, r#""}]}"#),
        (r#"{"children": [{"value": "#, 0, "}]}"),
        (r#"{"children": [{"other": [""#, 4, r#""]}]}"#),
        ("id,parent\nr,\n", 2, ",r\r\n"),
    ] {
        let with = |length| nodes(stream("t", [before, &"0".repeat(length - around), after].concat()));
        assert_eq!(with(4 * MIB)?, 2, "{before}");
        harness::assert_refused(with(4 * MIB + 1), &["more than 4 MiB"]);
    }
    Ok(())
}

fn nodes_nest_two_million_deep() -> Outcome {
    for (open, leaf, close, end) in [("(", "", ")", ";"), ("{\"children\":[", "{}", "]}", "")] {
        let chain = |inner| nodes(stream("t", open.repeat(inner) + leaf + &close.repeat(inner) + end));
        assert_eq!(chain(1_999_999)?, 2_000_000);
        harness::assert_refused(chain(2_000_000), &["2000000 levels", "parent table"]);
    }
    let other = format!(r#"{{"name": "a", "other": {}{}}}"#, "[".repeat(MIB), "]".repeat(MIB));
    assert_eq!(nodes(stream("t", other))?, 1);
    Ok(())
}

fn a_header_is_sought_in_1000_lines_and_1_mib() -> Outcome {
    let read =
        |titles: String, columns| nodes(stream("t", titles + "id,parent" + &",".repeat(columns) + "\na,\n"));
    assert_eq!(read("title\n".repeat(999), 0)?, 1);
    assert_eq!(read("w".repeat(MIB - 1) + "\n", MIB - 9)?, 1);
    for (titles, columns) in
        [("title\n".repeat(1000), 0), ("w".repeat(MIB) + "\n", 0), (String::new(), MIB - 8)]
    {
        harness::assert_refused(read(titles, columns), &["t:1: ", "expected a header"]);
    }
    Ok(())
}

fn an_endless_tree_is_refused_early() -> Outcome {
    assert_stops(Input::read_to_string, b"ab\r\nc", "\0", MIB + KIB, &["t:2:2", "zero byte"]);
    for (start, unit, budget, place, cause) in [
        ("", "\0", 1, "t:1:1", "zero byte"),
        ("", "y\n", 8, "t:1:", "expected a header"),
        ("", "é", 8, "t:1:", "expected a header"),
        ("", "\n", 8, "t:1:1", "white space"),
        ("", "(", 8, "t:1:2000001", "levels"),
        ("", "[", 8, "t:1:2", "end of the comment"),
        ("('", "a, ", 8, "t:1:3", "name in quotes"),
        ("(a,b)", ")", 8, "t:1:6", "closes nothing"),
        ("{\"name\": \"", "a, ", 8, "t:1:10", "end of the string"),
        ("{\"other\": ", "[", 8, "t:1:11", "end of the value"),
        ("", "{\"children\":[", 64, "t:1:26000001", "levels"),
        ("id,parent\n\"", "a,b\n", 8, "t:2:1", "end of the row"),
        ("id,parent\n", "a,b,c\n", 8, "t:2:", "2 cells"),
    ] {
        assert_stops(nodes, start.as_bytes(), unit, budget * MIB + KIB, &[place, cause]);
    }
    Ok(())
}

fn a_long_tree_is_not_refused_for_where_its_start_breaks_off() -> Outcome {
    // The first 8 MiB are tried, and end at each byte of the last part in turn.
    let filler = "x".repeat(3 * MIB);
    for (start, end) in [
        (format!("([{filler}][{filler}]"), "'é''':1e3[c]);"),
        (
            format!(r#"{{"a": "{filler}", "b": "{filler}", "children": ["#),
            r#"{"size":[null],"value":"\u0031"}]}"#,
        ),
        (format!("id,parent,name\na,r,{filler}\n#{filler}\n"), "r,,\"é\n\"\n"),
    ] {
        for taken in 0..end.len() {
            let text = [&start, &" ".repeat(8 * MIB - start.len() - taken), end].concat();
            assert_eq!(nodes(stream("t", text))?, 2, "{end} cut after {taken}");
        }
    }
    Ok(())
}
