//! The cases of sorting and selecting.

use super::Case;

pub const CASES: &[Case] = &[];
