//! The plan of the element-wise copy.

use warpline_device::kernels::copy::copy_bytes;
use warpline_device::tuning::copy::{THREADS, TILE};

use crate::backend::{Device, Launch, View, ViewMut};
use crate::error::Result;

pub fn bytes(device: &Device, source: View<u8>, destination: ViewMut<u8>) -> Result<()> {
    device.launch(copy_bytes(), Launch::blocks(source.len().div_ceil(TILE), THREADS), (source, destination))
}
