//! Runs the kernels without a GPU. On the host, `#[kernel]` makes a handle that warpline can launch.

#[path = "../../checks.rs"]
mod checks;

use device::TILE;
use warpline::{Device, Launch, Result};

fn copy(src: &[f32]) -> Result<Vec<f32>> {
    let emulator = Device::emulator();
    let (src, mut dst) = (emulator.upload(src)?, emulator.zeros(src.len())?);
    emulator.launch(unsafe { device::copy() }, src.len(), (&src, &mut dst))?;
    dst.download()
}

fn stencil(src: &[f32], side: usize) -> Result<Vec<f32>> {
    let emulator = Device::emulator();
    let (src, mut dst) = (emulator.upload(src)?, emulator.zeros(src.len())?);
    let tiles = side.div_ceil(TILE) as u32;
    let shape = Launch::new([tiles, tiles, 1], [TILE as u32, TILE as u32, 1]);
    emulator.launch(unsafe { device::stencil() }, shape, (&src, side, &mut dst))?;
    dst.download()
}

fn xor_sum(bytes: &[u8]) -> Result<u8> {
    let emulator = Device::emulator();
    let (mut below, mut is_first) = (emulator.upload(bytes)?, true);
    while below.len() > 1 {
        let mut level = emulator.zeros(below.len().div_ceil(2))?;
        emulator.launch(unsafe { device::xor_sum_level() }, level.len(), (&below, is_first, &mut level))?;
        (below, is_first) = (level, false);
    }
    Ok(below.download()?[0])
}
