//! What a long-running program asks of a whole GPU. These tests measure the card, so they run alone.

use warpline::{CopyRange, Cuts, Device, Error, Jagged, Matrix, Mutation, NO_NODE, Stats, Sum, Tree};

use crate::harness::{Outcome, Trial};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![large: ten_thousand_rounds_take_no_more_memory, a_full_card_stays_usable]
}

/// One operation of each family, on fresh buffers whose size follows `len`.
fn round(device: &Device, len: usize) -> warpline::Result<()> {
    let ones = device.upload(vec![1u32; len])?;
    let mut copy = device.copy(&ones)?;
    device.copy_ranges_into(&ones, &[CopyRange { source: 1, destination: 0, len: len - 1 }], &mut copy)?;
    assert_eq!(device.xor_sum(copy.view().cast()?)?, len as u8);
    assert_eq!(device.scan(&copy, Sum)?.slice(len - 1..)?.download()?, [len as u64]);

    let rows = device.upload(Jagged::from(vec![vec![2.0f64; len], vec![4.0]]))?;
    assert_eq!(device.reduce_rows(&rows, Sum)?.download()?, [2.0 * len as f64, 4.0]);
    assert_eq!(device.reduce_columns(&rows, Stats)?.download()?[0].mean(), Some(3.0));

    let side = len.isqrt();
    let matrix = device.upload(Matrix::from_vec(side, side, vec![1.0f32; side * side])?)?;
    let mut children = device.crossover(&device.stencil(&matrix)?, Cuts::random(0.5, 1))?;
    let mut genes = device.zero_matrix::<u8>(side, side)?;
    device.mutate(&mut genes, Mutation::flip_bits(0.1, 1), 1)?;
    device.stencil_in_place(&mut children)?;
    assert!(children.download()?.values().iter().all(|&cell| cell == 16.0));

    let chain: Vec<_> = std::iter::once(NO_NODE).chain(0..len as u32 - 1).collect();
    let tree = device.upload(&Tree::from_parents(&chain, &chain)?)?;
    let (mut pinned, other) = (device.pinned_zeros(len)?, device.new_stream()?);
    let mut depths = device.node_depths(&tree)?;
    depths.view().queue_download(&mut pinned)?;
    depths.move_to(&other)?;
    assert_eq!(pinned.values()?[len - 1], len as u32 - 1);
    Ok(())
}

/// The process's resident memory, where the system tells it.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}

fn ten_thousand_rounds_take_no_more_memory(device: &Device) -> Outcome {
    let lengths = random::values::<u16>(1, 500);
    let rounds = |count| {
        lengths.iter().cycle().take(count).try_for_each(|&len| round(device, 2 + usize::from(len / 8)))
    };
    let measure =
        || -> warpline::Result<_> { Ok((device.wait().and(device.available_memory())?, resident_bytes())) };
    rounds(2 * lengths.len())?;
    let before = measure()?;
    rounds(10_000)?;
    let after = measure()?;
    println!("free on the GPU and resident on the host: {before:?} before, {after:?} after");
    // The least that a leak in each round can take is 256 bytes on the GPU.
    assert!(after.0 + (1 << 20) > before.0, "GPU memory grew");
    assert!(after.1 <= before.1.map(|bytes| bytes + (2 << 20)), "host memory grew");
    Ok(())
}

fn a_full_card_stays_usable(device: &Device) -> Outcome {
    round(device, 5000)?;
    let free = device.available_memory()?;
    assert!(matches!(device.zeros::<u8>(free + (1 << 30)), Err(Error::OutOfMemory { .. })));
    let most = device.zeros::<u8>(free / 4 * 3)?;
    assert!(matches!(device.copy(&most), Err(Error::OutOfMemory { .. })));
    round(device, 5000)?;
    // The driver has this back only once the queued work has run.
    drop(most);
    assert_eq!(device.xor_sum(&device.zeros(free / 8 * 7)?)?, 0);
    Ok(())
}
