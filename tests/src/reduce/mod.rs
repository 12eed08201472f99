//! Jagged data on a device, and reduce and scan over it.

mod columns;
mod ignoring;
mod jagged;
mod numbers;
mod on_cpu;
mod own_operators;
mod reference;
mod shapes;
mod summaries;
mod table;

pub fn tests() -> Vec<crate::harness::Trial> {
    [
        columns::tests(),
        ignoring::tests(),
        jagged::tests(),
        numbers::tests(),
        on_cpu::tests(),
        own_operators::tests(),
        shapes::tests(),
        summaries::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
