//! The batch operations on the CPU.
