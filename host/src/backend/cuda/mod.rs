//! The GPU, through the CUDA driver, which is loaded at run time.
//!
//! This uses cudarc's raw bindings. Its safe layer tracks each buffer with events, which one stream
//! for each device makes needless, and changes the thread's current context.

mod context;
mod driver;
mod event;
mod memory;
mod modules;
mod slots;
mod stream;
mod transfer;

pub(super) use context::Context;
pub(super) use driver::gpu_count;
pub(super) use event::Event;
pub(super) use memory::{Memory, Page, Pinned};
pub(super) use stream::Stream;
pub(super) use transfer::Direction;
