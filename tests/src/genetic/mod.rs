//! The genetic tests.

pub fn tests() -> Vec<crate::harness::Trial> {
    Vec::new()
}
