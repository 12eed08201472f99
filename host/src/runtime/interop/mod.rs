//! Working on other libraries' memory and streams, without a copy.

#[cfg(feature = "cudarc")]
mod cudarc;
#[cfg(feature = "cust")]
mod cust;

#[cfg(feature = "cudarc")]
pub use self::cudarc::{CudarcMut, CudarcRef};
