//! The tree operations.
