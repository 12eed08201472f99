//! The input sizes from which `--device auto` takes the GPU.
//!
//! A run pays for the GPU's context and for moving its data before any kernel starts. Each figure
//! estimates the size in bytes, of the data in memory, at which the GPU wins that back from the CPU.

const GIB: u64 = 1 << 30;

/// The CPU folds bytes faster than they can be uploaded, so no size repays the GPU.
pub const XORSUM: u64 = u64::MAX;
pub const STENCIL: u64 = 4 * GIB;
pub const CROSSOVER: u64 = 4 * GIB;
pub const JAGGED: u64 = 4 * GIB;
pub const TREE: u64 = GIB;
