//! What a function sees beside a value: its operand and its position.

use bytemuck::Pod;

use super::cuts::Cuts;
use super::lanes::lane;
use crate::kernel::{Param, Region};
use crate::operator::engine::Settings;
use crate::signature::Footprint;
use crate::space::Space;
use crate::{Slice, Span, arch};

/// What has an operand of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Per {
    /// One operand serves all values.
    All,
    /// Each row.
    Row,
    /// Each column.
    Column,
    /// Each value.
    Value,
}

/// The rows of a map, and its operands.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Context {
    /// If neither the function nor `per` asks for rows, all values may be given as one row.
    pub cuts: Cuts,
    /// Which operand goes with a value.
    pub per: Per,
    /// The bytes of the operand for [`Per::All`].
    pub scalar: Settings,
    /// Those of the operands for any other `per`.
    pub operands: Slice<u8>,
}

impl Context {
    /// # Safety
    /// The operands are of this type, and there is one at `index`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn operand<P: Pod>(self, index: usize) -> P {
        if const { size_of::<P>() == 0 } {
            return P::zeroed();
        }
        // SAFETY: passed on to the caller.
        unsafe { typed::<P, _>(self.operands).read_unchecked(index) }
    }

    /// The operands from `first` on.
    ///
    /// # Safety
    /// They are of this type, and there are at least `first`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn operands_from<P: Pod>(self, first: usize) -> Slice<P> {
        // SAFETY: passed on to the caller.
        unsafe { typed::<P, _>(self.operands).tail(first) }
    }

    /// Has a warp start to bring `len` bytes of the operands from `first` on into the cache, but at most 64 for each
    /// lane.
    ///
    /// # Safety
    /// Those bytes exist.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn prefetch(self, first: usize, len: usize) {
        let byte = 64 * lane() as usize;
        if byte < len {
            // SAFETY: passed on to the caller.
            unsafe { arch::prefetch(self.operands.address() + first + byte) };
        }
    }
}

/// The value whose bytes start `settings`.
#[inline(always)]
pub(crate) fn unpack<P: Pod>(settings: Settings) -> P {
    const { assert!(size_of::<P>() <= size_of::<Settings>(), "a function or an operand may have 32 bytes") };
    // SAFETY: the settings are large enough, and any bytes are a valid `P`.
    unsafe { (&raw const settings).cast::<P>().read_unaligned() }
}

/// # Safety
/// The memory is aligned for `T`.
#[inline(always)]
pub(crate) unsafe fn typed<T: Pod, S: Space>(bytes: Span<u8, S>) -> Span<T, S> {
    // SAFETY: these are the same bytes, and any bytes are a valid `T`.
    unsafe { Span::from_raw_parts(bytes.address(), bytes.len() / size_of::<T>().max(1)) }
}

// SAFETY: spans and words in C's layout.
unsafe impl Param for Context {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("context");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.cuts.regions(visit);
        self.operands.regions(visit);
    }
}
