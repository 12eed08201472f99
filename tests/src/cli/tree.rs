//! `warpline tree`

pub fn tests() -> Vec<crate::harness::Trial> {
    Vec::new()
}
