//! NEXUS.

#![no_main]

use warpline::Tree;
use warpline::io::TreeFormat;
use warpline_fuzz::tree::{newick, quoted, round_trip};

libfuzzer_sys::fuzz_target!(|data: &[u8]| round_trip(data, TreeFormat::Nexus, write));

/// Writes the leaves' names into a translate table.
fn write(tree: &Tree<f64>) -> String {
    if tree.is_empty() {
        return String::new();
    }
    let is_leaf = |node: &u32| tree.children(*node).is_empty();
    let leaves = (0..tree.len() as u32).filter(is_leaf);
    let table: Vec<_> = leaves.map(|node| format!("{node} {}", quoted(tree, node))).collect();
    let label = |node| if is_leaf(&node) { node.to_string() } else { quoted(tree, node) };
    format!(
        "#NEXUS\nbegin trees;\ntranslate {};\n{}end;\n",
        table.join(",\n"),
        newick(tree, "tree t = ", label)
    )
}
