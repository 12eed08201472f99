//! How the values of a map's tile find their positions and operands.
//!
//! Each row leaves an entry in the tile's [`Heads`]. That is the row's index, unless only the operand matters and there
//! is one for each column. It is then the column that the tile's place 0 would have. A tile within one row needs no
//! marks.

use bytemuck::Pod;

use super::context::{Context, Per, unpack};
use super::cuts::Row;
use super::heads::Heads;
use crate::function::Position;
use crate::unroll::unrolled;

/// What a warp knows about its tile's rows.
#[derive(Clone, Copy)]
pub(super) struct Lookup {
    context: Context,
    uses_position: bool,
    origin: usize,
    heads: Heads,
    is_marked: bool,
    /// What is added to each entry.
    base: usize,
    /// Whether the low half of an entry is enough.
    is_narrow: bool,
}

impl Lookup {
    /// Marks the rows of the tile with `index`, as far as that is needed. The whole warp calls this.
    ///
    /// # Safety
    /// The tile exists, and there is an operand of `operand_bytes` bytes for everything that `per` names.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub unsafe fn new(context: Context, uses_position: bool, operand_bytes: usize, index: usize) -> Self {
        let (Context { cuts, per, .. }, heads) = (context, Heads::of_warp());
        let origin = cuts.origin(index);
        let unmarked =
            Self { context, uses_position, origin, heads, is_marked: false, base: origin, is_narrow: true };
        if per == Per::Value {
            // SAFETY: those are the operands of the tile's values.
            unsafe { context.prefetch(origin * operand_bytes, cuts.len_of(index) as usize * operand_bytes) };
        }
        if !uses_position && matches!(per, Per::All | Per::Value) {
            return unmarked;
        }
        let (tile, by_column) = (cuts.tile(index), per == Per::Column && !uses_position);
        let later_rows = tile.last_row - tile.first_row;
        if later_rows == 0 {
            return Self {
                base: if by_column { origin - cuts.start(tile.first_row) } else { tile.first_row },
                ..unmarked
            };
        }
        // Only here: if all tiles of a long row asked for its one operand, they would queue at that line of the cache.
        if per == Per::Row {
            // SAFETY: those are the operands of the tile's rows.
            unsafe { context.prefetch(tile.first_row * operand_bytes, (later_rows + 1) * operand_bytes) };
        }
        let entry =
            |row: Row| if by_column { origin.wrapping_sub(row.start) } else { row.index - tile.first_row };
        heads.mark(cuts, tile, |row| entry(row) as u64);
        let (base, greatest) = if by_column { (0, cuts.values()) } else { (tile.first_row, later_rows) };
        Self { is_marked: true, base, is_narrow: greatest <= u32::MAX as usize, ..unmarked }
    }

    /// The operands and positions of four places of the tile. If they are `consecutive`, they start at `first`, which
    /// is a multiple of 4.
    ///
    /// # Safety
    /// The operands are aligned, and of this type.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub unsafe fn four<P: Pod>(
        self,
        first: u32,
        consecutive: bool,
        places: impl Fn() -> [u32; 4],
    ) -> ([P; 4], [Position; 4]) {
        let Self { context, uses_position, heads, .. } = self;
        let (per, mut at, mut operands) =
            (context.per, [Position::default(); 4], [unpack::<P>(context.scalar); 4]);
        if per == Per::All && !uses_position {
            return (operands, at);
        }
        let along_row = if per == Per::Row { 0 } else { u32::MAX };
        // SAFETY: the places lie in the tile, and each has an operand.
        unsafe {
            if consecutive && self.is_narrow && !uses_position {
                let entries = if self.is_marked { heads.four_entries(first) } else { [0; 4] };
                let own = context.operands_from::<P>(self.base);
                unrolled(4, |one| {
                    operands[one] = own
                        .read_unchecked(entries[one].wrapping_add((first + one as u32) & along_row) as usize);
                });
                return (operands, at);
            }
            let (places, mut entries) = (places(), [self.base; 4]);
            if self.is_marked {
                unrolled(4, |one| entries[one] = self.base + heads.entry(places[one]) as usize);
            }
            unrolled(4, |one| {
                let (entry, index) = (entries[one], self.origin + places[one] as usize);
                if uses_position {
                    at[one] = Position::new(entry, index - context.cuts.start(entry));
                }
                if per != Per::All {
                    operands[one] = context.operand(match per {
                        Per::Column if uses_position => at[one].column,
                        Per::Value if uses_position => index,
                        _ => entry.wrapping_add((places[one] & along_row) as usize),
                    });
                }
            });
        }
        (operands, at)
    }
}
