//! The batched copy, in two launches.
//!
//! 1. Each warp reads a group of 32 ranges. A *light* group has few enough bytes for one warp, which copies it
//!    on the spot. A *heavy* group is put in a queue instead, and cut into shares of equal size.
//! 2. Each warp takes shares from the queue, so that one huge range is spread over the whole GPU.
//!
//! The queue is an array of words, each of which holds two numbers:
//!
//! ```text
//! queue   │ shares in all, entries │ shares before, group │ shares before, group │ ..
//! ```

use super::group::{Buffers, Extent, Group};
use super::spread::lane;
use super::tuning::SHARE;
use crate::mailbox::Faults;
use crate::{Pod, Slice, SliceMut, Zeroable, thread, warp};

/// The low bits of a word of the queue, which hold a group or the number of entries.
const LOW_BITS: u32 = 21;
const LOW: u64 = (1 << LOW_BITS) - 1;

/// The most ranges in one pair of launches.
pub const MAX_RANGES: usize = 32 << (LOW_BITS - 1);

/// A start in the source, a start in the destination and a length, in elements.
pub type Range = [usize; 3];

/// What the ranges of one pair of launches refer to.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Elements {
    /// The bytes in an element.
    pub size: usize,
    /// The elements in the source.
    pub source: usize,
    /// The elements in the destination.
    pub destination: usize,
    /// The position of the first range in the caller's list.
    pub first_range: usize,
}

impl Elements {
    /// The range in bytes, if it lies in both buffers.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn extent(self, [from, to, len]: Range) -> Option<Extent> {
        let fits = |start: usize, room: usize| (start <= room) & (len <= room.wrapping_sub(start));
        (fits(from, self.source) & fits(to, self.destination)).then(|| Extent {
            from: from * self.size,
            to: to * self.size,
            len: len * self.size,
        })
    }
}

/// This warp's group, less any ranges out of bounds, if it is light. Otherwise it goes into the queue.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(super) fn light_group(
    buffers: Buffers,
    elements: Elements,
    ranges: Slice<Range>,
    queue: SliceMut<u64>,
    faults: Faults,
) -> Option<Group> {
    let index = thread::index_1d();
    let extent = elements.extent(ranges.get(index).unwrap_or([0; 3])).unwrap_or_else(|| {
        faults.report(elements.first_range + index);
        Extent::default()
    });
    let group = Group::new(buffers, extent);
    if group.is_light() {
        return Some(group);
    }
    let shares = warp::reduce(extent.len, usize::wrapping_add).div_ceil(SHARE) as u64;
    if lane() == 0 {
        // One addition takes both an entry and its shares, so the entries are in order.
        let before = queue.atomic_add(0, shares << LOW_BITS | 1);
        queue.write(1 + (before & LOW) as usize, before & !LOW | (index / 32) as u64);
    }
    None
}

/// Copies the shares of the queued groups.
///
/// # Safety
/// As for the kernel that calls it.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(super) unsafe fn heavy(buffers: Buffers, elements: Elements, ranges: Slice<Range>, queue: Slice<u64>) {
    let totals = queue.read(0);
    let mut share = thread::index_1d() / 32;
    while share < (totals >> LOW_BITS) as usize {
        let entry = find(queue, (totals & LOW) as u32, share);
        let range = ranges.get((entry & LOW) as usize * 32 + lane() as usize).unwrap_or([0; 3]);
        let extent = elements.extent(range).unwrap_or_default();
        let before = warp::inclusive_scan(extent.len, usize::wrapping_add) - extent.len;
        let start = (share - (entry >> LOW_BITS) as usize) * SHARE;
        let part = extent.part(buffers, start.saturating_sub(before), (start + SHARE).saturating_sub(before));
        // SAFETY: the ranges were checked, and their parts have less than `SHARE + LINE` bytes together.
        unsafe { Group::new(buffers, part).copy() };
        share += thread::count_1d() / 32;
    }
}

/// The last of the queue's `count` entries that starts at or before `share`. Each lane probes one in a step.
#[cfg_attr(target_os = "cuda", inline(always))]
fn find(queue: Slice<u64>, mut count: u32, share: usize) -> u64 {
    let mut first = 1;
    loop {
        let step = count.div_ceil(warp::SIZE);
        let entry =
            if lane() * step < count { queue.read((first + lane() * step) as usize) } else { u64::MAX };
        let found = warp::ballot(entry >> LOW_BITS <= share as u64).count_ones() - 1;
        if step == 1 {
            return warp::shuffle(entry, found);
        }
        first += found * step;
        count = step.min(count - found * step);
    }
}
