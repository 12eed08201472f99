//! Which leading lines are titles, which are rows, and what a header says about the rows.

use warpline::io::{Decimal, Missing, Separator, TableReader};

use super::{assert_refused, rows, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_line_that_could_be_a_row_is_never_a_title,
            titles_may_hold_numbers_and_dates,
            a_header_alone_is_an_empty_table,
            row_labels_are_no_values,
            an_empty_first_cell_alone_shows_no_labels,
            a_header_of_numbers_is_refused_until_a_flag_settles_it,
            one_named_column_with_commas_is_refused,
            sparse_formats_are_refused_by_name,
            rounded_integers_are_noted_once;
    ]
}

fn a_line_that_could_be_a_row_is_never_a_title() -> Outcome {
    for (text, place, remedy) in [
        ("when,level\n2031-04-05 10:00:00,1.5\n2031-04-05 10:01:00,2.5\n", "t:2:1", "--use-columns 1"),
        ("2031-04-05T10:00:00Z;a;1,5\n", "t:1:1", "--use-columns 2"),
        ("day time v\n2031-04-05 10:00 1.5\n2031-04-06 10:00 2\n", "t:2:1", "--use-columns 2"),
        ("name,city,age\nAl,Rome,4\nBo,Oslo,\n", "t:2:1", "--use-columns 2"),
        ("Al Smith 30\n", "t:1:1", "--use-columns 2"),
        ("New York,5\nParis,7\n", "t:1:1", "--use-columns 1"),
        ("Al,1,2\nBo,3,4\n", "t:1:1", "--use-columns 1-2"),
        ("the load took 5 ms\nit took 7 ms\n", "t:1:1", "--use-columns 3"),
        ("share\n5%\n7%\n", "t:2:1", "remove each `%`"),
        ("$5,$6\n$7,$8\n", "t:1:1", "remove each `$`"),
        ("[1, 2]\n[3, 4]\n", "t:1:1", "remove each bracket"),
        ("12kg\n13kg\n", "t:1:1", "--use-columns"),
        ("x=1 y=2\n", "t:1:1", "--use-columns"),
        ("{\"a\": 1, \"b\": 2}\n{\"a\": 3, \"b\": 4}\n", "t:1:1", "could be a row"),
        ("p,q\nyes,no\nno,no\n", "t:2:1", "--use-columns"),
        ("****** ****** 1.0\n2 3 4\n", "t:1:1", "--missing-as '******'"),
        ("x y\n****** ******\n2 3\n", "t:2:1", "--skip 2"),
        ("ERR 1.5 ERR\n2 3 4\n", "t:1:1", "--missing-as 'ERR'"),
        ("?,?,3\n4,5,6\n", "t:1:1", "--missing-as '?'"),
        ("a,b,c\nlow,low,3\n4,5,6\n", "t:2:1", "--missing-as 'low'"),
        ("a,b\n#DIV/0!,#DIV/0!\n1,2\n", "t:2:1", "--missing-as"),
        ("a,b\n5kg,6kg\n1,2\n", "t:2:1", "--skip 2"),
        ("25%,50%\n1,2\n", "t:1:1", "--skip 1"),
        ("1,2\n3,(4.25)\n", "t:2:3", "minus sign"),
        ("ncols 3\nnrows 1\n1 2 3\n", "t:1:1", "--skip 2"),
        ("A 1,5\nB 2,5\n", "t:1:1", "--decimal comma"),
        (",0.25,0.5\n0,1.5,2.5\n", "t:1:1", "--skip 1 --use-columns 1-"),
        ("3O\n5\n", "t:1:1", "--skip 1"),
    ] {
        assert_refused(&TableReader::new(), text, place, remedy);
    }
    let many = "2031-04-05 10:00:00,1.5\n".repeat(2000);
    assert_refused(&TableReader::new(), many, "t:1:1", "--use-columns 1");
    let error = TableReader::new().read_files::<f64>([stream("t", "Al,1,2\nBo,3,4\n")]).unwrap_err();
    assert!(!error.to_string().contains("--skip"), "{error}");
    Ok(())
}

fn titles_may_hold_numbers_and_dates() -> Outcome {
    for titles in [
        "Run 7 of the heat test",
        "Results of run 3",
        "2031-04-05",
        "Measured on April 5, 2031",
        "Sample rate,1000\nDate,2031-04-05\n\nt,x,y,z",
        "Sample rate,1000,Hz",
        "time,400nm,500nm,600nm",
        "age,0-14,15-64,65+",
        "a b c d\n- - - -",
        "*********",
    ] {
        for data in ["1,2,3,4\n", "1 2 3 4\n"] {
            assert_eq!(
                rows(&TableReader::new(), format!("{titles}\n{data}")),
                [[1.0, 2.0, 3.0, 4.0]],
                "{titles}"
            );
        }
    }
    Ok(())
}

fn a_header_alone_is_an_empty_table() -> Outcome {
    for text in
        ["left,right\n", "x1 x2", "Sensor 1,Sensor 2\n", "Run 7 of the test\n", "Run number 7\nx,y\nm,s\n"]
    {
        let dataset = TableReader::new().read_files::<f64>([stream("t", text)])?;
        assert_eq!(dataset.data().rows(), 0);
        assert_eq!(dataset.notes()[1].to_string(), "t: the file holds no numbers");
    }
    assert_eq!(TableReader::new().read_matrix::<f32>(stream("t", "left,right\n"))?.0.rows(), 0);
    Ok(())
}

fn row_labels_are_no_values() -> Outcome {
    for text in [
        ",p,q\n0,10,20\n1,40,50\n",
        ",0,1\n0,10,20\n1,40,50\n",
        ",2030,2031\n7,10,20\n8,40,50\n",
        ",0,1\n7,10,20\n3,40,50\n",
        ",,p,q\n0,0,10,20\n0,1,40,50\n",
        ",p,q\n(s),(m),(m)\n0,10,20\n1,40,50\n",
        ",3,9\nx,10,20\ny,40,50\n",
        "Title\n;p;q\n2031-04-05 10:00;10;20\nFlat #5, left;40;50\n",
        ",p,q\n\"a;b\",10,20\nthe last of all,40,50\n",
        "\tp\tq\nthe first of all\t10\t20\nb\t40\t50\n",
        "\"\",\"p\",\"q\"\r\n\"1\",10,20\r\n\"2\",40,50\r\n",
        "\"\",\"1\",\"5\"\n\"1\",10,20\n\"2\",40,50\n",
        "\"p\" \"q\"\n\"1\" 10 20\n\"2\" 40 50\n",
        "\"2030\"\t\"2031\"\n\"Mazda RX4\"\t10\t20\n\"b\"\t40\t50\n",
    ] {
        let dataset = TableReader::new().read_files::<f64>([stream("t", text)]).expect(text);
        assert_eq!(dataset.data().as_jagged().to_rows(), [[10.0, 20.0], [40.0, 50.0]], "{text}");
        assert!(dataset.notes()[1].to_string().contains("row labels"), "{text}");
    }
    assert_eq!(rows(&TableReader::new(), ",p,q\n2031-04-05,,\n2031-04-06,3,4\n"), [vec![], vec![3.0, 4.0]]);
    assert_eq!(rows(&TableReader::new(), ",a,a\n,min,max\nkey,,\n7,3,4\n").concat(), [3.0, 4.0]);
    let text = ",p,q\n0,10,20\n";
    assert_eq!(rows(&TableReader::new().skip(1), text), [[10.0, 20.0]]);
    assert_eq!(rows(&TableReader::new().use_columns(["0-"]), text), [[0.0, 10.0, 20.0]]);
    assert_eq!(rows(&TableReader::new().use_columns(["q"]), "\"p\" \"q\"\n\"1\" 10 20\n"), [[20.0]]);
    let wide = format!(",{}\n7{}\n", "name,".repeat(80_000), ",1".repeat(80_000));
    assert_eq!(rows(&TableReader::new(), wide), [[1.0; 80_000]]);
    Ok(())
}

fn an_empty_first_cell_alone_shows_no_labels() -> Outcome {
    for text in [
        ",Title,\n1,2,3\n",
        "t,x,y\n,m,m\n1,2,3\n",
        ",Left,Right\nt,x,y\n1,2,3\n",
        "\tx y z\n1 2 3\n",
        "p q\n1 2 3\n",
    ] {
        assert_eq!(rows(&TableReader::new(), text), [[1.0, 2.0, 3.0]], "{text}");
    }
    for text in ["\tx\ty\n1\t2\n", "; remark\n1;2\n", "Run 3\n1.0,2\n"] {
        assert_eq!(rows(&TableReader::new(), text), [[1.0, 2.0]], "{text}");
    }
    assert_eq!(rows(&TableReader::new(), "\"title\"\n\"1\",\"2\"\n"), [[1.0, 2.0]]);
    assert_eq!(
        rows(&TableReader::new().missing(Missing::Skip), ",1,2\n3,4,5\n"),
        [vec![1.0, 2.0], vec![3.0, 4.0, 5.0]]
    );
    assert_eq!(rows(&TableReader::new().skip(1), ",1,2\n3,4,5\n"), [[3.0, 4.0, 5.0]]);
    Ok(())
}

fn a_header_of_numbers_is_refused_until_a_flag_settles_it() -> Outcome {
    let quoted = "\"2030\",\"2031\"\n5,6\n";
    assert_refused(&TableReader::new(), quoted, "t:1:1", "--skip 1");
    assert_eq!(rows(&TableReader::new().skip(1), quoted), [[5.0, 6.0]]);
    assert_eq!(rows(&TableReader::new().header(true), quoted), [[5.0, 6.0]]);
    assert_eq!(rows(&TableReader::new().skip(0), quoted), [[2030.0, 2031.0], [5.0, 6.0]]);
    assert_eq!(rows(&TableReader::new(), "\"1,5\",\"2,5\"\n3,4\n"), [[1.5, 2.5], [3.0, 4.0]]);

    let (bare, chosen) = ("land,2030,2031\nPeru,5,6\n", || TableReader::new().use_columns(["1-"]));
    assert_refused(&chosen(), bare, "t:1:1", "--skip 1");
    assert_eq!(rows(&chosen().header(true), bare), [[5.0, 6.0]]);
    assert_eq!(rows(&chosen().skip(1).header(true), format!("Source,us\n{bare}")), [[5.0, 6.0]]);
    assert_refused(&TableReader::new().use_columns(["2"]), bare, "t:1:1", "--skip 1");
    assert_refused(&TableReader::new(), "\"2030\",\"2031\"\n\"5\",\"6\"\n", "t:1:1", "--skip 1");
    let scale = chosen().read_files::<f64>([stream("t", "sample,400,450,500\nA,1,5,2\n")])?;
    assert!(scale.notes()[0].to_string().contains("if it is the header, give --skip 1"));
    assert_eq!(rows(&TableReader::new().use_columns(["2031"]), bare), [[6.0]]);
    assert_refused(&TableReader::new().use_columns(["1"]), "Run 7 of the test\n1 2\n", "t:1:1", "--skip 1");
    Ok(())
}

fn one_named_column_with_commas_is_refused() -> Outcome {
    let text = "Price (EUR)\n3\n1,5\nNA\n2,25\n";
    let reader = || TableReader::new().missing(Missing::Skip);
    assert_refused(&reader(), text, "t:3:1", "--decimal comma");
    assert_eq!(rows(&reader().decimal(Decimal::Comma), text).concat(), [3.0, 1.5, 2.25]);
    assert_eq!(rows(&reader().separator(Separator::Comma), text).concat(), [3.0, 1.0, 5.0, 2.0, 25.0]);
    assert_refused(&reader().missing_as(["-"]), "\"Mass, kg\"\n-\n1,5\n", "t:3:1", "--decimal comma");
    let split = reader().read_files::<f64>([stream("t", "Title\n\n1,5\n")])?;
    assert_eq!(split.data().values(), [1.0, 5.0]);
    assert_eq!(split.notes()[1].to_string(), "t:3: read `1,5` as two numbers; --decimal comma reads one");
    assert_eq!(rows(&reader(), "Title\n1.5,5\n"), [[1.5, 5.0]]);
    Ok(())
}

fn sparse_formats_are_refused_by_name() -> Outcome {
    let market = "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n";
    assert_refused(&TableReader::new(), market, "t:1:1", "Matrix Market");
    assert_eq!(rows(&TableReader::new().skip(2).use_columns(["2"]), market), [[5.0]]);
    assert_refused(&TableReader::new(), "+1 1:0.5 3:2\n-1 2:4 3:1\n", "t:1:1", "libsvm");
    assert_refused(&TableReader::new(), "1 7:1\n0 2:1\n", "t:1:3", "libsvm");
    assert_refused(&TableReader::new(), "1 10:30\n2 10:45\n", "t:1:3", "--use-columns 0");
    Ok(())
}

fn rounded_integers_are_noted_once() -> Outcome {
    let notes = |reader: TableReader, text: &str| {
        Vec::from_iter(
            reader.read_files::<f64>([stream("t", text)]).unwrap().notes().iter().map(ToString::to_string),
        )
    };
    let exact = "9007199254740992 -18014398509481984 1e300 9007199254740993.5 100000000000000000000\n";
    assert_eq!(notes(TableReader::new(), exact), [""; 0]);
    let rounded = exact.to_owned() + &"1 -9007199254740993\n".repeat(50_000);
    for reader in
        [TableReader::new(), TableReader::new().use_columns(["1"]), TableReader::new().missing_as(["7"])]
    {
        assert_eq!(
            notes(reader, &rounded),
            ["t:2: rounded integers past 2^53 to f64, such as `-9007199254740993`"]
        );
    }
    Ok(())
}
