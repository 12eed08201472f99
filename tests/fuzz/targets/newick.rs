//! Newick.

#![no_main]

use warpline::Tree;
use warpline::io::TreeFormat;
use warpline_fuzz::tree::{newick, quoted, round_trip};

libfuzzer_sys::fuzz_target!(|data: &[u8]| round_trip(data, TreeFormat::Newick, write));

fn write(tree: &Tree<f64>) -> String {
    newick(tree, "", |node| quoted(tree, node))
}
