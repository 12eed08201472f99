//! Sorting and selecting.
