//! The genetic cases.

pub const CASES: &[super::Case] = &[];
