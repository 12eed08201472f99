//! Kernels that use the reduce building blocks.
