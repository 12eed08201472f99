//! The tree kernels.
