//! Parent tables.

#![no_main]

use warpline::Tree;
use warpline::io::TreeFormat;
use warpline_fuzz::tree::round_trip;

libfuzzer_sys::fuzz_target!(|data: &[u8]| round_trip(data, TreeFormat::ParentTable, write));

fn write(tree: &Tree<f64>) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["id", "parent", "name", "value"]).unwrap();
    for node in 0..tree.len() as u32 {
        let parent = tree.parent(node).map(|parent| parent.to_string()).unwrap_or_default();
        let value = format!("{:e}", tree.values()[node as usize]);
        table.write_record([&node.to_string(), &parent, tree.name(node), &value]).unwrap();
    }
    String::from_utf8(table.into_inner().unwrap()).unwrap()
}
