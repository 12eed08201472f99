//! The reduce operations on the CPU.
