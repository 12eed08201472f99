//! The XOR/sum tree.

use std::io::Read;

use warpline::Device;
use warpline_device::kernels::xor_sum::tuning::{LEVEL_TILE, ROOT_TILE, ROOT_WAVES};

use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: root_and_levels_at_every_edge, readers_of_any_size, a_failing_reader_is_reported, warm_calls_stay_on_the_device;
        large: more_than_32_bits_of_bytes;
    ]
}

fn reference(bytes: &[u8]) -> Vec<Vec<u8>> {
    let second = |pair: &[u8]| pair.get(1).copied().unwrap_or(0);
    let mut levels = vec![if bytes.is_empty() {
        vec![0]
    } else {
        bytes.chunks(2).map(|pair| pair[0] ^ second(pair)).collect()
    }];
    while let Some(top) = levels.last().filter(|top| top.len() > 1) {
        levels.push(top.chunks(2).map(|pair| pair[0].wrapping_add(second(pair))).collect());
    }
    levels
}

fn assert_levels(found: &[Vec<u8>], expected: &[Vec<u8>], case: &str) {
    assert_eq!(found.len(), expected.len(), "{case}: the number of levels");
    for (level, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_same(found, expected, format_args!("{case}, level {level}"));
    }
}

fn root_and_levels_at_every_edge(device: &Device) -> Outcome {
    // Enough tiles for some of the emulator's blocks to take a second one.
    let most = (3 * ROOT_WAVES + 2) * ROOT_TILE;
    let bytes = random::values::<u8>(1, most + 32);
    let on_device = device.upload(&bytes)?;
    let mut tree = device.xor_sum_levels(on_device.slice(..0)?)?;
    for len in random::around(&[1, 4, 16, 32, 256, 512, LEVEL_TILE, ROOT_TILE, 1 << 16, most]) {
        for start in [0, 1, 6] {
            let (input, expected) =
                (on_device.slice(start..start + len)?, reference(&bytes[start..start + len]));
            assert_eq!(device.xor_sum(input)?, expected[expected.len() - 1][0], "{len} bytes from {start}");
            device.xor_sum_levels_into(input, &mut tree)?;
            assert_levels(&tree.download()?, &expected, &format!("{len} bytes from {start}"));
        }
    }
    Ok(())
}

/// Yields a few bytes at a time, and is interrupted in between, as a pipe may be.
struct Trickle<'a>(&'a [u8], fastrand::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = self.1.usize(..=buffer.len().min(999));
        if len == 0 { Err(std::io::ErrorKind::Interrupted.into()) } else { self.0.read(&mut buffer[..len]) }
    }
}

fn readers_of_any_size(device: &Device) -> Outcome {
    let check = |len: usize| -> Outcome {
        let bytes = random::values::<u8>(len as u64, len);
        let (expected, reader) = (reference(&bytes), || Trickle(&bytes, fastrand::Rng::with_seed(1)));
        assert_eq!(device.xor_sum_reader(reader())?, expected[expected.len() - 1][0], "{len} bytes");
        let mut levels: Vec<Vec<u8>> = Vec::new();
        device.xor_sum_levels_reader(reader(), |level, piece| -> Outcome {
            if level == levels.len() {
                levels.push(Vec::new());
            }
            levels[level].extend(piece);
            Ok(())
        })?;
        assert_levels(&levels, &expected, &format!("{len} bytes"));
        Ok(())
    };
    // This makes chunks of 4 KiB, and most inputs larger than the device's memory.
    device.set_memory_limit(20 << 10);
    random::around(&[1, 4096, 8192, 3 * 4096 + 100, 17 * 4096]).into_iter().try_for_each(check)?;
    device.set_memory_limit(usize::MAX);
    check(scaled(device, 300_001, 37_000_001))
}

fn a_failing_reader_is_reported(device: &Device) -> Outcome {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("the disk is on fire"))
        }
    }
    assert_refused(device.xor_sum_reader(b"abc".chain(Broken)), &["on fire"]);
    assert_eq!(device.xor_sum_reader(&b"abcd"[..])?, 10);
    Ok(())
}

fn warm_calls_stay_on_the_device(device: &Device) -> Outcome {
    let (input, mut root) = (device.upload(random::values::<u8>(2, 70_000))?, device.zeros(1)?);
    let mut tree = device.xor_sum_levels(&input)?;
    let before = device.counters();
    device.xor_sum_into(&input, &mut root)?;
    device.xor_sum_levels_into(&input, &mut tree)?;
    let after = device.counters();
    assert_eq!(
        (after.allocations, after.uploads, after.downloads),
        (before.allocations, before.uploads, before.downloads)
    );
    assert_refused(device.xor_sum_into(&input, &mut device.zeros(2)?), &["1 byte"]);
    Ok(())
}

fn more_than_32_bits_of_bytes(device: &Device) -> Outcome {
    let bytes = random::values::<u8>(3, (1 << 33) + 12_345);
    let (input, expected) = (device.upload(&bytes)?, reference(&bytes));
    assert_eq!(device.xor_sum(&input)?, expected[expected.len() - 1][0]);
    assert!(device.xor_sum_levels(&input)?.download()? == expected);
    Ok(())
}
