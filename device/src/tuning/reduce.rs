//! Tuning of the reduce kernels.
