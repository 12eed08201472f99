//! Selection, crossover, mutation and elitism.

mod crossover;
mod distribution;
mod elitism;
mod generation;
mod mutation;
mod perturbation;
mod recombination;
mod reference;
mod selection;

pub fn tests() -> Vec<crate::harness::Trial> {
    [
        crossover::tests(),
        elitism::tests(),
        generation::tests(),
        mutation::tests(),
        perturbation::tests(),
        recombination::tests(),
        reference::tests(),
        selection::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
