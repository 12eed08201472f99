//! Finds each group's first value, and the length of its longest row.
//!
//! The merge path spreads the rows over the threads, with the groups in the role of rows. A thread keeps the
//! greatest length that it has seen in its current group, and raises the group's result with an atomic maximum when it
//! moves on. Lanes that finish in the same group join their lengths first, so a giant group gets one atomic
//! operation from each warp.

use crate::{JaggedRef, Slice, SliceMut, merge_path, thread, warp};

/// `longest` starts as a zero for each group. Both kinds of offsets are valid, and the warps are full.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(super) fn measure(
    row_offsets: Slice<u64>,
    group_offsets: Slice<u64>,
    first_values: SliceMut<u64>,
    longest: SliceMut<u64>,
) {
    let mut group = thread::index_1d();
    while group < group_offsets.len() {
        first_values.write(group, row_offsets.read(group_offsets.read(group) as usize));
        group += thread::count_1d();
    }

    let raise = |group: usize, len: u64| {
        if len > 0 {
            longest.atomic_max(group, len);
        }
    };
    let (mut group, mut len) = (0, 0);
    merge_path::for_each_value(JaggedRef::new(row_offsets.slice(1..), group_offsets), |place, row_end| {
        if place.row() != group {
            raise(group, len);
            (group, len) = (place.row(), 0);
        }
        len = len.max(row_end - row_offsets.read(place.index()));
    });
    if warp::ballot(group != warp::shuffle(group, 0)) == 0 {
        let in_warp = warp::reduce(len, u64::max);
        len = if warp::lane_id() == 0 { in_warp } else { 0 };
    }
    raise(group, len);
}
