//! Copy and fill inside a kernel.
