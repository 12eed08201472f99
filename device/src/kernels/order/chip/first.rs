//! Picking the first few values of a short row one by one, which for a small k is far less work than a sort.
//!
//! Each thread offers the least of its keys that is not taken yet, and the team takes the least offer. A thread never
//! moves a key. It finds its next offer as the least key above its last one, and marks the slots that hold it.

use super::item::{Item, Tagged};
use super::seat::Seat;
use super::stage::Stage;
use crate::kernels::order::key::Word;
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{arch, warp};

/// Puts the first `k` tagged items of each seat's row on the stage, as a sort would. No thread has more than `slots`
/// values.
///
/// # Safety
/// The rows are on the stage, and their teams lie within the warp.
#[cfg_attr(target_os = "cuda", inline(always))]
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn pick<W: Word, const N: usize>(stage: Stage<W, N>, seat: Seat, slots: usize, k: u32) {
    let (team, mut keys) = (seat.team(), [W::MAX; N]);
    let column = team.member * N as u32;
    let (own, run) = (seat.len.saturating_sub(column).min(N as u32), stage.run(seat.place + column));
    // SAFETY: the places are in the thread's row.
    unrolled_below(slots, own, |slot| keys[slot] = unsafe { run.cell(slot) }.read(0));
    warp::sync_warp();
    // A bit for each slot that is not taken, and for each of those that holds the offered key.
    let (mut left, mut offered, mut key) = (!u32::MAX.unbounded_shl(own), 0, W::MAX);
    rolled(0, k, |rank| {
        if offered == 0 {
            // The distances of the lesser keys wrap around, and so are greater than those of the others.
            let (floor, mut distance) = (key.minus(W::MAX).hidden(), W::MAX);
            unrolled(slots, |slot| distance = distance.min(keys[slot].minus(floor)));
            key = distance.times_plus(W::of(1), floor);
            unrolled(slots, |slot| {
                // As a branch, this is one addition under a condition.
                if keys[slot] == key {
                    offered = arch::opaque_32(offered + (1 << slot));
                }
            });
            offered &= left;
        }
        let own_column = column + offered.trailing_zeros();
        let (mut least, mut distance) =
            (if offered == 0 { Tagged::LAST } else { Tagged::new(key, own_column) }, 1);
        while distance < team.largest {
            distance = arch::keep_rolled(distance);
            let other = warp::shuffle_down(least, distance);
            if (team.member + distance < team.size) & other.is_less(least) {
                least = other;
            }
            distance *= 2;
        }
        let staged: u64 = least.staged(seat.place).into();
        let taken = warp::shuffle(staged as u32, (team.thread - team.member) % warp::SIZE);
        if taken >> 16 == own_column && offered != 0 {
            left ^= offered & offered.wrapping_neg();
            offered &= left;
            // SAFETY: the row has more values than were taken before this one.
            unsafe { stage.write(seat.place + rank, taken.into()) };
        }
    });
}
