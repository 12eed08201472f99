//! Picking the first few values of a short row one by one, which for a small k is far less work than a sort.
//!
//! Each thread offers the least of its keys that is not taken yet, and the team takes the least offer. A thread never
//! moves a key. It finds its next offer as the least key above its last one, and marks the slots that hold it.

use super::item::Item;
use super::seat::Seat;
use super::stage::Stage;
use crate::kernels::order::key::Word;
use crate::unroll::{rolled, unrolled, unrolled_below};
use crate::{arch, warp};

/// Puts the first `k` tagged items of each seat's row on the stage, as a sort would.
///
/// # Safety
/// The rows are on the stage, and their teams lie within the warp.
#[cfg_attr(target_os = "cuda", inline(always))]
pub unsafe fn pick<I: Item, const N: usize>(stage: Stage<I::Word, N>, seat: Seat, k: u32) {
    let (team, mut keys) = (seat.team(), [I::Word::MAX; N]);
    let column = team.member * N as u32;
    let (own, run) = (seat.len.saturating_sub(column).min(N as u32), stage.run(seat.place + column));
    // SAFETY: the places are in the thread's row.
    unrolled_below(N, own, |slot| keys[slot] = unsafe { run.cell(slot) }.read(0));
    warp::sync_warp();
    // A bit for each slot that is not taken, and for each of those that holds the offered key.
    let (mut left, mut offered, mut key) = (!u32::MAX.unbounded_shl(own), 0, I::Word::MAX);
    rolled(0, k, |rank| {
        if offered == 0 {
            // The distances of the lesser keys wrap around, and so are greater than those of the others.
            let (floor, mut distance) = (key.minus(I::Word::MAX).hidden(), I::Word::MAX);
            unrolled(N, |slot| distance = distance.min(keys[slot].minus(floor)));
            key = distance.times_plus(I::Word::of(1), floor);
            unrolled(N, |slot| offered += u32::from(keys[slot] == key) << slot);
            offered &= left;
        }
        let own_column = column + offered.trailing_zeros();
        let (mut least, mut distance) = (if offered == 0 { I::LAST } else { I::new(key, own_column) }, 1);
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
