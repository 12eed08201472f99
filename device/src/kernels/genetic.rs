//! The genetic kernels.
