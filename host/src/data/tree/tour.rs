//! Numbering a large forest in preorder on all cores, by ranking its Euler tour as a linked list.
//!
//! The terms and the steps are those of the kernels in [`warpline_device::kernels::tree::build`], except that the
//! siblings are linked without a sort, and one thread ranks the stretches.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use warpline_device::kernels::tree::build::{END, MAX_TOUR_NODES, splitter, stretch_at};
use warpline_device::kernels::tree::tuning::SPLIT;

use super::TASK;
use crate::sys::{parallel, prefetch};

/// The cache lines that a thread asks for before it uses the first.
const BATCH: usize = 512;

/// The most threads that link siblings. Each of them reads all parents.
const MAX_OWNERS: usize = 16;

/// An event's successor, where 0 stands for the next number. After the walk: its stretch, and its count in that.
type Event = [AtomicU32; 2];

#[derive(Clone, Copy)]
struct Stretch {
    next: u32,
    /// The vertices that it enters. After the ranking: those entered before it.
    count: u32,
}

/// Whether the tour is the faster way, though it is more work than numbering on one thread.
pub(super) fn repays(nodes: usize) -> bool {
    (4 * TASK..=MAX_TOUR_NODES).contains(&nodes) && rayon::current_num_threads() >= 4
}

/// Writes each node's index in the input and its end, or returns false if there is a cycle.
///
/// `scratch` has four words for each vertex, and is all zeros before and after.
pub(super) fn number(parents: &[u32], scratch: &mut [u32], inputs: &mut [u32], ends: &mut [u32]) -> bool {
    let tour = &parallel::atomics(scratch).as_chunks().0[..2 * parents.len() + 2];
    link(parents, tour);
    let mut stretches = vec![Stretch { next: END, count: 0 }; tour.len().div_ceil(SPLIT as usize)];
    parallel::for_chunks(&mut stretches, BATCH, &|batch, stretches| walk(tour, batch * BATCH, stretches));

    let (mut next, mut vertices) = (0, 0);
    while let Some(stretch) = stretches.get_mut(next as usize) {
        (next, stretch.count, vertices) = (stretch.next, vertices, vertices + stretch.count);
    }
    let is_forest = vertices as usize == parents.len() + 1;
    if is_forest {
        let (inputs, ends) = (parallel::atomics(inputs), parallel::atomics(ends));
        let nodes_before = |event: usize| {
            let [stretch, count] = &tour[event];
            stretches[stretch.load(Relaxed) as usize].count + count.load(Relaxed) - 1
        };
        parallel::for_ranges(parents.len(), TASK, &|range| {
            for input in range {
                let node = nodes_before(2 * input + 2) as usize;
                inputs[node].store(input as u32, Relaxed);
                ends[node].store(nodes_before(2 * input + 3), Relaxed);
            }
        });
    }
    parallel::for_chunks(scratch, TASK, &|_, words| words.fill(0));
    is_forest
}

/// Each thread owns some of the parents, and puts their children into the tour from the last to the first.
fn link(parents: &[u32], tour: &[Event]) {
    let owners = 1 << rayon::current_num_threads().min(MAX_OWNERS).ilog2();
    tour[1][0].store(END, Relaxed);
    parallel::for_ranges(owners, 1, &|owner| {
        let mut own = [0; BATCH];
        for (batch, parents) in parents.chunks(BATCH).enumerate().rev() {
            let mut count = 0;
            for (index, &parent) in parents.iter().enumerate() {
                own[count] = index;
                // Runs of parents have one owner, so that threads seldom share a cache line.
                count += usize::from((parent as usize >> 8) & (owners - 1) == owner.start);
            }
            let above = |index: usize| 2 * parents[index].wrapping_add(1);
            own[..count].iter().for_each(|&index| prefetch(&tour[above(index) as usize]));
            for &index in own[..count].iter().rev() {
                let (entering, first) = (2 * (batch * BATCH + index) + 2, &tour[above(index) as usize][0]);
                let sibling = first.load(Relaxed);
                tour[entering + 1][0].store(if sibling == 0 { above(index) + 1 } else { sibling }, Relaxed);
                first.store(entering as u32, Relaxed);
            }
        }
    });
}

/// Follows the stretches from number `first` on, a step of each in turn, so that their loads overlap.
fn walk(tour: &[Event], first: usize, stretches: &mut [Stretch]) {
    let starts = (0..stretches.len()).map(|index| (index, splitter((first + index) as u32)));
    let mut walkers: Vec<_> = starts.filter(|&(_, event)| (event as usize) < tour.len()).collect();
    while !walkers.is_empty() {
        walkers.retain_mut(|(index, event)| {
            let ([link, count], stretch) = (&tour[*event as usize], &mut stretches[*index]);
            let successor = link.load(Relaxed);
            link.store((first + *index) as u32, Relaxed);
            count.store(stretch.count, Relaxed);
            stretch.count += 1 - *event % 2;
            *event = if successor == 0 { *event + 1 } else { successor };
            prefetch(tour.as_ptr().wrapping_add(*event as usize));
            stretch_at(*event).inspect(|&next| stretch.next = next).is_none()
        });
    }
}
