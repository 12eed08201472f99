//! Launches the three kernels through cust.

#[cfg(test)]
#[path = "../../checks.rs"]
mod checks;

use cust::error::CudaResult;
use cust::prelude::*;
use device::TILE;

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/device.ptx"));
const THREADS: u32 = 256;

/// Opens the GPU and loads the kernels. The context must outlive the other two.
fn open() -> CudaResult<(Context, Module, Stream)> {
    Ok((cust::quick_init()?, Module::from_ptx(PTX, &[])?, Stream::new(StreamFlags::DEFAULT, None)?))
}

fn blocks(items: usize) -> u32 {
    items.div_ceil(THREADS as usize) as u32
}

fn copy(src: &[f32]) -> CudaResult<Vec<f32>> {
    let (_context, module, stream) = open()?;
    let (src, dst) = (src.as_dbuf()?, vec![0.0; src.len()].as_slice().as_dbuf()?);
    // A slice is two arguments: its address and its length.
    unsafe {
        launch!(module.copy<<<blocks(src.len()), THREADS, 0, stream>>>(
            src.as_device_ptr(), src.len(), dst.as_device_ptr()
        ))?;
    }
    stream.synchronize()?;
    dst.as_host_vec()
}

fn stencil(src: &[f32], side: usize) -> CudaResult<Vec<f32>> {
    let (_context, module, stream) = open()?;
    let (src, dst) = (src.as_dbuf()?, vec![0.0; src.len()].as_slice().as_dbuf()?);
    let (tiles, tile) = (side.div_ceil(TILE) as u32, TILE as u32);
    unsafe {
        launch!(module.stencil<<<(tiles, tiles), (tile, tile), 0, stream>>>(
            src.as_device_ptr(), src.len(), side, dst.as_device_ptr()
        ))?;
    }
    stream.synchronize()?;
    dst.as_host_vec()
}

fn xor_sum(bytes: &[u8]) -> CudaResult<u8> {
    let (_context, module, stream) = open()?;
    let (mut below, mut is_first) = (bytes.as_dbuf()?, true);
    while below.len() > 1 {
        let level = vec![0_u8; below.len().div_ceil(2)].as_slice().as_dbuf()?;
        unsafe {
            launch!(module.xor_sum_level<<<blocks(level.len()), THREADS, 0, stream>>>(
                below.as_device_ptr(), below.len(), is_first, level.as_device_ptr()
            ))?;
        }
        stream.synchronize()?;
        (below, is_first) = (level, false);
    }
    Ok(below.as_host_vec()?[0])
}

fn main() -> CudaResult<()> {
    let values = [1.0, 2.0, 3.0, 4.0];
    println!("copy of {values:?}: {:?}", copy(&values)?);
    println!("stencil of the same, in two rows: {:?}", stencil(&values, 2)?);
    println!("root of the XOR/sum tree over \"abcde\": {}", xor_sum(b"abcde")?);
    Ok(())
}
