//! The plan of the element-wise copy.

use warpline_device::kernels::copy::copy_bytes;
use warpline_device::kernels::copy::tuning::{THREADS, TILE};

use crate::error::Result;
use crate::runtime::{Device, Launch, View, ViewMut};

pub fn bytes(device: &Device, source: View<u8>, destination: ViewMut<u8>) -> Result<()> {
    device.launch(copy_bytes(), Launch::blocks(source.len().div_ceil(TILE), THREADS), (source, destination))
}
