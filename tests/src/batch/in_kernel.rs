//! Copy and fill inside a user's kernel.

use std::fmt::Debug;

use warpline::{Device, Launch, Pod};
use warpline_device::{Kernel, Slice, SliceMut};
use warpline_test_kernels::copy::{self as kernels, BLOCK, STAGE, THREAD, WARP};

use super::{apart, every_alignment, room};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: short_spans_at_every_alignment, blocks_of_any_shape, elements_of_any_size, shared_memory;
        once: unequal_lengths_fail_the_launch;
    ]
}

type Spans<T> = Kernel<(u32, u32, Slice<[usize; 3]>, Slice<T>, SliceMut<T>)>;

/// Copies and fills `jobs` with each team, in buffers that start `skew` bytes past an aligned address.
fn check<T: Pod + PartialEq + Debug>(
    device: &Device,
    kernel: Spans<T>,
    block: [u32; 3],
    skew: usize,
    jobs: &[[usize; 3]],
) -> Outcome {
    let [source, before] =
        room(jobs).map(|len| random::values::<u8>(len as u64, skew + len * size_of::<T>()));
    let (on_device, list) = (device.upload(&source)?, device.upload(jobs)?);
    let threads = block.iter().product::<u32>();
    for fill in [false, true] {
        let mut expected = before.clone();
        let from_cells: &[T] = &bytemuck::pod_collect_to_vec(&source[skew..]);
        let mut cells: Vec<T> = bytemuck::pod_collect_to_vec(&before[skew..]);
        for &[from, to, len] in jobs {
            for i in 0..len {
                cells[to + i] = from_cells[if fill { from } else { from + i }];
            }
        }
        expected[skew..].copy_from_slice(bytemuck::cast_slice(&cells));
        for (team, teams) in [(THREAD, threads), (WARP, threads.div_ceil(32)), (BLOCK, 1)] {
            let mut destination = device.upload(&before)?;
            let (from, to) = (on_device.slice(skew..)?.cast()?, destination.slice_mut(skew..)?.cast()?);
            let launch = Launch::new([(jobs.len() as u32).div_ceil(teams), 1, 1], block);
            device.launch(kernel, launch, (team, u32::from(fill), &list, from, to))?;
            assert_same(
                &destination.download()?,
                &expected,
                format_args!("team {team} of {block:?}, fill {fill}"),
            );
        }
    }
    Ok(())
}

fn at_some_offsets(lengths: &[usize]) -> Vec<[usize; 3]> {
    let offsets = [(0, 0), (1, 6), (5, 0), (0, 3), (9, 9), (15, 1)];
    apart(lengths.iter().flat_map(|&len| offsets.map(|(from, to)| [from, to, len])))
}

fn short_spans_at_every_alignment(device: &Device) -> Outcome {
    check(device, kernels::spans_of_u8(), [3, 2, 1], 0, &every_alignment())
}

fn blocks_of_any_shape(device: &Device) -> Outcome {
    for block in [[1, 1, 1], [32, 1, 1], [33, 1, 1], [7, 5, 3], [16, 16, 1]] {
        let round = 16 * block.iter().product::<u32>() as usize;
        let jobs = at_some_offsets(&random::around(&[1, 40, round, 2 * round + 16, 4 * round, 5 * round]));
        check(device, kernels::spans_of_u8(), block, 0, &jobs)?;
    }
    Ok(())
}

fn elements_of_any_size(device: &Device) -> Outcome {
    let (block, jobs) = ([5, 4, 2], at_some_offsets(&[0, 1, 2, 3, 7, 15, 16, 17, 33, 700]));
    check(device, kernels::spans_of_u16(), block, 0, &jobs)?;
    check(device, kernels::spans_of_u64(), block, 0, &jobs)?;
    check(device, kernels::spans_of_3_bytes(), block, 1, &jobs)?;
    check(device, kernels::spans_of_4_bytes(), block, 0, &jobs)?;
    check(device, kernels::spans_of_4_bytes(), block, 3, &jobs)?;
    check(device, kernels::spans_of_11_bytes(), block, 0, &jobs)?;
    check(device, kernels::spans_of_5_words(), block, 4, &jobs)
}

fn shared_memory(device: &Device) -> Outcome {
    let jobs = at_some_offsets(&[0, 1, 15, 16, 17, 47, 48, 65, 513, STAGE / 2 - 17]);
    let [source, mut expected] = room(&jobs).map(|len| random::values::<u8>(len as u64, len));
    let mut destination = device.upload(&expected)?;
    device.launch(
        kernels::through_shared(),
        Launch::new([jobs.len() as u32, 1, 1], [6, 4, 3]),
        (&device.upload(&jobs)?, &device.upload(&source)?, &mut destination),
    )?;
    for [from, to, len] in jobs {
        expected[to..to + len].copy_from_slice(&source[from + 1..from + 1 + len]);
        expected[to + len] = 7;
    }
    assert_same(&destination.download()?, &expected, "through shared memory");
    Ok(())
}

fn unequal_lengths_fail_the_launch() -> Outcome {
    let device = Device::emulator();
    for (from, to) in [(40, 41), (41, 40)] {
        let launched = device.launch(kernels::whole(), 1, (&device.zeros(from)?, &mut device.zeros(to)?));
        assert_refused(launched, &["41 elements", "length 40", "copy.rs"]);
    }
    Ok(())
}
