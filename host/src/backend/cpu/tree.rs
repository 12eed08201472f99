//! The tree operations on the CPU.
