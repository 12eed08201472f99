//! Checks offsets, and finds the longest of the parts that they cut, in one pass.
//!
//! Each thread compares its offsets with their predecessors. A block reduces its threads' findings, writes them to
//! scratch memory and adds 1 to the tally. The last block to do so reduces all blocks' findings. A finding is a
//! least position and a greatest length, so the order of the blocks does not change it.

use crate::mailbox::write_result;
use crate::{Pod, Slice, SliceMut, Zeroable, block, fence, thread};

/// [`Survey::first_bad`] of valid offsets.
pub const NONE_BAD: u64 = u64::MAX;

/// What the host learns about some offsets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Survey {
    /// The position of the first bad offset, or [`NONE_BAD`].
    pub first_bad: u64,
    /// That offset, or else the last one.
    pub offset: u64,
    /// The offset before that one, or else 0.
    pub previous: u64,
    /// The length of the longest row. For groups, the sum of that over the groups.
    pub columns: u64,
}

/// The position of the first bad offset among some, and the greatest distance between two of them.
pub type Finding = [u64; 2];

/// The finding of no offsets.
pub const NOTHING: Finding = [NONE_BAD, 0];

/// The finding of one offset. The first offset's predecessor is 0. With its sign extended, a negative offset is
/// above every `limit`.
#[inline(always)]
pub fn examine(position: usize, previous: u64, offset: u64, limit: u64) -> Finding {
    let is_bad = offset < previous || offset > if position == 0 { 0 } else { limit };
    [if is_bad { position as u64 } else { NONE_BAD }, offset.wrapping_sub(previous)]
}

/// The finding of two sets of offsets together.
#[inline(always)]
pub fn join(left: Finding, right: Finding) -> Finding {
    [left[0].min(right[0]), left[1].max(right[1])]
}

impl Survey {
    /// Completes the finding of all `len` offsets, of which there is at least one.
    #[inline(always)]
    pub fn new([first_bad, columns]: Finding, len: usize, offset: impl Fn(usize) -> u64) -> Self {
        let position = (len - 1).min(first_bad as usize);
        let previous = if position == 0 { 0 } else { offset(position - 1) };
        Self { first_bad, offset: offset(position), previous, columns }
    }
}

/// Surveys `source`, and writes it to `copy` with 64 bits unless that is empty.
///
/// `findings` has two words for each block.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(super) fn run<T: Pod>(
    source: Slice<T>,
    widen: impl Fn(T) -> u64,
    limit: u64,
    copy: SliceMut<u64>,
    findings: SliceMut<u64>,
    tally: SliceMut<u64>,
    out: SliceMut<Survey>,
) {
    let offset = |position: usize| widen(source.read(position));
    let (mut finding, mut position) = (NOTHING, thread::index_1d());
    while position < source.len() {
        let (previous, own) = (offset(position.saturating_sub(1)), offset(position));
        finding = join(finding, examine(position, if position == 0 { 0 } else { previous }, own, limit));
        if position < copy.len() {
            copy.write(position, own);
        }
        position += thread::count_1d();
    }
    finding = block::reduce(finding, join);

    let (rank, blocks) = (thread::thread_idx_x() as usize, thread::grid_dim_x() as usize);
    if blocks > 1 {
        let mut finished = 0;
        if rank == 0 {
            let own = 2 * thread::block_idx_x() as usize;
            findings.atomic_store(own, finding[0]);
            findings.atomic_store(own + 1, finding[1]);
            fence();
            finished = tally.atomic_add(0, 1) as u32 + 1;
            fence();
        }
        if block::reduce(finished, u32::max) as usize != blocks {
            return;
        }
        let mut other = rank;
        while other < blocks {
            finding = join(finding, [findings.atomic_load(2 * other), findings.atomic_load(2 * other + 1)]);
            other += thread::block_dim_x() as usize;
        }
        finding = block::reduce(finding, join);
    }
    if rank == 0 {
        tally.atomic_store(0, 0);
        write_result(out, 0, Survey::new(finding, source.len(), offset));
    }
}
