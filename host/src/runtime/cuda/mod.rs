//! The GPU, through the CUDA driver, which is loaded at run time.

mod batch;
mod bindings;
mod capture;
mod context;
mod driver;
mod event;
mod graph;
mod memory;
mod modules;
mod staging;
mod step;
mod stream;
mod transfer;

pub(super) use context::Context;
pub(super) use driver::gpu_count;
pub(super) use event::Event;
pub(super) use graph::Graph;
pub(super) use memory::{GpuMemory, Pinned, PinnedPage};
pub(super) use step::Params;
pub(super) use stream::Stream;
pub(super) use transfer::Direction;
