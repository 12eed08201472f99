//! Trees: building, reading, moving and computing.

mod building;
mod figures;
mod queries;
mod readers;
mod shapes;
mod transfers;

pub fn tests() -> Vec<crate::harness::Trial> {
    [building::tests(), figures::tests(), queries::tests(), readers::tests(), transfers::tests()]
        .into_iter()
        .flatten()
        .collect()
}
