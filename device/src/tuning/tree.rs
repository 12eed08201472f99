//! Tuning of the tree kernels.
