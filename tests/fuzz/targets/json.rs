//! JSON trees, nested and as flat records.

#![no_main]

use serde_json::Value;
use warpline::Tree;
use warpline::io::{TreeFormat, TreeReader};
use warpline_fuzz::stream;
use warpline_fuzz::tree::{nested, round_trip};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    round_trip(data, TreeFormat::Json, write);
    round_trip(data, TreeFormat::Json, write_records);
    let text = data.get(1..).unwrap_or_default();
    if let Ok(root) = serde_json::from_slice(text)
        && !may_be_records(&root)
        && let Ok((tree, _)) = TreeReader::new().format(TreeFormat::Json).read(stream(text))
    {
        let mut next = 0;
        agree(&root, &tree, &mut next);
        assert_eq!(next as usize, tree.len());
    }
});

fn write(tree: &Tree<f64>) -> String {
    let open = |node| {
        let (name, value) = (Value::from(tree.name(node)), tree.values()[node as usize]);
        format!(r#"{{"name": {name}, "value": {value:?}, "children": ["#)
    };
    nested(tree, open, |_| "]}".into())
}

fn write_records(tree: &Tree<f64>) -> String {
    let record = |node: u32| {
        let (name, value) = (Value::from(tree.name(node)), tree.values()[node as usize]);
        let parent = Value::from(tree.parent(node));
        format!(r#"{{"id": {node}, "parent": {parent}, "name": {name}, "value": {value:?}}}"#)
    };
    (0..tree.len() as u32).map(record).collect()
}

/// Whether an outermost object has a key for its parent, so that the nesting may not be the tree's.
fn may_be_records(json: &Value) -> bool {
    let is_parent =
        |key: &String| key.to_lowercase().replace(|c| !char::is_alphabetic(c), "").contains("parent");
    match json {
        Value::Array(nodes) => nodes.iter().any(may_be_records),
        _ => json.as_object().is_some_and(|members| members.keys().any(is_parent)),
    }
}

/// Compares the nodes from `next` on with what `serde_json` read.
fn agree(json: &Value, tree: &Tree<f64>, next: &mut u32) {
    match json {
        Value::Array(nodes) => nodes.iter().for_each(|node| agree(node, tree, next)),
        Value::Object(members) => {
            let get = |name| members.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|m| m.1);
            let node = *next;
            *next += 1;
            if let Some(name) = get("name").and_then(Value::as_str) {
                assert_eq!(tree.name(node), name);
            }
            if let Some(value) = get("value").or(get("size")).and_then(Value::as_f64) {
                assert_eq!(tree.values()[node as usize], value);
            }
            agree(get("children").unwrap_or(&Value::Null), tree, next);
            assert_eq!(tree.subtree(node).end, *next);
        }
        _ => assert!(json.is_null(), "{json} passed for a node"),
    }
}
