//! Tables of pairs and of values, and reports of progress.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use warpline::Tree;
use warpline::io::{Input, TreeReader};

use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            pairs_read_as_people_save_them,
            values_read_as_people_save_them,
            bad_rows_are_refused_with_their_line,
            every_format_reports_its_progress;
    ]
}

fn file(content: impl AsRef<[u8]>) -> Input {
    Input::stream("f.csv", Cursor::new(content.as_ref().to_vec()))
}

/// In preorder: r, x, a, `b é`, `c,d`, twin, twin.
fn tree() -> warpline::Result<Tree<f64>> {
    Ok(TreeReader::new().read(file("((a,'b é')x,'c,d',twin,twin)r;"))?.0)
}

fn pairs_read_as_people_save_them() -> Outcome {
    let utf16 = "\u{feff}a\tb é\r\nx\tc,d\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "a,b é\nx,\"c,d\"",
        "\u{feff}First;Second\r\na;b é\r\n;\r\nx;c,d\r\n",
        "# a,x\nfirst,second\na,b é\nx,\"c,d\"\n",
        "sep=;\na;b é\nx;c,d\n",
        "a   \"b é\"\nx c,d\n",
        "# tips\n\na | 'b é'\nx | c,d\n",
        "Some pairs\ntaxon_1,taxon_2,\n\"a\",\"b é\",\nx,\"c,d\",\n",
        ",one,other\n0,a,b é\n1,x,\"c,d\"\n",
        "distance\tsecond\tfirst\n3\tb é\ta\n\tc,d\tx\n",
    ];
    for text in texts.map(Vec::from).into_iter().chain([utf16]) {
        let (pairs, _) = TreeReader::new().read_pairs(&tree()?, file(&text))?;
        assert_eq!(pairs, [[2, 1], [3, 4]], "{}", String::from_utf8_lossy(&text));
    }
    assert!(TreeReader::new().read_pairs(&tree()?, file("first,second\n"))?.0[0].is_empty());
    Ok(())
}

fn values_read_as_people_save_them() -> Outcome {
    for text in [
        "a,1.5\nr,2\n",
        "Art;Masse (kg)\r\na;1,5\r\nr;2\r\nx;NA\r\n",
        "# version,2\nid,name,value\n1,a,1.5\n#2,x,7\n3,r,2\n",
        "value name\n1.5 a\n2 r\n",
        ",0\na,1.5\nr,2\nx,\n",
        "\"\",\"tip\",\"mass\"\n\"1\",\"a\",1.5\n\"2\",\"r\",2\n",
    ] {
        let (values, _) = TreeReader::new().read_values(&tree()?, file(text))?;
        assert_eq!(values, [2.0, 0.0, 1.5, 0.0, 0.0, 0.0, 0.0], "{text}");
    }
    Ok(())
}

fn bad_rows_are_refused_with_their_line() -> Outcome {
    for (text, words) in [
        ("a,x\n\na,zebra\n", ["f.csv:3", "`zebra`"]),
        ("yak,zebra\na,x\n", ["f.csv:1", "if this line is a header"]),
        ("seq3,seq5\nseq1,seq2\na,x\n", ["f.csv:1", "`seq3`"]),
        ("t1,t2\na,x\n", ["f.csv:1", "`t1`"]),
        ("a,twin\n", ["f.csv:1", "several nodes"]),
        ("a,B_é\n", ["f.csv:1", "as the tree does, `b é`"]),
        ("a,x\na\n", ["f.csv:2", "expected two names"]),
        ("a,x\na,x,r\n", ["f.csv:2", "quotes"]),
        ("a,x\na,\n", ["f.csv:2", "empty cell"]),
        ("a,x\na,\"x\na,r\n", ["f.csv:2", "never closed"]),
    ] {
        assert_refused(TreeReader::new().read_pairs(&tree()?, file(text)), &words);
    }
    for (text, words) in [
        ("zebra,1\na,2\n", ["f.csv:1", "`zebra`"]),
        ("a,1\nx,2\na,3\n", ["f.csv:3", "line 1"]),
        ("zebra,heavy\nyak,light\n", ["f.csv:1", "`zebra`"]),
        ("A,heavy\nx,1\n", ["f.csv:1", "as the tree does"]),
        ("a,heavy\n", ["f.csv:1", "heavy"]),
    ] {
        assert_refused(TreeReader::new().read_values(&tree()?, file(text)), &words);
    }
    Ok(())
}

fn every_format_reports_its_progress() -> Outcome {
    let name = "n".repeat(1 << 20);
    for text in [
        format!("({name},b)r;"),
        format!(r#"[{{"name": "{name}"}}, {{"name": "b"}}]"#),
        format!("id,parent\n{name},\nb,\n"),
    ] {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let (kept, len) = (reports.clone(), text.len() as u64);
        let reader = TreeReader::new().progress(move |done, total| kept.lock().unwrap().push((done, total)));
        reader.read::<f32>(file(text))?;
        let reports = reports.lock().unwrap();
        assert!(
            reports.len() >= 3 && reports.is_sorted() && reports.ends_with(&[(len, Some(len))]),
            "{reports:?}"
        );
    }
    Ok(())
}
