//! The plans of the tree operations.
