//! Tuning of the batch kernels.
