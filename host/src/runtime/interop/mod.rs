//! Working on other libraries' memory and streams, without a copy.

mod binding;
#[cfg(feature = "cudarc")]
mod cudarc;
#[cfg(feature = "cust")]
mod cust;

pub use self::binding::Mark;
#[cfg(feature = "cudarc")]
pub use self::cudarc::{CudarcMut, CudarcRef};
