//! Parameters, the memory spaces and atomics.

use cuda_std::f16;
use cuda_std::glam::{Mat4, Vec3};
use warpline::{Device, RawPointer};
use warpline_cuda_std_kernels::{self as own, Borrowed, Mixed, atomics, memory};

use super::runner::{Runner, Shape};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_runner: parameters, tiled_product, three_kinds_of_shared_memory, heap, float_atomics, integer_atomics,
            threads_wait_for_each_other;
        gpu_runners: pointers_know_their_space;
        once: raw_pointers_are_arguments;
    ]
}

fn parameters(runner: &Runner) -> Outcome {
    let device = &runner.device;
    let (values, none, mut out) =
        (device.upload(&[5_u32, 6, 7])?, device.zeros::<f64>(0)?, device.zeros::<f64>(17)?);
    let mixed = Mixed { flag: true, wide: 0.1, shape: own::Shape::Line(300) };
    launch!(
        runner,
        own::parameters,
        Shape::blocks(1, 1),
        value(200_u8),
        slice(&values),
        value(-4_i16),
        value(mixed),
        value(false),
        slice(&none),
        value(9_u128 << 100),
        pointer(&values),
        value('é'),
        value([1_u8, 2, 3]),
        value(Mat4::from_translation(Vec3::Y)),
        pointer(&values),
        value(Borrowed(None)),
        value(f16::from_f32(0.25)),
        slice(&mut out)
    )?;
    let integers = [200, 3, 7, -5, 1, 300, 0, 0, 9, 5, 233, 3, 5, -1].map(f64::from);
    assert_eq!(out.download()?, [&integers[..], &[0.1, 2.0, 0.25]].concat());
    Ok(())
}

fn tiled_product(runner: &Runner) -> Outcome {
    let (tile, side) = (memory::TILE as u32, 3 * memory::TILE);
    let small = |seed| Vec::from_iter(random::values::<u8>(seed, side * side).into_iter().map(f32::from));
    let (a, b, mut out) = (small(1), small(2), runner.device.zeros::<f32>(side * side)?);
    let (left, right, shape) =
        (runner.device.upload(&a)?, runner.device.upload(&b)?, Shape([3, 3, 1], [tile, tile, 1], 0));
    launch!(runner, memory::product, shape, slice(&left), slice(&right), value(side), pointer(&mut out))?;
    let cell = |cell: usize| (0..side).map(|k| a[cell / side * side + k] * b[k * side + cell % side]).sum();
    assert_same(&out.download()?, &Vec::from_iter((0..side * side).map(cell)), "product");
    Ok(())
}

fn three_kinds_of_shared_memory(runner: &Runner) -> Outcome {
    let mut values = random::values::<u32>(3, 20 * 64);
    let mut buffer = runner.device.upload(&values)?;
    launch!(runner, memory::rotate, Shape([20, 1, 1], [64, 1, 1], 1000), pointer(&mut buffer))?;
    values.chunks_mut(64).for_each(|block| block.rotate_left(1 + 7 + 33));
    assert_same(&buffer.download()?, &values, "rotated");
    Ok(())
}

fn pointers_know_their_space(runner: &Runner) -> Outcome {
    let mut out = runner.device.zeros::<[u32; 7]>(1)?;
    launch!(runner, memory::spaces, Shape::blocks(1, 1), pointer(&mut out))?;
    let [[tile, visits, flags @ ..]] = out.download()?[..] else { panic!("there is one result") };
    assert_eq!((tile, visits, flags), (5, 42, [1, 0, 1, 1, 1]));
    Ok(())
}

fn heap(runner: &Runner) -> Outcome {
    let mut out = runner.device.zeros::<[u8; 48]>(80)?;
    launch!(runner, memory::heap, Shape::blocks(2, 40), pointer(&mut out))?;
    for (own, text) in out.download()?.iter().enumerate() {
        let mut squares = [0, 1, 4, 9, 6, 5][..own % 7].to_vec();
        squares.sort();
        assert_eq!(
            str::from_utf8(text)?.trim_end_matches('\0'),
            format!("{squares:?} {:.2} {own} 0", own as f32 / 3.0)
        );
    }
    Ok(())
}

fn float_atomics(runner: &Runner) -> Outcome {
    let (device, values) =
        (&runner.device, Vec::from_iter(random::values::<i8>(4, 1001).into_iter().map(f32::from)));
    let (input, mut bins, mut total) =
        (device.upload(&values)?, device.zeros::<f32>(4)?, device.zeros::<f64>(1)?);
    launch!(
        runner,
        atomics::binned_sums,
        Shape::for_items(1001),
        slice(&input),
        slice(&mut bins),
        pointer(&mut total)
    )?;
    assert_eq!(bins.download()?, [0, 1, 2, 3].map(|bin| values.iter().skip(bin).step_by(4).sum::<f32>()));
    assert_eq!(total.download()?, [f64::from(values.iter().sum::<f32>())]);
    Ok(())
}

fn integer_atomics(runner: &Runner) -> Outcome {
    let (device, values) = (&runner.device, random::values::<i64>(5, 1001));
    let (input, mut least) = (device.upload(&values)?, device.upload(&[i64::MAX])?);
    let (mut figures, mut count) = (device.upload(&[i64::MIN, 0])?, device.zeros::<u32>(1)?);
    launch!(
        runner,
        atomics::integers,
        Shape::for_items(1001),
        slice(&input),
        pointer(&mut least),
        pointer(&mut figures),
        pointer(&mut count)
    )?;
    let all = |join: fn(i64, i64) -> i64| values.iter().copied().reduce(join).expect("there are values");
    assert_eq!(
        [least.download()?, figures.download()?].concat(),
        [all(i64::min), all(i64::max), all(|a, b| a ^ b)]
    );
    assert_eq!(count.download()?, [1001]);
    Ok(())
}

fn threads_wait_for_each_other(runner: &Runner) -> Outcome {
    let (mut turn, mut list) = (runner.device.zeros::<u32>(1)?, runner.device.zeros::<u32>(41)?);
    launch!(runner, atomics::in_turn, Shape::blocks(1, 40), pointer(&mut turn), pointer(&mut list))?;
    assert_eq!(list.download()?, Vec::from_iter((0..=40).map(|done| (40 - done..40).sum::<u32>())));
    Ok(())
}

fn raw_pointers_are_arguments() -> Outcome {
    let device = Device::emulator();
    let (bytes, mut out) = (device.upload(b"abc")?, device.zeros::<[u8; 32]>(3)?);
    // SAFETY: the buffer has two bytes from there on, and each of the three threads has a result.
    let (kernel, last_two) =
        unsafe { (own::libraries::digests(), RawPointer::new(bytes.view().address() + 1, 2)) };
    device.launch(kernel, 3, (last_two, &mut out))?;
    assert_eq!(out.download()?[2], <[u8; 32]>::from(<sha2::Sha256 as sha2::Digest>::digest(b"bc")));
    Ok(())
}
