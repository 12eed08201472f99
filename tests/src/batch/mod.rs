//! The batch tests.

pub fn tests() -> Vec<crate::harness::Trial> {
    Vec::new()
}
