//! Memory on a device: who owns it, who borrows it, and how data gets in and out.

mod allocation;
mod buffer;
mod host;
mod matrix;
mod pinned;
mod scratch;
mod transfer;
mod view;

pub(super) use allocation::Budget;
pub use buffer::Buffer;
pub(crate) use host::{address_space_is_free, host_vec};
pub use matrix::{DeviceMatrix, MatrixView, MatrixViewMut};
pub use pinned::PinnedBuffer;
pub(super) use scratch::ScratchPool;
pub(super) use transfer::Rows;
pub(crate) use transfer::read_fully;
pub use view::{View, ViewMut};
