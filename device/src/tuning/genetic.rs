//! Tuning of the genetic kernels.
