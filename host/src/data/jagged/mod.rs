//! Rows of unequal length.
