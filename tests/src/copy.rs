//! The element-wise copy.

use warpline::{Device, Pod};
use warpline_device::kernels::copy::tuning::{LINE, TILE};

use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: short_copies_at_every_alignment, lengths_around_tiles, elements_of_any_size, mismatches_are_refused;
        large: more_than_32_bits_of_bytes;
    ]
}

/// Copies each `(from, to, len)` into a lane of its own, and compares all, so that guard bytes count.
fn check<T: Pod + PartialEq + std::fmt::Debug>(device: &Device, copies: &[(usize, usize, usize)]) -> Outcome {
    let lane = copies
        .iter()
        .map(|&(from, to, len)| from.max(to) + len + 32)
        .max()
        .unwrap_or(0)
        .next_multiple_of(LINE);
    let source = random::values::<T>(1, lane);
    let mut expected = random::values::<T>(2, lane * copies.len());
    let (on_device, mut destination) = (device.upload(&source)?, device.upload(&expected)?);
    for (index, &(from, to, len)) in copies.iter().enumerate() {
        let to = index * lane + to;
        device.copy_into(on_device.slice(from..from + len)?, destination.slice_mut(to..to + len)?)?;
        expected[to..to + len].copy_from_slice(&source[from..from + len]);
    }
    assert_same(&destination.download()?, &expected, format_args!("lanes of {lane}"));
    Ok(())
}

fn short_copies_at_every_alignment(device: &Device) -> Outcome {
    // Destinations just below a cache line, so that even these lengths reach the vector path.
    let offsets = (0..=16).flat_map(|from| (LINE - 16..=LINE).map(move |to| (from, to)));
    check::<u8>(
        device,
        &offsets.flat_map(|(from, to)| (0..=65).map(move |len| (from, to, len))).collect::<Vec<_>>(),
    )
}

fn lengths_around_tiles(device: &Device) -> Outcome {
    let lengths =
        random::around(&[LINE, LINE + 16, 2 * LINE, TILE, TILE + 16, TILE + LINE, 3 * TILE + 2 * LINE]);
    let offsets = [(0, 0), (1, 6), (5, 0), (0, 5), (9, 9), (15, 1), (4, 16), (8, 127)];
    check::<u8>(
        device,
        &lengths.iter().flat_map(|&len| offsets.map(|(from, to)| (from, to, len))).collect::<Vec<_>>(),
    )?;
    check::<u8>(device, &[(3, 1, scaled(device, 100_003, 20_000_003))])
}

fn elements_of_any_size(device: &Device) -> Outcome {
    let copies = [(0, 0, 1), (1, 2, 1001), (3, 0, 5000)];
    check::<u16>(device, &copies)?;
    check::<[u8; 3]>(device, &copies)?;
    check::<u64>(device, &copies)?;
    check::<[u32; 5]>(device, &copies)?;
    assert_eq!(device.copy(&device.upload(&[1.5, -0.0, 2.0])?)?.download()?, [1.5, -0.0, 2.0]);
    assert!(device.copy(&device.zeros::<u32>(0)?)?.download()?.is_empty());
    Ok(())
}

fn mismatches_are_refused(device: &Device) -> Outcome {
    let (source, mut destination) = (device.zeros::<u8>(3)?, device.zeros::<u8>(4)?);
    assert_refused(device.copy_into(&source, &mut destination), &["3", "4"]);
    assert_refused(
        device.copy_into(&device.new_stream()?.zeros(4)?, &mut destination),
        &["source", "another device"],
    );
    assert_refused(device.new_stream()?.copy(&source), &["another device"]);
    Ok(())
}

fn more_than_32_bits_of_bytes(device: &Device) -> Outcome {
    let source = random::values::<u8>(3, (1 << 32) + 100_001);
    assert!(device.copy(device.upload(&source)?.slice(1..)?)?.download()? == source[1..]);
    Ok(())
}
