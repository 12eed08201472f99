//! Newick.

#![no_main]

use warpline::Tree;
use warpline::io::TreeFormat;
use warpline_fuzz::tree::{nested, round_trip};

libfuzzer_sys::fuzz_target!(|data: &[u8]| round_trip(data, TreeFormat::Newick, write));

fn write(tree: &Tree<f64>) -> String {
    let if_inner = |node, bracket| if tree.children(node).is_empty() { "" } else { bracket };
    let close = |node| {
        let (name, value) = (tree.name(node).replace('\'', "''"), tree.values()[node as usize]);
        let end = if tree.parent(node).is_none() { ";\n" } else { "" };
        format!("{}'{name}':{value:?}{end}", if_inner(node, ")"))
    };
    nested(tree, |node| if_inner(node, "(").into(), close)
}
