//! The batched copy.

use std::fmt::Debug;

use warpline::{CopyRange, Device, Pod};
use warpline_device::kernels::batch::tuning::{LIGHT, LINE, SHARE, SHORT, TINY};

use super::{apart, every_alignment, room};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: short_ranges_at_every_alignment, lengths_around_shares, mixed_sizes_in_any_order,
            many_heavy_groups, ranges_that_touch_the_ends_of_the_buffers, elements_of_any_size, nothing_to_copy,
            bad_host_ranges_are_refused, bad_device_ranges_are_skipped_and_reported, overlap_on_the_device,
            warm_calls_allocate_nothing;
        large: offsets_past_32_bits, more_ranges_than_one_launch_takes;
    ]
}

fn listed(jobs: &[[usize; 3]]) -> Vec<CopyRange> {
    jobs.iter().map(|&[source, destination, len]| CopyRange { source, destination, len }).collect()
}

fn reference<T: Copy>(source: &[T], jobs: &[[usize; 3]], destination: &mut [T]) {
    for &[from, to, len] in jobs {
        destination[to..to + len].copy_from_slice(&source[from..from + len]);
    }
}

/// Copies `jobs` from the host's list and from the device's, and compares all, so that guard bytes count.
fn check<T: Pod + PartialEq + Debug>(device: &Device, jobs: &[[usize; 3]]) -> Outcome {
    let ([from_len, to_len], mut ranges) = (room(jobs), listed(jobs));
    let (source, before) = (random::values::<T>(1, from_len), random::values::<T>(2, to_len));
    let mut expected = before.clone();
    reference(&source, jobs, &mut expected);
    let source = device.upload(source)?;
    let (mut first, mut second) = (device.upload(&before)?, device.upload(before)?);
    device.copy_ranges_into(&source, &ranges, &mut first)?;
    assert_same(&first.download()?, &expected, "ranges on the host");

    // Empty ranges at the end steer the same jobs to the kernel for tiny ranges.
    let padding = (to_len * size_of::<T>() / TINY + 1).min(1 << 20);
    ranges.resize(ranges.len().max(padding), CopyRange::default());
    device.copy_device_ranges_into(&source, &device.upload(ranges)?, &mut second)?;
    assert_same(&second.download()?, &expected, "ranges on the device");
    Ok(())
}

/// Jobs whose destinations follow each other, most without a gap, from random places.
fn packed(seed: u64, count: usize, mut len: impl FnMut(&mut fastrand::Rng) -> usize) -> Vec<[usize; 3]> {
    let (mut random, mut end) = (fastrand::Rng::with_seed(seed), 3);
    let job = |_| {
        let (to, len) = (end + usize::from(random.u8(..8) == 0), len(&mut random));
        end = to + len;
        [random.usize(..5000), to, len]
    };
    (0..count).map(job).collect()
}

fn short_ranges_at_every_alignment(device: &Device) -> Outcome {
    check::<u8>(device, &every_alignment())
}

fn lengths_around_shares(device: &Device) -> Outcome {
    let edges =
        [SHORT as usize, LINE, 2048, SHARE, LIGHT, LIGHT + 16, LIGHT + SHARE, LIGHT + SHARE + LINE, 1 << 16];
    for len in random::around(&edges) {
        check::<u8>(device, &[[0, 0, len]])?;
        check::<u8>(device, &[[1, 6, len]])?;
    }
    // Whole groups on both sides of the heaviest that one warp copies, and with the most bytes in their ends.
    for len in random::around(&[46, 61, LIGHT / 32, LIGHT / 32 + 16]) {
        check::<u8>(device, &apart([[0, 1, len]; 65]))?;
        check::<u8>(device, &apart([[16, 0, len]; 33]))?;
    }
    Ok(())
}

fn mixed_sizes_in_any_order(device: &Device) -> Outcome {
    let count = scaled(device, 1500, 60_000);
    let skewed = |random: &mut fastrand::Rng| match random.u32(..500) {
        0 => random.usize(..100_000),
        1..50 => random.usize(..2000),
        50..150 => 0,
        _ => random.usize(..40),
    };
    let mut jobs = packed(1, count, skewed);
    check::<u8>(device, &jobs)?;
    fastrand::Rng::with_seed(2).shuffle(&mut jobs);
    check::<u8>(device, &jobs)?;
    for longest in [1, 31, 199] {
        check::<u8>(device, &packed(3, count + 1, |random| random.usize(1..=longest)))?;
    }
    Ok(())
}

/// Enough of them that the search through their queue takes two steps on the emulator, and three elsewhere.
fn many_heavy_groups(device: &Device) -> Outcome {
    check::<u8>(
        device,
        &packed(4, 32 * scaled(device, 40, 1100), |random| random.usize(LIGHT / 32..LIGHT / 24)),
    )
}

/// The emulator fails on any read outside the views, where the vectors around a range must stop.
fn ranges_that_touch_the_ends_of_the_buffers(device: &Device) -> Outcome {
    let (values, before) = (random::values::<u8>(5, 120), random::values::<u8>(6, 120));
    let source = device.upload(&values)?;
    for (from, to) in (0..16).flat_map(|from| [0, 1, 8, 15].map(|to| (from, to))) {
        for len in [16, 32, 47, 61, 62, 100] {
            let (mut destination, mut expected) = (device.upload(&before)?, before.clone());
            let (from_part, to_part) =
                (source.slice(from..from + len)?, destination.slice_mut(to..to + len)?);
            device.copy_ranges_into(from_part, &listed(&[[0, 0, len]]), to_part)?;
            reference(&values, &[[from, to, len]], &mut expected);
            assert_same(&destination.download()?, &expected, format_args!("{len} bytes from {from} to {to}"));
        }
    }
    Ok(())
}

fn elements_of_any_size(device: &Device) -> Outcome {
    let mut jobs = packed(7, 200, |random| random.usize(..30));
    jobs.push([1, 10_001, 20_000]);
    check::<u16>(device, &jobs)?;
    check::<[u8; 3]>(device, &jobs)?;
    check::<u32>(device, &jobs)?;
    check::<[u64; 3]>(device, &jobs)
}

fn nothing_to_copy(device: &Device) -> Outcome {
    check::<u8>(device, &[])?;
    // An empty range overlaps nothing, and may lie at the very end.
    check::<u8>(device, &[[0, 0, 50], [9, 25, 0], [50, 50, 0]])?;
    let (source, mut destination) = (device.zeros::<u8>(0)?, device.zeros(0)?);
    device.copy_ranges_into(&source, &[CopyRange::default(); 40_000], &mut destination)?;
    Ok(device.wait()?)
}

fn bad_host_ranges_are_refused(device: &Device) -> Outcome {
    let (source, mut destination) = (device.upload(&[1u32; 10])?, device.zeros::<u32>(20)?);
    let mut copy = |jobs: &[[usize; 3]]| device.copy_ranges_into(&source, &listed(jobs), &mut destination);
    assert_refused(copy(&[[0, 0, 1], [8, 1, 3]]), &["range 1", "8..11", "source", "10"]);
    assert_refused(copy(&[[0, 18, 3]]), &["range 0", "18..21", "destination", "20"]);
    assert_refused(copy(&[[0, 21, 0]]), &["range 0", "destination"]);
    assert_refused(copy(&[[2, 2, usize::MAX]]), &["range 0", "source"]);
    assert_refused(copy(&[[0, 0, 5], [0, 4, 2]]), &["ranges 0 and 1", "overlap", "0..5", "4..6"]);
    assert_refused(copy(&[[0, 12, 1], [0, 0, 5], [0, 11, 0], [0, 10, 9]]), &["ranges 0 and 3", "overlap"]);
    assert_eq!(destination.download()?, [0; 20]);

    // Neighbours overlap at every power of two, where the check is divided among threads.
    let mut destination = device.zeros::<u32>(40_000)?;
    for position in (10..16).map(|bits| 1 << bits) {
        let mut jobs: Vec<_> = (0..40_000).map(|to| [0, to, 1]).collect();
        jobs[position - 1][2] = 2;
        let copied = device.copy_ranges_into(&source, &listed(&jobs), &mut destination);
        assert_refused(copied, &["overlap", &position.to_string()]);
    }

    let other = device.new_stream()?;
    assert_refused(other.copy_ranges_into(&source, &[], &mut other.zeros(1)?), &["source", "another device"]);
    let copied = device.copy_device_ranges_into(&source, &other.zeros(1)?, &mut destination);
    assert_refused(copied, &["ranges", "another device"]);
    Ok(())
}

fn bad_device_ranges_are_skipped_and_reported(device: &Device) -> Outcome {
    let mut jobs = packed(8, 100, |random| random.usize(..LIGHT / 40));
    jobs[70] = [0, 0, 0];
    let [from_len, to_len] = room(&jobs);
    let (source, mut expected) = (random::values::<u32>(9, from_len), vec![0; to_len]);
    reference(&source, &jobs, &mut expected);
    let source = device.upload(source)?;
    // The last two come back into the buffers if their sums or their sizes in bytes wrap.
    for bad in
        [[from_len - 1, 0, 2], [0, to_len, 1], [0, to_len + 1, 0], [1, 1, usize::MAX], [1 << 62, 1 << 62, 1]]
    {
        jobs[70] = bad;
        let mut destination = device.zeros(to_len)?;
        device.copy_device_ranges_into(&source, &device.upload(listed(&jobs))?, &mut destination)?;
        assert_refused(destination.download(), &["range 70", "outside"]);
        assert_same(&destination.download()?, &expected, format_args!("{bad:?}"));
    }
    Ok(())
}

fn overlap_on_the_device(device: &Device) -> Outcome {
    let len = scaled(device, 30_000, 1_000_000);
    let (source, mut destination) = (random::values::<u8>(10, len + 3), device.zeros(len + 2)?);
    let ranges = device.upload(listed(&[0, 1, 2, 3].map(|from| [from, 1, len])))?;
    device.copy_device_ranges_into(&device.upload(&source)?, &ranges, &mut destination)?;
    let found = destination.download()?;
    assert_eq!([found[0], found[len + 1]], [0, 0]);
    assert!(found[1..=len].iter().zip(source.windows(4)).all(|(byte, candidates)| candidates.contains(byte)));
    Ok(())
}

fn warm_calls_allocate_nothing(device: &Device) -> Outcome {
    let ranges = listed(&[[0, 1, 30_000], [5, 0, 1]]);
    let (source, on_device, mut destination) =
        (device.zeros::<u8>(30_000)?, device.upload(&ranges)?, device.zeros(30_001)?);
    device.copy_ranges_into(&source, &ranges, &mut destination)?;
    let warm = device.counters();
    device.copy_device_ranges_into(&source, &on_device, &mut destination)?;
    assert_eq!((device.counters().uploads, device.counters().downloads), (warm.uploads, warm.downloads));
    device.copy_ranges_into(&source, &ranges, &mut destination)?;
    assert_eq!(device.counters().allocations, warm.allocations);
    Ok(())
}

fn offsets_past_32_bits(device: &Device) -> Outcome {
    const FAR: usize = 1 << 32;
    let mut jobs = packed(11, 5000, |random| random.usize(..300));
    for job in &mut jobs {
        *job = [job[0] + FAR, job[1] + FAR + 2000, job[2]];
    }
    jobs.push([7, 1, FAR + 1001]);
    check::<u8>(device, &jobs)
}

fn more_ranges_than_one_launch_takes(device: &Device) -> Outcome {
    let count = warpline_device::kernels::batch::MAX_RANGES + 1000;
    check::<u8>(device, &packed(12, count, |random| random.usize(..8)))
}
