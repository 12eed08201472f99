//! The GPU, through the CUDA driver, which is loaded at run time.
//!
//! This uses cudarc's raw bindings. Its safe layer tracks each buffer with events, which one stream
//! for each device makes needless, and changes the thread's current context.

mod context;
mod driver;
mod memory;
mod modules;
mod staging;
mod stream;

pub(super) use context::Context;
pub(super) use driver::gpu_count;
pub(super) use memory::{Memory, Pinned};
pub(super) use stream::Stream;
