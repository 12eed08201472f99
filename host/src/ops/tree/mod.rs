//! A forest on a device, and the operations on it.

mod device_tree;
mod queries;
mod shape;
mod values;

pub use device_tree::DeviceTree;
pub(crate) use device_tree::Structure;
pub use values::TreeValue;
