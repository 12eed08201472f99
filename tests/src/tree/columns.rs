//! Parent tables with chosen columns, without a header, or with other marks of a root.

use fastrand::Rng;
use warpline::io::{Input, TreeReader};

use super::readers::{SAMPLE, assert_refused, assert_refused_by, outline, read, read_with};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            columns_are_chosen_by_title_or_number,
            a_header_is_told_from_a_first_node,
            blanks_separate_a_header_with_other_columns,
            roots_have_many_marks,
            a_wrong_choice_is_refused_with_a_remedy,
            shuffled_rows_keep_their_parents_and_values;
    ]
}

/// A reader for the id, the parent, and perhaps the name and the value, with commas between them.
fn choosing(columns: &str) -> TreeReader {
    let mut columns = columns.split(',').map(|column| Some(column).filter(|column| !column.is_empty()));
    let mut next = || columns.next().flatten();
    TreeReader::new().id_column(next()).parent_column(next()).name_column(next()).value_column(next())
}

fn columns_are_chosen_by_title_or_number() -> Outcome {
    let staff = "sep=;\r\nStaff by manager ID\r\nEmployee ID;Full Name;Manager ID;2024\r\nE1;tête;-;\r\n\
                 E2;x;E1;1,5\r\nE3;a;E2;2\r\nE4;b;E1;-0,25\r\n;;;\r\n";
    for (columns, text) in [
        ("employee_id,Manager ID,FULL NAME,2024", staff),
        ("0,manager id,1,3", staff),
        ("0,2,Full Name,3", staff),
        (
            ",,label,weight",
            "id,parent,name,label,value,weight\n1,,n,tête,9,\n2,1,n,x,9,1.5\n3,2,n,a,9,2\n4,1,n,b,9,-.25",
        ),
        ("1,0,,2", "x,a,2\n,tête,\ntête,x,1.5\ntête,b,-0.25\n"),
        // As NCBI's nodes.dmp.
        (
            "0,1,2,4",
            "1\t|\t1\t|\ttête\t|\t\t|\t0\t|\n7\t|\t1\t|\tx\t|\tno, a; b\t|\t1.5\t|\n\
                     9\t|\t7\t|\ta\t|\t\t|\t2\t|\n8\t|\t1\t|\tb\t|\t\"\t|\t-0.25\t|\n",
        ),
        // As SWC.
        (
            "0,4,1,3",
            "# traced, with care; by A, B, C, D and E\n#n type x radius parent\n\n 1 tête 0.5 0 -1\n \
                     2 x  0.5\t1.5 1\n# a branch\n 3 a 0.5 2 2 \n 4 b 0.5 -0.25 1\n",
        ),
    ] {
        assert_eq!(outline(&read_with(choosing(columns), text)?.0), SAMPLE, "{columns}: {text}");
    }
    Ok(())
}

fn a_header_is_told_from_a_first_node() -> Outcome {
    for (text, expected, has_header) in [
        ("tax,above\n1,\n2,1\n", "1=0 2<0=0", true),
        ("#tax\tabove\n1\t\n2\t1\n", "1=0 2<0=0", true),
        ("child,parent\nr,\na,r\n", "r=0 a<0=0", true),
        ("id,parent\nparent,\n", "parent=0 id<0=0", false),
        ("sep=;\n1;\n2;1\n", "1=0 2<0=0", false),
        ("root,none\n1,root\n", "root=0 1<0=0", false),
        ("#1,\n#2,#1\n", "#1=0 #2<0=0", false),
    ] {
        let (tree, notes) = read_with(choosing("0,1"), text)?;
        assert_eq!(outline(&tree), expected, "{text}");
        assert_eq!(notes.contains(&"t:1: took this line for a header".into()), has_header, "{notes:?}");
    }
    let (_, notes) = read_with(choosing("0,1"), "Staff,\nin May,\n1,\n2,1\n")?;
    assert_eq!(notes, ["t:1: read as a node, but this looks like a title"]);
    // Among words, a header cannot be told from a node whose parent is missing.
    let words = "worker,boss\nAl,\nBo,Al\n";
    assert_refused_by(choosing("0,1"), &[(words, "1", "give its titles"), ("5,9\n1,\n", "1", "parent `9`")]);
    assert_eq!(outline(&read_with(choosing("worker,boss"), words)?.0), "Al=0 Bo<0=0");
    Ok(())
}

fn blanks_separate_a_header_with_other_columns() -> Outcome {
    for text in [
        "id kind parent value\n1 7 -1 2\n2 7 1 5\n",
        "# id kind parent value\n1 7 -1 2\n2 7 1 5\n",
        "Each id has a parent\nand this is the list\nid,parent,value\n1,,2\n2,1,5\n",
    ] {
        assert_eq!(outline(&read(text)), "1=2 2<0=5", "{text}");
    }
    assert_eq!(read("[a node and parent too]\n(b c d e f);").len(), 2);
    assert_refused_by(choosing("id,parent"), &[("id kind parent\n1 7\n", "2", "3 cells, not 2")]);
    assert_refused(&[("Staff ID\tParent\nAl Roe\t-\n", "1", "--id-column and --parent-column")]);
    Ok(())
}

fn roots_have_many_marks() -> Outcome {
    for (rows, expected) in [
        ("1,1\n2,1\n3,3", "1=0 2<0=0 3=0"),
        ("1,1.0\n2,1.0", "1=0 2<0=0"),
        ("1,0\n2,1\n3,0.0", "1=0 2<0=0 3=0"),
        ("1,0\n0,0", "0=0 1<0=0"),
        ("1,0\n0,-1", "0=0 1<0=0"),
    ] {
        assert_eq!(outline(&read(format!("id,parent\n{rows}"))), expected, "{rows}");
    }
    assert_refused(&[
        ("id,parent\n00,\n01,0\n", "3", "parent `0`"),
        ("id|parent\n--|--\n1|\n", "2", "remove this row"),
    ]);
    for (rows, note) in [("1,\n2,0\n3,1", "t:3: read as a root"), ("1,1\n2,2", "t:2: every node is a root")] {
        let (_, notes) = read_with(TreeReader::new(), format!("id,parent\n{rows}"))?;
        assert!(notes.len() == 1 && notes[0].starts_with(note), "{notes:?}");
    }
    Ok(())
}

fn a_wrong_choice_is_refused_with_a_remedy() -> Outcome {
    for (columns, text, cause) in [
        ("no,up", "id,parent\n1,\n", "the columns `no` and `up`"),
        (",,,pay", "id,parent\n1,\n", "--value-column one of `id`, `parent`, or a number from 0 to 1"),
        (",,,x", "id,parent,x,x\n1,,2,3\n", "--value-column 2 or --value-column 3"),
        ("0,2", "1,-1\n2,1\n", "--parent-column counts from 0"),
        ("0,1,,2", "1,-1\n2,1\n", "--value-column counts from 0"),
        ("0,1,who", "1,-1\n2,1\n", "--name-column a number"),
    ] {
        assert_refused_by(choosing(columns), &[(text, "1", cause)]);
    }
    crate::harness::assert_refused(read_with(choosing("1,1"), "1,1\n"), &["cannot be one column"]);
    Ok(())
}

fn shuffled_rows_keep_their_parents_and_values() -> Outcome {
    let mut random = Rng::with_seed(13);
    for _ in 0..80 {
        // Ids count from 1. A parent is a lower id, or 0 for none.
        let parents: Vec<_> = (0..random.usize(1..40)).map(|node| random.usize(..=node)).collect();
        let mut order: Vec<_> = (1..=parents.len()).collect();
        random.shuffle(&mut order);
        let (form, root) = (random.usize(..7), random.usize(..3));
        let row = |&id: &usize| {
            let parent = match parents[id - 1] {
                0 => [0, -1, id as i64][root],
                parent => parent as i64,
            };
            match [",", ";", "\t", " ", "|", "\t|\t"].get(form) {
                Some(mark) => format!("{id}.5{mark}{parent}{mark}{id}\n"),
                None => format!(r#"{{"0": {id}.5, "1": {parent}, "2": {id}}}"#),
            }
        };
        let text: String = order.iter().map(row).collect();
        let input = Input::stream("t", std::io::Cursor::new(text.clone()));
        let (tree, ids, _) = choosing("2,1,,0").read_with_ids::<f64>(input)?;
        let id = |node: u32| ids[node as usize].parse::<usize>().unwrap();
        assert_eq!(tree.len(), parents.len(), "{text}");
        for node in 0..tree.len() as u32 {
            assert_eq!(tree.parent(node).map_or(0, id), parents[id(node) - 1], "{text}");
            assert_eq!(tree.values()[node as usize], id(node) as f64 + 0.5, "{text}");
        }
    }
    Ok(())
}
