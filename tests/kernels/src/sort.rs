//! Kernels that sort with their warp or their block.
