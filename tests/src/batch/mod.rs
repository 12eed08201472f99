//! The copy family beyond the element-wise copy.

mod in_kernel;
mod ranges;
mod rows;

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    [in_kernel::tests(), ranges::tests(), rows::tests()].into_iter().flatten().collect()
}

/// A `[from, to, len]` for every pair of offsets up to 16 and every length up to 65, with guard
/// bytes between the destinations.
fn every_alignment() -> Vec<[usize; 3]> {
    let offsets = (0..=16).flat_map(|from| (0..=16).map(move |to| (from, to)));
    apart(offsets.flat_map(|(from, to)| (0..=65).map(move |len| [from, to, len])))
}

/// Moves each destination behind the one before by a multiple of 16, leaving a gap.
fn apart(jobs: impl IntoIterator<Item = [usize; 3]>) -> Vec<[usize; 3]> {
    let mut end = 0usize;
    let place = |[from, to, len]: [usize; 3]| {
        let to = (end + 2).next_multiple_of(16) + to;
        end = to + len;
        [from, to, len]
    };
    jobs.into_iter().map(place).collect()
}

/// The lengths of a source and a destination that hold all `jobs`, and a few elements more.
fn room(jobs: &[[usize; 3]]) -> [usize; 2] {
    [0, 1].map(|side| jobs.iter().map(|job| job[side] + job[2]).max().unwrap_or(0) + 20)
}
