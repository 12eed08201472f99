//! The GPU, through the CUDA driver, which is loaded at run time.

mod bindings;
mod context;
mod driver;
mod event;
mod memory;
mod modules;
mod staging;
mod stream;
mod transfer;

pub(super) use context::Context;
pub(super) use driver::gpu_count;
pub(super) use event::Event;
pub(super) use memory::{GpuMemory, Pinned, PinnedPage};
pub(super) use stream::Stream;
pub(super) use transfer::Direction;
