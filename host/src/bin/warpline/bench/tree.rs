//! The tree cases.

pub const CASES: &[super::Case] = &[];
