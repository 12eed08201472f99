//! Trees: building, reading, moving and computing.

mod building;
mod columns;
mod figures;
mod nexus;
mod queries;
mod readers;
mod records;
mod shapes;
mod transfers;

pub fn tests() -> Vec<crate::harness::Trial> {
    [
        building::tests(),
        columns::tests(),
        figures::tests(),
        nexus::tests(),
        queries::tests(),
        readers::tests(),
        records::tests(),
        transfers::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
