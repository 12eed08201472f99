//! The three devices, their memory, and the plans that launch our kernels.
//!
//! All of the host's `unsafe` code is below this module, and only `cuda` touches the driver.

pub(crate) mod cpu;
mod cuda;
mod device;
mod emulator;
mod interop;
mod launch;
mod mailbox;
mod memory;
pub(crate) mod plan;

pub(crate) use device::lock;
pub use device::{Counters, Device, DeviceKind};
#[cfg(feature = "cudarc")]
pub use interop::{CudarcMut, CudarcRef};
pub(crate) use launch::Sealed;
pub use launch::{Arg, Args, Launch};
pub use memory::{Buffer, DeviceMatrix, MatrixView, MatrixViewMut, PinnedBuffer, View, ViewMut};
pub(crate) use memory::{address_space_is_free, host_vec, read_fully};
