//! The map: a result for each value, with a warp for each tile.
//!
//! 1. Each lane loads all its values, in *quads* of four, so that the loads are in flight together.
//! 2. If the function or its operand depends on the rows, the warp marks them meanwhile. See `lookup.rs`.
//! 3. A loop takes one quad in each turn: it looks up the rows and operands, applies the function and stores the
//!    results.
//!
//! The loop is not unrolled, so a kernel holds only four copies of its function. The quads rotate by one after each
//! turn, which keeps them in registers. If they only moved up, the compiler would peel the loop into copies again.
//!
//! A quad is four consecutive values if one aligned access moves them. Otherwise they lie 32 apart, so that each access
//! of the warp is still consecutive.

use bytemuck::Pod;

use super::context::{Context, Per, typed, unpack};
use super::lanes::{for_rounds, lane, warp_in_launch};
use super::lookup::Lookup;
use super::tuning::{BLOCKS, THREADS, TILE, map_tile};
use crate::function::Function;
use crate::operator::engine::Settings;
use crate::unroll::{rolled, unrolled};
use crate::{Slice, SliceMut, thread};

/// The parameters of [`run`].
pub type Params = (Settings, Slice<u8>, Context, SliceMut<u8>);

/// The values in one quad of each lane.
const TURN: u32 = 4 * 32;
const MOST_QUADS: usize = TILE / TURN as usize;

/// Where a lane's quads lie in its tile.
#[derive(Clone, Copy)]
struct Quads {
    origin: usize,
    len: u32,
    is_packed: bool,
}

impl Quads {
    /// The places of a quad. The tile's last value stands in for those past it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn places(self, quad: u32) -> [u32; 4] {
        let (first, step) = if self.is_packed { (4 * lane(), 1) } else { (lane(), 32) };
        let place = |at: u32| (quad * TURN + first + at * step).min(self.len - 1);
        [place(0), place(1), place(2), place(3)]
    }

    /// # Safety
    /// `values` holds the tile. If the quads are packed, the tile is full, and its quads are aligned to their size.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    unsafe fn load<T: Pod>(self, values: Slice<T>, count: usize) -> [[T; 4]; MOST_QUADS] {
        let mut quads = [[T::zeroed(); 4]; MOST_QUADS];
        // SAFETY: passed on to the caller.
        unsafe {
            let (values, turn) = (values.streamed().tail(self.origin), TURN as usize);
            if const { is_packable::<T>() } && self.is_packed {
                unrolled(count, |quad| quads[quad] = values.read_packed(quad * turn + 4 * lane() as usize));
                return quads;
            }
            if (self.len as usize) < count * turn {
                quads = [[values.read_unchecked(self.len as usize - 1); 4]; MOST_QUADS];
            }
            let values = values.tail(lane().min(self.len) as usize);
            for_rounds(4 * count, lane(), self.len, |at| {
                quads[at / 4][at % 4] = values.read_unchecked(32 * at)
            });
        }
        quads
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    unsafe fn store<U: Pod>(self, out: SliceMut<U>, quad: u32, results: [U; 4]) {
        let out = out.streamed();
        // SAFETY: passed on to the caller.
        unsafe {
            if const { is_packable::<U>() } && self.is_packed {
                return out.write_packed(self.origin + (quad * TURN + 4 * lane()) as usize, results);
            }
            let first = quad * TURN + lane();
            let out = out.tail(self.origin + first.min(self.len) as usize);
            for_rounds(4, first, self.len, |at| out.write_unchecked(32 * at, results[at]));
        }
    }
}

/// Whether one access can move a quad of this type.
const fn is_packable<T>() -> bool {
    matches!(size_of::<T>(), 1 | 2 | 4)
}

/// Writes the function's result for each value.
///
/// # Safety
/// - Blocks have [`THREADS`] threads, and the tiles of `context` have the length that [`map_tile`] gives.
/// - `values` and `out` are aligned, and have as many elements as the rows have values. If the function reads no
///   value, `values` may be empty.
/// - The operands are aligned, and there is one for everything that `per` names.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<T: Pod, F: Function<T>>((settings, values, context, out): Params) {
    const {
        assert!(matches!(size_of::<T>(), 1..=16), "a value must have 1 to 16 bytes");
        assert!(matches!(size_of::<F::Output>(), 1..=16), "a function's output must have 1 to 16 bytes");
    }
    if const { F::__IS_LIGHT } {
        thread::launch_bounds::<THREADS, BLOCKS>();
    } else {
        thread::launch_bounds::<THREADS, { BLOCKS / 2 }>();
    }
    let (function, cuts, index) = (unpack::<F>(settings), context.cuts, warp_in_launch());
    let per = if const { size_of::<F::Operand>() == 0 } { Per::All } else { context.per };
    if cuts.origin(index) >= cuts.values() {
        return;
    }
    let (origin, len) = (cuts.origin(index), cuts.len_of(index));
    let count = const { map_tile(size_of::<T>()) / TURN as usize };
    let is_packed = const { is_packable::<T>() && is_packable::<F::Output>() }
        && len as usize == TILE
        && (const { !F::__READS_VALUE } || values.address().is_multiple_of(4 * size_of::<T>()))
        && out.address().is_multiple_of(4 * size_of::<F::Output>());
    let quads = Quads { origin, len, is_packed };

    // SAFETY: the caller vouches for the sizes, and the alignment of packed quads was checked.
    unsafe {
        let mut own = match const { F::__READS_VALUE } {
            true => quads.load::<T>(typed(values), count),
            false => [[T::zeroed(); 4]; MOST_QUADS],
        };
        let lookup =
            Lookup::new(Context { per, ..context }, F::USES_POSITION, size_of::<F::Operand>(), index);
        rolled(0, len.div_ceil(TURN), |quad| {
            let (operands, at) = lookup.four(quad * TURN + 4 * lane(), is_packed, || quads.places(quad));
            quads.store(typed(out), quad, function.__apply_four(own[0], operands, at));
            let done = own[0];
            unrolled(count, |quad| own[quad] = if quad + 1 < count { own[quad + 1] } else { done });
        });
    }
}
