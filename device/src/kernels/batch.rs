//! The batch kernels.
