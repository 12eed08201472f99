//! The only compiler-specific code. Both halves offer the same functions.

#![allow(missing_docs, reason = "`warpline-cuda-std` is the only user outside this crate")]

#[cfg(not(target_os = "cuda"))]
pub mod emulator;
#[cfg(not(target_os = "cuda"))]
mod float_directed;
#[cfg(not(target_os = "cuda"))]
pub mod float_host;
#[cfg(target_os = "cuda")]
pub mod float_nvptx;
#[cfg(target_os = "cuda")]
mod nvptx;

#[cfg(not(target_os = "cuda"))]
pub use emulator::*;
#[cfg(target_os = "cuda")]
pub use nvptx::*;

/// A register that tells a thread where it is.
#[derive(Clone, Copy)]
pub enum Register {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
}

/// How a shuffle finds its source lane.
#[derive(Clone, Copy)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

impl Shuffle {
    /// The lane whose value `lane` gets, in a warp that is cut into parts of `width` lanes.
    #[inline(always)]
    pub fn source(self, lane: u32, operand: u32, width: u32) -> Option<u32> {
        let (operand, first) = (operand % 32, lane & !(width - 1));
        match self {
            Self::Index => Some(first + operand % width),
            Self::Up => lane.checked_sub(operand).filter(|&source| source >= first),
            Self::Down => Some(lane + operand).filter(|&source| source < first + width),
            // This one may read from an earlier part.
            Self::Xor => Some(lane ^ operand).filter(|&source| source < first + width),
        }
    }
}

/// The threads for which an access is atomic, or which a fence orders accesses for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    Device,
    /// Also the host and other GPUs.
    System,
}

/// A read-modify-write operation on 4 or 8 bytes, which are held in the low bits of a `u64`.
#[derive(Clone, Copy)]
pub enum Update {
    Add,
    FloatAdd,
    Min,
    Max,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
    Swap,
    /// Stores the operand if the memory holds this value.
    Replace(u64),
}

impl Update {
    /// What memory that held `old` holds afterwards.
    #[inline(always)]
    pub fn apply(self, bytes: usize, old: u64, operand: u64) -> u64 {
        let sign = 1 << (8 * bytes - 1);
        match self {
            Self::Add => old.wrapping_add(operand),
            Self::FloatAdd if bytes == 4 => {
                (f32::from_bits(old as u32) + f32::from_bits(operand as u32)).to_bits().into()
            }
            Self::FloatAdd => (f64::from_bits(old) + f64::from_bits(operand)).to_bits(),
            Self::Min => old.min(operand),
            Self::Max => old.max(operand),
            Self::SignedMin => (old ^ sign).min(operand ^ sign) ^ sign,
            Self::SignedMax => (old ^ sign).max(operand ^ sign) ^ sign,
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Swap => operand,
            Self::Replace(expected) if old == expected => operand,
            Self::Replace(_) => old,
        }
    }
}

/// Says that `count` elements from `start` on do not lie within `len`.
struct OutOfBounds {
    start: usize,
    count: usize,
    len: usize,
}

impl core::fmt::Display for OutOfBounds {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        let Self { start, count, len } = *self;
        match start.overflowing_add(count) {
            _ if count == 1 => write!(f, "index {start} is")?,
            // A range that ends before it starts.
            (end, true) => write!(f, "the range {start}..{end} is")?,
            _ => write!(f, "{count} elements from index {start} are")?,
        }
        write!(f, " out of bounds for length {len}")
    }
}
