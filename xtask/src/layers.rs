//! Tests that keep the direction of imports, as docs/architecture.md gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::modules::{Modules, Names, sample};
use crate::root;

/// The modules of the `warpline` crate. Each may use only those before it.
const LAYERS: [&str; 9] = ["sys", "error", "data", "io", "runtime", "resident", "ops", "ptx", "stream"];

fn read(folder: &Path, file: &str) -> Modules {
    Modules::read(&folder.join(file), &["test", "cfg(test)"]).unwrap()
}

/// Each module with each other one that it uses.
fn imports(modules: &Modules) -> impl Iterator<Item = (&Names, Names)> {
    modules.0.keys().flat_map(|user| modules.used_by(user).into_iter().map(move |used| (user, used)))
}

fn upward_imports(modules: &Modules) -> Vec<String> {
    // The root and its `internal` module re-export from all layers, so they count as the last.
    let layer = |path: &Names| {
        let name = path.first().filter(|name| *name != "internal");
        name.map_or(LAYERS.len(), |name| {
            LAYERS.iter().position(|layer| layer == name).unwrap_or_else(|| panic!("add {name} to LAYERS"))
        })
    };
    let upward = imports(modules).filter(|(user, used)| layer(used) > layer(user));
    upward.map(|(user, used)| format!("{} uses {}", user.join("::"), used.join("::"))).collect()
}

/// The parts of `parent` that lie on a circle of imports. A part is a child with all below it, or the
/// parent's own file, which is called `mod`.
fn circles(modules: &Modules, parent: &[String]) -> Vec<String> {
    let part = |path: &Names| {
        path.strip_prefix(parent).map(|below| below.first().map_or("mod".into(), String::clone))
    };
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (user, used) in imports(modules) {
        if let (Some(user), Some(used)) = (part(user), part(&used))
            && user != used
        {
            uses.entry(user).or_default().insert(used);
        }
    }
    // A part that uses none of the rest, or that none of them uses, is on no circle.
    let is_loose = |uses: &BTreeMap<String, BTreeSet<String>>, part: &String| {
        !uses[part].iter().any(|used| uses.contains_key(used))
            || !uses.values().any(|used| used.contains(part))
    };
    while let Some(part) = uses.keys().find(|part| is_loose(&uses, part)).cloned() {
        uses.remove(&part);
    }
    uses.keys().map(|part| format!("{}::{part}", parent.join("::"))).collect()
}

#[test]
fn imports_go_down_the_layers() {
    assert_eq!(upward_imports(&read(root(), "host/src/lib.rs")), [""; 0]);
}

#[test]
fn no_layer_or_operation_has_a_circle_of_imports() {
    let host = read(root(), "host/src/lib.rs");
    let parents = host.0.keys().filter(|path| path.len() == 1 || path.len() == 2 && path[0] == "ops");
    let mut found: Vec<_> = parents.flat_map(|parent| circles(&host, parent)).collect();
    let device = read(root(), "device/src/lib.rs");
    found.extend(circles(&device, &["kernels".into()]));
    found.extend(circles(&device, &["kernels".into(), "reduce".into()]));
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_kernel_library_uses_no_family() {
    let is_family = |path: &Names| path.first().is_some_and(|name| name == "kernels");
    let device = read(root(), "device/src/lib.rs");
    let found: Vec<_> = imports(&device).filter(|(user, used)| is_family(used) && !is_family(user)).collect();
    assert_eq!(found, []);
}

#[test]
fn unsafe_code_is_allowed_only_where_memory_is_raw() {
    for file in ["host/src/lib.rs", "host/src/bin/warpline/main.rs"] {
        let modules = read(root(), file);
        assert!(modules.0[&Names::new()].words.concat().contains("#![deny(unsafe_code)]"), "{file}");
        for (path, module) in &modules.0 {
            let text = module.words.concat();
            let exemptions = text.matches("(unsafe_code)").count();
            let allowed = match path.first().map(String::as_str) {
                None => {
                    1 + ["sys", "runtime"]
                        .iter()
                        .filter(|name| text.contains(&format!("(unsafe_code)]mod{name};")))
                        .count()
                }
                Some("ops") if path.get(2).is_some_and(|name| name == "plan" || name == "cpu") => 1,
                Some(_) => 0,
            };
            assert!(exemptions <= allowed, "{} allows unsafe code", module.file.display());
        }
    }
}

#[test]
fn an_upward_import_and_a_circle_are_found() {
    let folder = sample(&[
        ("lib.rs", "mod data; mod ops; pub use ops::b::B;"),
        ("data.rs", "fn f(_: crate::B) {}"),
        (
            "ops.rs",
            "mod a { use super::b; } pub mod b { use super::{a, c}; } mod c { use crate::data; } mod d { use super::a; }",
        ),
    ]);
    let modules = read(folder.path(), "lib.rs");
    assert_eq!(upward_imports(&modules), ["data uses ops::b"]);
    assert_eq!(circles(&modules, &["ops".into()]), ["ops::a", "ops::b"]);
}
