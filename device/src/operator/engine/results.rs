//! Writing a result for each lane of a warp.
//!
//! If each lane wrote a wide result by itself, each store would fill only parts of many sectors of the cache. So
//! wide results go through shared memory, from which the warp writes consecutive vectors.

use bytemuck::Pod;

use super::common::{lane, place_in_block};
use super::tuning::WARPS;
use crate::bytes::{VECTOR, Vector};
use crate::unroll::unrolled;
use crate::{SliceMut, shared_array, warp};

/// The vectors in the widest result that goes through shared memory.
const WIDEST: usize = 5;
/// The results that are in shared memory at one time. An even number of them fills whole sectors.
const AT_ONCE: u32 = 12;

/// Has each of the lanes `from..to` write its `result` to `out`, at `first` plus its own index. The whole warp calls
/// this.
///
/// # Safety
/// Those elements exist.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn write_lanes<R: Pod>(
    out: SliceMut<R>,
    first: usize,
    [from, to]: [u32; 2],
    result: impl Fn() -> R,
) {
    if const { size_of::<R>().is_multiple_of(VECTOR) && matches!(size_of::<R>() / VECTOR, 2..=WIDEST) }
        && out.address().is_multiple_of(VECTOR)
    {
        const ROOM: usize = AT_ONCE as usize * WIDEST;
        let (room, vectors) = (shared_array![Vector; WARPS * ROOM], (size_of::<R>() / VECTOR) as u32);
        let (lane, warp_index) = place_in_block();
        let slot = |vector: u32| warp_index * ROOM + vector as usize;
        let mut start = 0;
        while start < to {
            warp::sync_warp();
            if lane.wrapping_sub(start) < AT_ONCE && (from..to).contains(&lane) {
                // SAFETY: the warp has room for this many results.
                unsafe { room.write_packed(slot((lane - start) * vectors), result()) };
            }
            warp::sync_warp();
            let wanted = from.saturating_sub(start) * vectors..(to - start).min(AT_ONCE) * vectors;
            unrolled((AT_ONCE * vectors).div_ceil(32) as usize, |step| {
                let vector = step as u32 * 32 + lane;
                if wanted.contains(&vector) {
                    let at = (first + start as usize) * size_of::<R>() + vector as usize * VECTOR;
                    // SAFETY: the vector is an aligned part of one of the results.
                    unsafe { out.as_bytes().write_packed(at, room.read_packed::<Vector>(slot(vector))) };
                }
            });
            start += AT_ONCE;
        }
    } else if (from..to).contains(&lane()) {
        // SAFETY: passed on to the caller.
        unsafe { out.write_unchecked(first + lane() as usize, result()) };
    }
}
