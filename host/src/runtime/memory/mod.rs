//! Memory on a device: who owns it, who borrows it, and how data gets in and out.

mod allocate;
mod buffer;
mod foreign;
mod pinned;
mod scratch;
mod transfer;
mod view;

pub use buffer::Buffer;
pub use pinned::PinnedBuffer;
pub(crate) use scratch::Scratch;
pub use view::{View, ViewMut};
