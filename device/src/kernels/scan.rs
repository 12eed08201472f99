//! The scan kernels.
