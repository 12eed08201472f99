//! The checks that hold for every tree format.

use std::fmt::Write;

use warpline::Tree;
use warpline::io::{TreeFormat, TreeReader};

use crate::{bits, check_message, checked, decimal, on_one_thread, separator, stream};

/// Choices of the id, parent, name and value columns.
const COLUMNS: [[Option<&str>; 4]; 4] = [
    [None; 4],
    [Some("0"), Some("1"), None, None],
    [Some("2"), Some("0"), Some("name"), Some("1")],
    [Some("key"), Some("up"), Some("key"), Some("weight")],
];

/// Reads all but the first byte, which picks the options. A forest must survive being written by `write`.
pub fn round_trip(data: &[u8], format: TreeFormat, write: fn(&Tree<f64>) -> String) {
    let Some((&choice, text)) = data.split_first() else { return };
    let [id, parent, name, value] = COLUMNS[usize::from(choice >> 6)];
    let reader = TreeReader::new()
        .id_column(id)
        .parent_column(parent)
        .name_column(name)
        .value_column(value)
        .separator(separator(choice))
        .decimal(decimal(choice >> 3))
        .format((choice & 0x20 != 0).then_some(format));
    on_one_thread(|| {
        let Ok((tree, notes)) = checked(reader.read::<f64>(stream(text))) else { return };
        notes.iter().for_each(|note| check_message(&note.to_string()));
        assert!(tree.len() <= text.len());
        if let Ok((same, ids, _)) = checked(reader.read_with_ids::<f64>(stream(text))) {
            assert_eq!((same.parents(), ids.len()), (tree.parents(), tree.len()));
        }

        let written = write(&tree);
        let reader = TreeReader::new().format(format);
        let (again, _) = reader.read::<f64>(stream(&written)).unwrap_or_else(|e| panic!("{e}: {written:?}"));
        assert_eq!(again.parents(), tree.parents(), "{written:?}");
        assert_eq!(bits(again.values()), bits(tree.values()), "{written:?}");
        for node in 0..tree.len() as u32 {
            // A table's cells lose their padding.
            assert_eq!(again.name(node).trim(), tree.name(node).trim(), "{written:?}");
        }
    });
}

/// Writes a forest with `open` before each node's children, commas between them, and `close` after them.
pub fn nested(tree: &Tree<f64>, open: impl Fn(u32) -> String, close: impl Fn(u32) -> String) -> String {
    let (mut text, mut path) = (String::new(), Vec::new());
    for node in 0..tree.len() as u32 {
        let comma = if tree.parent(node).is_some_and(|parent| parent + 1 != node) { "," } else { "" };
        write!(text, "{comma}{}", open(node)).unwrap();
        path.push(node);
        while let Some(done) = path.pop_if(|last| tree.subtree(*last).end == node + 1) {
            text += &close(done);
        }
    }
    text
}

/// Writes Newick, with `start` before each tree and `label` for each node's name.
pub fn newick(tree: &Tree<f64>, start: &str, label: impl Fn(u32) -> String) -> String {
    let if_inner = |node, bracket| if tree.children(node).is_empty() { "" } else { bracket };
    let if_root = |node, text| if tree.parent(node).is_none() { text } else { "" };
    let close = |node| {
        let value = tree.values()[node as usize];
        format!("{}{}:{value:?}{}", if_inner(node, ")"), label(node), if_root(node, ";\n"))
    };
    nested(tree, |node| format!("{}{}", if_root(node, start), if_inner(node, "(")), close)
}

/// A node's name in Newick's quotes.
pub fn quoted(tree: &Tree<f64>, node: u32) -> String {
    format!("'{}'", tree.name(node).replace('\'', "''"))
}
