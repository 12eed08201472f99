//! Kernels that use the copy building blocks.
