//! The batch cases.

pub const CASES: &[super::Case] = &[];
