//! Kernels that use the tree building blocks.
