//! Sorting networks.
