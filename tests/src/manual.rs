//! The Rust blocks of README.md and docs/ compile and run. `build.rs` collects them.

use crate::harness::{Outcome, Trial, once};

type Page = (&'static str, fn() -> Outcome);

#[allow(unused, non_local_definitions, reason = "an example may define a thing only to show it")]
const PAGES: &[Page] = &include!(concat!(env!("OUT_DIR"), "/manual.rs"));

pub fn tests() -> Vec<Trial> {
    assert!(PAGES.iter().any(|(name, _)| *name == "README"), "build.rs found no examples");
    PAGES.iter().flat_map(|&(name, examples)| once(format!("manual::{name}"), examples)).collect()
}
