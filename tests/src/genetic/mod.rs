//! Selection, crossover and mutation.

mod crossover;
mod generation;
mod mutation;
mod reference;
mod selection;

pub fn tests() -> Vec<crate::harness::Trial> {
    [crossover::tests(), generation::tests(), mutation::tests(), reference::tests(), selection::tests()]
        .into_iter()
        .flatten()
        .collect()
}
