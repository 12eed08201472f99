//! The plan of the element-wise copy.

use warpline_device::kernels::copy::{copy_bytes, split};
use warpline_device::tuning::copy::{THREADS, TILE};

use crate::backend::{Device, Launch, View, ViewMut};
use crate::error::Result;

pub fn bytes(device: &Device, source: View<u8>, destination: ViewMut<u8>) -> Result<()> {
    assert_eq!(source.len(), destination.len());
    let (head, body) = split(source.address(), destination.view().address(), source.len());
    let blocks = body.div_ceil(TILE).max(source.len().min(1));
    // SAFETY: the lengths are equal, and the split and the block size are the kernel's own.
    device.launch(unsafe { copy_bytes() }, Launch::blocks(blocks, THREADS), (source, destination, head, body))
}
