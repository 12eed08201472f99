//! Indices, barriers and warps.

use warpline::Device;
use warpline_cuda_std_kernels::threads as kernels;

use super::runner::{Runner, Shape};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_runner: indices, barriers_count_running_threads, masked_groups, shuffles_in_parts; once: wrong_masks_are_found]
}

fn indices(runner: &Runner) -> Outcome {
    let (grid, block) = ([2, 3, 2], [5, 4, 3]);
    let places = |[x, y, z]: [u32; 3]| (0..x * y * z).map(move |flat| [flat % x, flat / x % y, flat / x / y]);
    let mut expected = Vec::new();
    for outer in places(grid) {
        for (rank, inner) in (0..).zip(places(block)) {
            let [x, y, z] = [0, 1, 2].map(|axis| outer[axis] * block[axis] + inner[axis]);
            expected.push([x, y, z, y, x, 720, expected.is_empty().into(), rank % 32]);
        }
    }
    let mut out = runner.device.zeros::<[u32; 8]>(720)?;
    launch!(runner, kernels::places, Shape(grid, block, 0), pointer(&mut out))?;
    assert_same(&out.download()?, &expected, "places");
    Ok(())
}

fn barriers_count_running_threads(runner: &Runner) -> Outcome {
    for staying in [32_u32, 64, 96] {
        let mut out = runner.device.zeros::<[u32; 4]>(staying as usize)?;
        launch!(runner, kernels::block_votes, Shape::blocks(1, 96), value(staying), pointer(&mut out))?;
        let votes = [staying - staying.div_ceil(3), 1, 0, (staying > 40).into()];
        assert_same(&out.download()?, &vec![votes; staying as usize], staying);
    }
    Ok(())
}

fn masked_groups(runner: &Runner) -> Outcome {
    let values = random::values::<i32>(1, 32);
    let lanes_where =
        |test: &dyn Fn(i32) -> bool| (0..32).map(|lane| u32::from(test(values[lane])) << lane).sum::<u32>();
    let negative = lanes_where(&|value| value < 0);
    for mask in [!0, 1, 0xFFFF, 0x8421_0FF3, negative] {
        let (input, mut out) = (runner.device.upload(&values)?, runner.device.zeros::<[u32; 13]>(32)?);
        launch!(
            runner,
            kernels::groups,
            Shape::blocks(1, 32),
            value(mask),
            slice(&input),
            pointer(&mut out)
        )?;
        let expected = (0..32).map(|lane: usize| {
            let group = if mask >> lane & 1 == 1 { mask } else { !mask };
            let members = (0..32).filter(|other| group >> other & 1 == 1).map(|other| values[other]);
            let all =
                |join: fn(i32, i32) -> i32| members.clone().reduce(join).expect("it has the lane") as u32;
            let (below, alike) =
                (group & negative, group & lanes_where(&|value| value & 3 == values[lane] & 3));
            let one_sign = if below == 0 || below == group { group } else { 0 };
            let greatest = all(|a, b| (a as u32).max(b as u32) as i32);
            let [and, or, xor] = [all(|a, b| a & b), all(|a, b| a | b), all(|a, b| a ^ b)];
            let (every, any) = ((below == group).into(), (below != 0).into());
            [
                below,
                every,
                any,
                alike,
                alike,
                one_sign,
                all(i32::wrapping_add),
                all(i32::min),
                greatest,
                and,
                or,
                xor,
                1,
            ]
        });
        assert_same(&out.download()?, &Vec::from_iter(expected), format_args!("{mask:#x}"));
    }
    Ok(())
}

fn shuffles_in_parts(runner: &Runner) -> Outcome {
    for (operand, width) in [(0_u32, 32_u32), (5, 32), (31, 32), (3, 8), (9, 8), (1, 1)] {
        let mut out = runner.device.zeros::<[[u32; 2]; 4]>(32)?;
        launch!(
            runner,
            kernels::shuffles,
            Shape::blocks(1, 32),
            value(operand),
            value(width),
            pointer(&mut out)
        )?;
        let expected = (0..32).map(|lane| {
            let (part, place) = (lane / width, lane % width);
            let sources = [
                Some(part * width + operand % width),
                (place >= operand).then(|| lane - operand),
                (place + operand < width).then_some(lane + operand),
                ((lane ^ operand) / width <= part).then_some(lane ^ operand),
            ];
            sources.map(|source| [source.unwrap_or(lane), source.is_some().into()])
        });
        assert_same(&out.download()?, &Vec::from_iter(expected), format_args!("{operand} in {width}"));
    }
    Ok(())
}

fn wrong_masks_are_found() -> Outcome {
    for device in [Device::cpu(), Device::emulator()] {
        let runner = &Runner::new(&device, "");
        let left_out = launch!(runner, kernels::wrong_mask, Shape::blocks(1, 32), value(true));
        assert_refused(left_out, &["thread 3", "not in the mask 0xfffffff7", "threads.rs:"]);
        let absent = launch!(runner, kernels::wrong_mask, Shape::blocks(1, 32), value(false));
        assert_refused(absent, &["waits for the lanes 0xffffffff", "thread 3 waits at the barrier"]);
    }
    Ok(())
}
