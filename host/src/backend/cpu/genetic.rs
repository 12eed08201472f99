//! The genetic operations on the CPU.
