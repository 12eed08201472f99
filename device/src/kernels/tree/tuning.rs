//! Tuning of the operations on trees. That of the folds is in [`tree::fold`](crate::tree::fold::tuning).

/// Blocks of the kernel for heights that should fit on a multiprocessor.
pub const HEIGHT_BLOCKS: u32 = 5;

/// The events of an Euler tour for each of its splitters: a power of two.
pub const SPLIT: u32 = 32;
