//! Chosen columns, header names, marks of missing values, and chosen files.

use std::fs;

use warpline::Matrix;
use warpline::io::{Missing, Real, TableReader, write_npy};

use super::{assert_refused, rows, stream};
use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            columns_are_chosen_by_name_or_number_in_any_order,
            the_other_cells_may_hold_anything,
            random_tables_read_as_they_were_written,
            a_choice_that_does_not_fit_is_refused,
            a_chosen_cell_may_be_missing,
            the_header_is_found_among_titles_and_comments,
            a_title_with_a_word_for_each_column_is_no_header,
            marks_of_missing_values_are_words_or_numbers,
            arrays_have_chosen_columns_and_marks_too,
            a_matrix_takes_the_empty_last_cells_that_it_needs,
            a_folder_s_files_are_chosen_by_pattern;
    ]
}

fn using(list: &str) -> TableReader<'static> {
    TableReader::new().use_columns(list.split(','))
}

fn columns_are_chosen_by_name_or_number_in_any_order() -> Outcome {
    let text = "Day,Low,Höhe,0-9,sky\n2031-04-05,1,5,9,rain\n";
    for (list, expected) in [
        ("HÖHE, low", &[5.0, 1.0][..]),
        ("1-3", &[1.0, 5.0, 9.0]),
        ("3,low,1", &[9.0, 1.0, 1.0]),
        ("\"0-9\"", &[9.0]),
    ] {
        assert_eq!(rows(&using(list), text), [expected], "{list}");
    }
    assert_eq!(rows(&using("1-"), "a 1\nb 2 3\nc\n"), [vec![1.0], vec![2.0, 3.0], vec![]]);
    assert_eq!(rows(&using("T"), "t,T\n1,2\n"), [[2.0]]);
    let both = using("x,y").read_files::<f64>([
        stream("a", "x,y\n1,2\n"),
        stream("e", ""),
        stream("b", "Y;n;X\n4,5;-;3\n"),
    ])?;
    assert_eq!(both.data().values(), [1.0, 2.0, 3.0, 4.5]);
    Ok(())
}

fn the_other_cells_may_hold_anything() -> Outcome {
    for cell in [
        "a;b",
        "a\tb",
        "Flat #5",
        "C#",
        "5\" disk",
        "\"x, y\"",
        "\"say \"\"hi\"\", ok\"",
        "\"two\r\n3,4,5\"",
        "\"open",
        "\"a\" b",
        "",
    ] {
        let text = format!("v,note,w\n1,{cell},2\n3,{cell},4 # four, too\n");
        for list in ["v,w", "0,2"] {
            assert_eq!(rows(&using(list), &text), [[1.0, 2.0], [3.0, 4.0]], "{list} of {text}");
        }
    }
    assert_eq!(rows(&using("v"), b"n\xe4me,v\n\xe4\0,1\n"), [[1.0]]);
    assert_eq!(rows(&using("v"), "\"long\nname\",v\nx,1\n"), [[1.0]]);
    assert_refused(&using("v"), "note,v\n\"a\nb\",1\n\"c\ndd\",x\n", "t:5:5", "`x`");
    let dataset = using("v").read_files::<f64>([stream("t", "colour,v\nred,1\n#ff0000,2\n")])?;
    assert!(dataset.notes()[1].to_string().starts_with("t:3: skipped comments that could be rows"));
    Ok(())
}

/// The tables are long and wide enough to be cut into pieces.
fn random_tables_read_as_they_were_written() -> Outcome {
    let mut random = fastrand::Rng::with_seed(3);
    for (height, width, separator) in [(9000, 7, ','), (9000, 4, '\t'), (3, 60_000, ';'), (1, 3, ',')] {
        let mut chosen: Vec<usize> = (0..width.min(30) / 2).map(|at| width - 1 - 2 * at).collect();
        random.shuffle(&mut chosen);
        let join = |cells: Vec<String>| cells.join(&separator.to_string()) + "\r\n";
        let (mut text, mut expected) =
            (join((0..width).map(|column| format!("c{column}")).collect()), Vec::new());
        for _ in 0..height {
            let values: Vec<_> = (0..width).map(|_| f64::from(random.i32(-9999..9999)) / 16.0).collect();
            let mut cell = |column| {
                let words = (0..random.usize(..30))
                    .map(|_| random.choice("a1 ,;\t\n\"#é".chars().collect::<Vec<_>>()).unwrap());
                let words = format!("\"{}\"", String::from_iter(words).replace('"', "\"\""));
                if chosen.contains(&column) { values[column].to_string() } else { words }
            };
            text += &join((0..width).map(&mut cell).collect());
            expected.push(Vec::from_iter(chosen.iter().map(|&column| values[column])));
        }
        for prefix in ["c", ""] {
            let reader =
                TableReader::new().use_columns(chosen.iter().map(|column| format!("{prefix}{column}")));
            assert!(rows(&reader, &text) == expected, "{height} x {width}");
        }
    }
    Ok(())
}

fn a_choice_that_does_not_fit_is_refused() -> Outcome {
    let text = "day,low,sky\nMon,1,rain\nTue,2,sun\n";
    assert_refused(&using("low,hihg"), text, "t:1:1", "no column `hihg` in `day`, `low`, `sky`");
    assert_refused(&using("1,3"), text, "t", "no column 3; the columns are 0 to 2");
    assert_refused(&using("low,sky"), text, "t:2:7", "--use-columns 1");
    assert_refused(&using("sky"), text, "t:2:1", "--use-columns 1");
    assert_refused(&using("a"), "a,b,a\n1,2,3\n", "t:1:1", "columns 0 and 2");
    assert_refused(&using("v"), "name,v\nAl,1\nSmith, Bo,2\n", "t:3:11", "found 3 cells");
    assert_refused(&using("v"), "name,v\nAl,unknown\nBo,2\n", "t:2:1", "--missing-as 'unknown'");
    assert_refused(&using("1"), "2031-04-05,?\n2031-04-06,2\n", "t:1:1", "--missing-as '?'");
    assert_refused(&using("1"), "Sample rate,1000\nx,y\n1,2\n", "t:2:3", "--skip 2");
    for rows in
        ["2031-04-05,,T\n2031-04-06,,5", "1,ok,<0.5\n2,run 2,5", "?,?,?\n1,2,3", "A,x,?\nB,x,?\nC,x,3"]
    {
        for list in ["v", "2"] {
            assert_refused(&using(list), format!("id,note,v\n{rows}\n"), "t:2:1", "--missing-as");
        }
    }
    assert_refused(&using("b"), "1,2,3\na,b,c\n4,5,6\n", "t:1:1", "could be a row");
    Ok(())
}

fn a_chosen_cell_may_be_missing() -> Outcome {
    let text = "day,a,b,sky\nMon,,2,rain\nTue,3,NA,sun\nWed,5,,\nThu\n";
    assert_refused(&using("a,b"), text, "t:2:5", "--missing");
    assert_eq!(rows(&using("1"), "day,v\n2031-04-05,\n2031-04-06,2\n"), [vec![], vec![2.0]]);
    assert_refused(&using("b,a"), "a,b\n1\n", "t:2:2", "--missing");
    let read = |reader| format!("{:?}", rows(&reader, text));
    assert_eq!(read(using("a,b").missing(Missing::Skip)), "[[2.0], [3.0], [5.0], []]");
    assert_eq!(read(using("a,b").missing(Missing::Nan)), "[[NaN, 2.0], [3.0, NaN], [5.0, NaN], [NaN, NaN]]");
    let gaps = rows(&using("b,a").missing(Missing::Skip).keep_gaps(true), text);
    assert!(gaps[2][0].is_gap() && gaps[2][1] == 5.0);
    Ok(())
}

fn the_header_is_found_among_titles_and_comments() -> Outcome {
    let header = |reader: TableReader, text: &str| {
        let dataset = reader.header(true).read_files::<f64>([stream("t", text)]).expect(text);
        (dataset.header(0).join("|"), dataset.data().values().to_vec())
    };
    for titles in
        ["x,y,z", "Run 7 of the test\n\nx,y,z\nm,m,s", "\"x\",\"y\",\"z\"\n(m),(m),(s)", "# by hand\n# x,y,z"]
    {
        let text = format!("{titles}\n1,2,3\n");
        assert_eq!(header(TableReader::new(), &text), ("x|y|z".into(), vec![1.0, 2.0, 3.0]), "{text}");
        for list in ["Z,X", "2,0"] {
            assert_eq!(header(using(list), &text), ("z|x".into(), vec![3.0, 1.0]), "{text}");
        }
    }
    for (text, names) in [
        ("t,v\ns,V\n0,1\n", "t|v"),
        ("year rain\nmm\n0 1\n", "year|rain"),
        ("Sample #,a\n0,1\n", "Sample #|a"),
    ] {
        assert_eq!(header(TableReader::new(), text).0, names);
    }
    assert_eq!(rows(&using("wind"), "#day wind\n#dy m/s\n1 2\n"), [[2.0]]);
    assert_refused(&TableReader::new().header(true), "a\tb\n1\t10\t20\n", "t:2:1", "a name for each cell");
    for skip in [1, 2] {
        assert_eq!(header(TableReader::new().skip(skip), "5\nx y\n1 2\n").0, "x|y");
        assert_eq!(header(using("y").skip(skip), "5\nx y\n1 2\n").1, [2.0]);
    }
    assert_eq!(header(TableReader::new(), ",p,q\n0,1,2\n").0, "p|q");
    assert_eq!(header(TableReader::new().skip(1), "7,8\n1,2\n").0, "7|8");
    assert_refused(&TableReader::new().header(true), "7,8\n1,2\n", "t:1:1", "--skip 1");
    Ok(())
}

fn a_title_with_a_word_for_each_column_is_no_header() -> Outcome {
    for titles in [
        "My title\nlow,high",
        "My title,\nlow,high",
        "low,high\nin degrees",
        "My title\nlow,high\nC,F",
        "My title\nSecond line\nlow,high",
    ] {
        for separator in [",", ";", "\t"] {
            let text = format!("{titles}\n1.5,2\n3,4\n").replace(',', separator);
            let dataset =
                TableReader::new().header(true).read_files::<f64>([stream("t", &text)]).expect(&text);
            assert_eq!(dataset.header(0), ["low", "high"], "{text}");
            assert_eq!(dataset.data().values(), [1.5, 2.0, 3.0, 4.0], "{text}");
        }
    }
    Ok(())
}

fn marks_of_missing_values_are_words_or_numbers() -> Outcome {
    let marked = || TableReader::new().missing_as(["?", "-9999", "not known", "-99.9", "nan"]);
    for text in [
        "?,?,1\n-9999.0,2,Not Known\n\"-9999\",-99.90,NaN,-999\n",
        "?;?;1\n-9,999e3;2;not known\n-9999;-99,9;nan;-999\n",
    ] {
        assert_eq!(rows(&marked().missing(Missing::Skip), text), [[1.0], [2.0], [-999.0]]);
        let narrow = marked().missing(Missing::Skip).read_files::<f32>([stream("t", text)])?;
        assert_eq!(narrow.data().values(), [1.0, 2.0, -999.0]);
    }
    assert_refused(&marked(), "1 -9999 2\n", "t:1:3", "--missing");
    Ok(())
}

fn arrays_have_chosen_columns_and_marks_too() -> Outcome {
    let mut npy = Vec::new();
    write_npy(&mut npy, &Matrix::from_rows(&[[1.0_f32, -99.9, 3.0], [4.0, 5.0, 6.0]])?)?;
    assert_eq!(rows(&using("2,0"), &npy), [[3.0, 1.0], [6.0, 4.0]]);
    assert_eq!(using("2,0").read_matrix::<f32>(stream("t", &npy))?.0.to_rows(), [[3.0, 1.0], [6.0, 4.0]]);
    let marked = || using("1-").missing_as(["-99.9"]);
    assert_eq!(rows(&marked().missing(Missing::Skip), &npy), [vec![3.0], vec![5.0, 6.0]]);
    assert_refused(&marked(), &npy, "t", "row 0 has no value in column 1");
    assert_refused(&using("x"), &npy, "t", "numbers from 0");
    assert_refused(&using("3"), &npy, "t", "no column 3");
    Ok(())
}

fn a_matrix_takes_the_empty_last_cells_that_it_needs() -> Outcome {
    let read = |text| TableReader::new().missing(Missing::Nan).read_matrix::<f32>(stream("t", text));
    for (text, expected) in [
        ("1,2\n3,\n", "[[1.0, 2.0], [3.0, NaN]]"),
        ("1,,\n3,4,\n", "[[1.0, NaN], [3.0, 4.0]]"),
        ("1,2,\n3,4,\n", "[[1.0, 2.0], [3.0, 4.0]]"),
        (",a,b\na,1,\nb,,\n", "[[1.0, NaN], [NaN, NaN]]"),
        (",,\n1,,\n2,3,\n", "[[NaN, NaN, NaN], [1.0, NaN, NaN], [2.0, 3.0, NaN]]"),
    ] {
        assert_eq!(format!("{:?}", read(text)?.0.to_rows()), expected, "{text}");
    }
    harness::assert_refused(read("1,2\n\n3\n"), &["t:3: found a row of length 1, expected 2"]);
    Ok(())
}

fn a_folder_s_files_are_chosen_by_pattern() -> Outcome {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("old"))?;
    for (name, text) in [("a.CSV", "1"), ("b.txt", "2"), ("c.png", "\0"), ("old/d.csv", "3")] {
        fs::write(folder.path().join(name), text)?;
    }
    let read = |patterns: &[&str], name| {
        let dataset = TableReader::new().include(patterns).read_files::<f64>([folder.path().join(name)]);
        dataset.map(|dataset| dataset.data().values().to_vec())
    };
    assert_eq!(read(&["*.csv"], "")?, [1.0, 3.0]);
    assert_eq!(read(&["d.*", "[ab].{txt,tsv}"], "")?, [2.0, 3.0]);
    assert_eq!(read(&["old/*"], "")?, [3.0]);
    assert_eq!(read(&["*.csv"], "b.txt")?, [2.0]);
    harness::assert_refused(read(&["[a"], ""), &["--include", "[a"]);
    Ok(())
}
