//! Newick, JSON and parent tables, as people and programs write them.

use std::fmt::Write;

use fastrand::Rng;
use warpline::io::{Decimal, Input, Separator, TreeFormat, TreeReader};
use warpline::{NO_NODE, Result, Tree};

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            nothing_is_dropped_or_guessed_silently,
            every_format_in_every_encoding_and_line_ending_gives_the_same_tree,
            text_that_belies_its_byte_order_mark_is_refused,
            an_empty_file_is_an_empty_forest,
            newick_in_all_its_forms,
            what_newick_joins_or_passes_over_gets_a_note,
            bad_newick_is_refused_with_the_place_and_the_cause,
            json_in_all_its_forms,
            bad_json_is_refused_with_the_place_and_the_cause,
            tables_as_spreadsheets_and_programs_save_them,
            options_settle_what_a_table_leaves_open,
            bad_tables_are_refused_with_the_line_and_the_cause,
            values_are_rounded_once,
            damaged_files_give_a_tree_or_one_line_that_names_the_file;
        slow:
            a_million_deep_and_a_million_wide;
    ]
}

pub(super) fn read_with(reader: TreeReader, content: impl AsRef<[u8]>) -> Result<(Tree<f64>, Vec<String>)> {
    let (tree, notes) = reader.read(Input::stream("t", std::io::Cursor::new(content.as_ref().to_vec())))?;
    Ok((tree, notes.iter().map(ToString::to_string).collect()))
}

pub(super) fn read(content: impl AsRef<[u8]>) -> Tree<f64> {
    read_with(TreeReader::new(), content).unwrap().0
}

/// Each node as `name<parent=value`.
pub(super) fn outline(tree: &Tree<f64>) -> String {
    let describe = |node: u32| {
        let parent = tree.parent(node).map(|parent| format!("<{parent}")).unwrap_or_default();
        format!("{}{parent}={}", tree.name(node), tree.values()[node as usize])
    };
    (0..tree.len() as u32).map(describe).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub(super) fn assert_refused(cases: &[(&str, &str, &str)]) {
    assert_refused_by(TreeReader::new(), cases);
}

/// Each case is a file, the place of its fault, and a part of the message.
#[track_caller]
pub(super) fn assert_refused_by(reader: TreeReader, cases: &[(&str, &str, &str)]) {
    for (content, place, cause) in cases {
        let error = read_with(reader.clone(), content).expect_err(content).to_string();
        assert!(
            error.starts_with(&format!("t:{place}: ")) && error.contains(cause),
            "{content:?} gave: {error}"
        );
        assert_eq!(error.lines().count(), 1, "{error}");
    }
}

pub(super) const SAMPLE: &str = "tête=0 x<0=1.5 a<1=2 b<0=-0.25";
const NEWICK: &str = "((a:2)x:1.5,\nb:-2.5e-1)tête;\n";
const JSON: &str = r#"{"name": "tête", "children": [
    {"children": [{"name": "a", "size": 2}], "value": 1.5, "name": "x"},
    {"name": "b", "value": -25e-2, "children": []}]}"#;
const TABLE: &str = "id,parent,value\na,x,2\ntête,,\nx,tête,1.5\nb,tête,-0.25\n";
const NEXUS: &str =
    "#NEXUS\nbegin trees;\ntranslate 1 a,\n2 'b';\ntree t = ((1:2)x:1.5,2:-0.25)tête;\nend;\n";
const RECORDS: &str = r#"[{"id": "a", "parent": "x", "size": 2}, {"id": "tête"},
    {"id": "x", "parent": "tête", "value": 1.5}, {"id": "b", "parent": "tête", "value": -0.25}]"#;
const FORMATS: [&str; 5] = [NEWICK, NEXUS, JSON, RECORDS, TABLE];

fn every_format_in_every_encoding_and_line_ending_gives_the_same_tree() -> Outcome {
    for (text, ending) in FORMATS.into_iter().flat_map(|text| ["\n", "\r\n", "\r"].map(|e| (text, e))) {
        let text = text.replace('\n', ending);
        let marked = format!("\u{feff}{text}");
        let encodings: [Vec<u8>; 6] = [
            format!("{text}\x1a").into(),
            text.clone().into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.chars().map(|c| c as u8).collect(),
        ];
        for bytes in encodings {
            assert_eq!(outline(&read(&bytes)), SAMPLE, "{bytes:?}");
        }
    }
    Ok(())
}

fn text_that_belies_its_byte_order_mark_is_refused() -> Outcome {
    for (bytes, encoding) in
        [(&b"\xef\xbb\xbf(\xc3\xb6\xe9);"[..], "UTF-8"), (b"\xff\xfe(\0\xf6\0\0\xd8)\0;\0", "UTF-16LE")]
    {
        crate::harness::assert_refused(
            read_with(TreeReader::new(), bytes),
            &["t:1:3: ", "damaged", encoding],
        );
    }
    Ok(())
}

fn an_empty_file_is_an_empty_forest() -> Outcome {
    for content in ["", " \n", "[]", "id,parent\n", "[only a comment]"] {
        assert!(read(content).is_empty(), "{content:?}");
    }
    Ok(())
}

fn newick_in_all_its_forms() -> Outcome {
    for (text, expected) in [
        ("(,(,));", "=0 <0=0 <0=0 <2=0 <2=0"),
        ("alone:2;", "alone=2"),
        ("(a)b;\n(c:1)d:2;", "b=0 a<0=0 d=2 c<2=1"),
        ("[&U]('o''k' [x[y]] :[z] 1, \"[,]\")a_b;", "a_b=0 o'k<0=1 [,]<0=0"),
        ("( Homo sapiens : 1 ,\n\tPan:)95:0;", "95=0 Homo sapiens<0=1 Pan<0=0"),
        ("(1:1,2:2,'3');", "=0 1<0=1 2<0=2 3<0=0"),
        ("(x,id,parent,y);", "=0 x<0=0 id<0=0 parent<0=0 y<0=0"),
        (r"('ka\'u':1,'o\'o\'':2,'it''s');", "=0 ka'u<0=1 o'o'<0=2 it's<0=0"),
        (r#"("5\" nail":1);"#, "=0 5\" nail<0=1"),
        (r"('a\',b':1,'c\',d':2);", "=0 a',b<0=1 c',d<0=2"),
        (r"('C:\':1,'D:\':2);", r"=0 C:\<0=1 D:\<0=2"),
        ("(al\r\nd\r\ner:1.\r\n25,Homo \nsapiens\n:2\n)ro\not\n;", "root=0 alder<0=1.25 Homo sapiens<0=2"),
        ("((a:1:,b:2::)x:3:90:0.6,c::7,d:4[x]:[y]1);", "=0 x<0=3 a<1=1 b<1=2 c<0=0 d<0=4"),
    ] {
        assert_eq!(outline(&read(text)), expected, "{text}");
    }
    Ok(())
}

fn what_newick_joins_or_passes_over_gets_a_note() -> Outcome {
    for (text, note) in [
        ("(a,\nbir\nch);", "t:2: joined a name"),
        ("(a:1,\nb:2:90);", "t:2: ignored the `:` fields"),
        ("((a)#H1,\n(#H1,b));", "t:1: this marks a node of a network"),
    ] {
        let (_, notes) = read_with(TreeReader::new(), text)?;
        assert!(notes.len() == 1 && notes[0].starts_with(note), "{notes:?}");
    }
    assert_eq!(read_with(TreeReader::new(), "(\na#H1:1\n,\nb\n)\nr\n;\n")?.1, [""; 0]);
    Ok(())
}

fn bad_newick_is_refused_with_the_place_and_the_cause() -> Outcome {
    assert_refused(&[
        ("(a,\n (b,c;", "2:6", "the `(` at 2:2 is never closed"),
        ("(a,(b", "1:6", "unbalanced"),
        ("(é,b));", "1:6", "closes nothing"),
        ("(a,b)", "1:6", "expected the `;`"),
        ("(a,b),c;", "1:6", "expected the `;`"),
        ("(a\r\n b);", "2:2", "found `b`"),
        ("(a:1\nb:2);", "1:4", "expected a `,`"),
        ("(a:1\n2:3);", "1:4", "expected a `,`"),
        ("(a:1:high);", "1:6", "found `high`"),
        ("(chr:one:1);", "1:6", "holds a `:` in quotes"),
        ("(a:x1);", "1:4", "found `x1`, expected a branch length"),
        ("(a:1,5,b:2,5);", "1:4", "decimal point"),
        ("(a,'b);", "1:4", "quote"),
        ("(a[b);", "1:3", "comment"),
    ]);
    let nexus = read_with(TreeReader::new().format(TreeFormat::Newick), "#nexus\nbegin trees;");
    assert!(nexus.unwrap_err().to_string().contains("NEXUS"));
    Ok(())
}

fn json_in_all_its_forms() -> Outcome {
    for (text, expected) in [
        (r#"[{"name": "a"}, {}]"#, "a=0 =0"),
        ("{\"name\": \"a\"}\n{\"name\": \"b\"}\n", "a=0 b=0"),
        (r#"{"name": "\u00e9\"\ud83c\udf33", "children": null, "value": null}"#, "é\"🌳=0"),
        (r#"{"Name": 7, "Value": "2.5"}"#, "7=2.5"),
        (r#"{"size": 1, "value": 2, "children": [{"value": -Infinity, "size": 4}]}"#, "=2 <0=-inf"),
        (r#"{"size": "XL", "children": [{"size": [2, 3], "value": 1}], "value": 2}"#, "=2 <0=1"),
        (r#"{"data": {"name": "no", "children": [{}]}, "ok": true, "name": "yes"}"#, "yes=0"),
    ] {
        assert_eq!(outline(&read(text)), expected, "{text}");
    }
    let (_, notes) = read_with(TreeReader::new(), r#"{"name": "a", "kids": [{}]}"#)?;
    assert_eq!(notes, ["t: ignored `kids`"]);
    Ok(())
}

fn bad_json_is_refused_with_the_place_and_the_cause() -> Outcome {
    assert_refused(&[
        ("{\"children\": [\n{}", "2:3", "the file ends"),
        (r#"{"children": [{}}"#, "1:17", "expected `,` or `]`"),
        (r#"{"children": [{},]}"#, "1:18", "starts a node"),
        (r#"{"children": {}}"#, "1:14", "array of children"),
        (r#"{"name": "a",}"#, "1:14", "a key"),
        (r#"{"name": "a", "name": "b"}"#, "1:15", "`name` is repeated"),
        (r#"{"value": "heavy"}"#, "1:11", "found `heavy`, expected a number"),
        (r#"{"size": "XL", "children": [{"value": 1}]}"#, "1:10", "found `XL`, expected a number"),
        (r#"{"value": [1]}"#, "1:11", "found `[1]`, expected a number"),
        (r#"{"name": "\ud83c"}"#, "1:17", "invalid JSON"),
        (r#"{"name": "\x"}"#, "1:12", "invalid escape"),
        (r#"{"tree": {"name": "a"}}"#, "1:23", "only the keys `tree`"),
        ("{}}", "1:3", "starts a node"),
    ]);
    Ok(())
}

fn tables_as_spreadsheets_and_programs_save_them() -> Outcome {
    for text in [
        "Parts by id and parent\n\nID;Parent;Value;;\na;x;2;;\ntête;;;;\n;;;;\nx;tête;1,5;;\nb;tête;-0,25;;\n",
        "value\tname\tParent ID\tid\n2\ta\t3\t1\nNA\ttête\t-1\t2\n1.5\tx\t2\t3\n-.25\tb\t2\t4",
        ",id,parent,name,value\n0,1,3.0,a,2\n1,2,,tête,\n2,3,2.0,x,1.5\n3,4,2.0,b,-0.25\n",
        "\"id\", \"parent\", \"value\"\n# leaves, then the rest\na, x, 2\ntête,NULL\nx,tête,\"1,5\"\nb,tête,\"-0,25\"\n",
        "```csv\nid,parent,value\na,x,2\ntête,,\nx,tête,1.5\nb,tête,-0.25\n```\n",
        "id    parent  value\na     x       2\ntête  -1      0\nx     tête    1.5\nb     tête    -0.25\n",
    ] {
        assert_eq!(outline(&read(text)), SAMPLE, "{text}");
    }
    assert_eq!(read(TABLE).input_indices(), [1, 2, 0, 3]);
    assert_eq!(
        read("id,parent,name\n#1,,\"two\nlines, \"\"quoted\"\"\"\n").name(0),
        "two\nlines, \"quoted\""
    );

    let (_, notes) = read_with(TreeReader::new(), "Report\nid,parent,weight\na,,1\n")?;
    assert_eq!(notes, ["t:2: skipped the lines above this header", "t: ignored `weight`"]);
    Ok(())
}

fn options_settle_what_a_table_leaves_open() -> Outcome {
    let value = |reader, text| read_with(reader, text).unwrap().0.values()[0];
    assert_eq!(value(TreeReader::new().decimal(Decimal::Comma), "id;parent;value\na;;1,234"), 1.234);
    assert_eq!(value(TreeReader::new().decimal(Decimal::Point), "id;parent;value\na;;1,234"), 1234.0);
    assert_eq!(value(TreeReader::new().separator(Separator::Blank), "id parent kind value\na -1 x 3"), 3.0);
    Ok(())
}

fn bad_tables_are_refused_with_the_line_and_the_cause() -> Outcome {
    assert_refused(&[
        ("id,parent\nr,\nx,a\na,b\nb,a\n", "4", "cycle that reaches no root: `a` -> `b` -> `a`"),
        ("id,parent\r\n\r\nr,\r\n\r\na,q\r\n", "5", "`a` has the unknown parent `q`"),
        ("id,parent\rr,\ra,r\ra,r\r", "4", "the id `a` is repeated: line 3"),
        ("id,parent\n,r\n", "2", "empty id"),
        ("id,parent,value\nr,,1,5\n", "2", "3 cells, not 4"),
        ("id,parent\nr,\nthe end\n", "3", "2 cells, not 1"),
        ("id,parent,name\nr,,\"open\na,r,x\nb,r,\"y\"\n", "2", "never closed"),
        ("id,parent,value\nr,,heavy\n", "2", "`heavy`, expected a number"),
        ("id;parent;value\nr;;1\na;r;1,234\n", "3", "--decimal"),
        ("id;parent;value\nr;;1,5\na;r;1.234\n", "3", "--decimal"),
        ("id,parent,ID\n", "1", "`ID` is repeated"),
        ("\nchild,mother\na,b\n", "2", "the columns `id` and `parent`"),
    ]);
    Ok(())
}

fn values_are_rounded_once() -> Outcome {
    // Halfway between two f32 when rounded to f64 first.
    let number = "1.00000005960464477539062500001";
    for text in
        [format!("a:{number};"), format!("{{\"value\":{number}}}"), format!("id,parent,value\na,,{number}")]
    {
        let (tree, _) = TreeReader::new().read::<f32>(Input::stream("t", std::io::Cursor::new(text)))?;
        assert_eq!(tree.values(), [1.0 + f32::EPSILON]);
    }
    Ok(())
}

fn a_million_deep_and_a_million_wide() -> Outcome {
    const LEN: usize = 1_000_000;
    let table = |parent: fn(usize) -> usize| {
        (1..LEN).fold("id,parent\n0,\n".to_owned(), |mut text, node| {
            writeln!(text, "{node},{}", parent(node)).unwrap();
            text
        })
    };
    let chain: Vec<_> = std::iter::once(NO_NODE).chain(0..LEN as u32 - 1).collect();
    assert!(read("(".repeat(LEN - 1) + &")".repeat(LEN - 1) + ";").parents() == chain);
    assert!(read("{\"children\":[".repeat(LEN) + &"]}".repeat(LEN)).parents() == chain);
    assert!(read(table(|node| node - 1)).parents() == chain);

    let star: Vec<_> = std::iter::once(NO_NODE).chain(std::iter::repeat_n(0, LEN - 1)).collect();
    assert!(read(format!("({});", ",".repeat(LEN - 2))).parents() == star);
    assert!(read(format!("{{\"children\":[{}{{}}]}}", "{},".repeat(LEN - 2))).parents() == star);
    assert!(read(table(|_| 0)).parents() == star);
    Ok(())
}

fn damaged_files_give_a_tree_or_one_line_that_names_the_file() -> Outcome {
    let mut random = Rng::with_seed(5);
    for sample in FORMATS.repeat(1000) {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.choice(b"()[]{},:;'\"\\\r\n \xc3\xff0e".iter()).filter(|_| random.bool()) {
                Some(&byte) => bytes.insert(at, byte),
                None => drop(bytes.remove(at)),
            }
        }
        match read_with(TreeReader::new(), &bytes) {
            Ok((tree, _)) => assert!(tree.len() <= 8, "{bytes:?}"),
            Err(error) => {
                assert!(error.to_string().starts_with("t:") && !error.to_string().contains('\n'), "{error}")
            }
        }
    }
    Ok(())
}

fn nothing_is_dropped_or_guessed_silently() -> Outcome {
    assert_refused(&[
        ("name,id,parent\nbike,1,\n# of spokes,2,1\n", "3", "comment or a node"),
        ("id,parent,value\n1,,1\n2,1,\"12", "3", "never closed"),
        ("(a:1e999);", "1:4", "f64 can hold"),
        (r#"{"value": 1e999}"#, "1:11", "f64 can hold"),
        ("(a:1,5E-05);", "1:4", "--decimal point"),
    ]);
    assert_eq!(outline(&read("name,id,parent\n\"# of spokes\",2,\n")), "# of spokes=0");
    assert_eq!(
        outline(&read_with(TreeReader::new().decimal(Decimal::Point), "(3:1,4);")?.0),
        "=0 3<0=1 4<0=0"
    );
    assert_eq!(read(r#"{"size": 3, "value": null}"#), read(r#"{"value": null, "size": 3}"#));
    let (_, notes) = read_with(TreeReader::new(), "id,parent,value\n1,,2\n2,1,3\nTotal,1,5\n")?;
    assert_eq!(notes, ["t:4: read as a node, but this looks like a row of totals"]);
    let newick = Input::stream("t.nwk", "[from name,id,parent,value]\n(a);".as_bytes());
    assert_eq!(outline(&TreeReader::new().read(newick)?.0), "=0 a<0=0");
    Ok(())
}
