//! The reduce cases.

pub const CASES: &[super::Case] = &[];
