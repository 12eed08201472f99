//! Trees: building, reading, moving and computing.

mod building;
mod columns;
mod distances;
mod figures;
mod folds;
mod named;
mod nexus;
mod on_device;
mod queries;
mod readers;
mod records;
mod shapes;
mod transfers;

pub fn tests() -> Vec<crate::harness::Trial> {
    [
        building::tests(),
        columns::tests(),
        distances::tests(),
        figures::tests(),
        folds::tests(),
        named::tests(),
        nexus::tests(),
        on_device::tests(),
        queries::tests(),
        readers::tests(),
        records::tests(),
        transfers::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
