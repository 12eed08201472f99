//! The attribute form of a kernel, and what kernels can compute with.

use half::f16;
use warpline::{Device, Launch, Pod};
use warpline_device::{Atomic, Float, Kernel, SliceMut, param::Pointer};
use warpline_test_kernels::attribute as kernels;

use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: generic_kernels, patterns_and_core_atomics, atomics_of_every_type, tiny_sums_are_flushed,
            dynamic_shared_memory, remainders_are_exact, half_floats, methods_give_warplines_bits, namesakes,
            the_macros_keep_the_meaning_of_code;
    ]
}

fn generic_kernels(device: &Device) -> Outcome {
    let (values, mut out) = (device.upload(&[1.5_f32, -2.0])?, device.zeros(2)?);
    device.launch(kernels::scale(), 2, (&values, &device.upload(&[2.0])?, true, &mut out))?;
    assert_eq!(out.download()?, [-3.0, 4.0]);
    let (values, mut out) = (device.upload(&[0.1, 0.2, 0.3])?, device.zeros(2)?);
    device.launch(kernels::scale::<f64>(), 2, (values.slice(1..)?, values.slice(..1)?, false, &mut out))?;
    assert_eq!(out.download()?, [0.1 * 0.2, 0.1 * 0.3]);
    let no_factor = device.launch(kernels::scale::<f64>(), 2, (&values, values.slice(..0)?, false, &mut out));
    assert_refused(no_factor, &["empty buffer"]);

    let (values, mut sums) = (device.upload(Vec::from_iter(1..=11))?, device.zeros(5)?);
    device.launch(kernels::strided_sums::<3>(), 5, (&values, &mut sums))?;
    assert_eq!(sums.download()?, [22, 26, 18, 0, 0]);
    device.launch(kernels::strided_sums::<5>(), 5, (&values, &mut sums))?;
    assert_eq!(sums.download()?, [18, 9, 11, 13, 15]);
    Ok(())
}

fn patterns_and_core_atomics(device: &Device) -> Outcome {
    for len in [0, 1, 5000] {
        let (bytes, mut counts) = (random::values::<u8>(1, len), device.zeros(4)?);
        device.launch(kernels::count(), len + 1, (&device.upload(&bytes)?, [3, 9], 1, &mut counts))?;
        let count = |bits| 2 * bytes.iter().filter(|&&byte| byte % 4 == bits).count() as u32;
        assert_eq!(counts.download()?, [0, 1, 2, 3].map(count));
    }
    Ok(())
}

type AtomicKernel<T> = Kernel<(Pointer<&'static [T]>, SliceMut<T>)>;

fn atomics_of_every_type(device: &Device) -> Outcome {
    /// Every sum of these values is exact, so the order of the threads does not matter.
    fn check<T: Atomic + PartialOrd>(
        device: &Device,
        kernel: AtomicKernel<T>,
        from: fn(i32) -> T,
    ) -> Outcome {
        for range in [-900..800, -900..-3, 5..800] {
            let numbers: Vec<i32> =
                (0..1500).map(|seed| fastrand::Rng::with_seed(seed).i32(range.clone())).collect();
            let (values, start) = (Vec::from_iter(numbers.iter().copied().map(from)), from(numbers[7]));
            let mut figures = device.upload(&[from(0), from(0), start, start, start, start, from(0)])?;
            device.launch(kernel, values.len(), (&device.upload(&values)?, &mut figures))?;
            let pick = |wins: fn(&T, &T) -> bool| {
                values.iter().fold(start, |a, &b| if wins(&b, &a) { b } else { a })
            };
            let sum: i32 = numbers.iter().sum();
            let mut expected = bytes(&[from(sum), from(-sum), pick(T::lt), pick(T::gt)]);
            for join in [|a, b| a & b, |a, b| a | b, |a, b| a ^ b] as [fn(u8, u8) -> u8; 3] {
                let all = bytes(&values);
                let column = |byte| all.iter().copied().skip(byte).step_by(size_of::<T>()).reduce(join);
                expected.extend((0..size_of::<T>()).filter_map(column));
            }
            assert_same(&bytes(&figures.download()?), &expected, format_args!("{kernel:?} in {range:?}"));
        }
        Ok(())
    }
    check(device, kernels::every_atomic(), |number| number)?;
    check(device, kernels::every_atomic(), |number| number as u32)?;
    check(device, kernels::every_atomic(), |number| i64::from(number) << 33)?;
    check(device, kernels::every_atomic(), |number| number as f32)?;
    check(device, kernels::every_atomic(), |number| f64::from(number) / 8.0)
}

fn bytes<T: Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn tiny_sums_are_flushed(device: &Device) -> Outcome {
    let mut figures = device.zeros::<f32>(7)?;
    device.launch(kernels::every_atomic(), 1, (&device.upload(&[1e-40_f32])?, &mut figures))?;
    assert_eq!(figures.download()?[..4], [0.0, 0.0, 0.0, 1e-40]);
    Ok(())
}

fn dynamic_shared_memory(device: &Device) -> Outcome {
    // Every GPU allows 64 KiB.
    for len in [1, 100, 12 << 10, 15 << 10] {
        let values = random::values::<u32>(2, 3 * len);
        let mut buffer = device.upload(&values)?;
        device.launch(
            kernels::reverse_tiles(),
            Launch::blocks(3, 96).shared_memory(4 * len + 3),
            (&mut buffer,),
        )?;
        let tiles =
            values.chunks(len).flat_map(|tile| tile.iter().rev().map(|value| value.wrapping_add(tile[0])));
        assert_same(&buffer.download()?, &Vec::from_iter(tiles), len);
    }
    let too_much = Launch::blocks(1, 1).shared_memory(228 << 10);
    assert_refused(
        device.launch(kernels::reverse_tiles(), too_much, (&mut device.zeros(1)?,)),
        &["233472 bytes"],
    );
    Ok(())
}

/// A value's bits, or none for a NaN, whose bits differ between devices.
fn bits(value: impl Into<f64>) -> Option<u64> {
    Some(value.into()).filter(|value| !value.is_nan()).map(f64::to_bits)
}

fn remainders_are_exact(device: &Device) -> Outcome {
    let mut pairs: Vec<[f32; 2]> = bytemuck::cast_vec(random::values::<[u32; 2]>(3, 2000));
    pairs.extend([[1e10, 3.0], [-6.0, 3.0], [1.0, 0.0], [1.0, f32::INFINITY], [f32::MAX, 1e-45]]);
    let mut out = device.zeros(pairs.len())?;
    device.launch(kernels::remainders(), pairs.len(), (&device.upload(&pairs)?, &mut out))?;
    let found = Vec::from_iter(out.download()?.iter().map(|pair| pair.map(bits)));
    let expected = pairs.iter().map(|&[a, b]| [bits(a % b), bits(f64::from(a) * 1e9 % f64::from(b))]);
    assert_same(&found, &Vec::from_iter(expected), "remainders");
    assert_eq!(found[2000][0], bits(1.0));
    Ok(())
}

fn half_floats(device: &Device) -> Outcome {
    let pairs: Vec<[f16; 2]> = bytemuck::cast_vec(random::values::<[u16; 2]>(4, 5000));
    let mut out = device.zeros(pairs.len())?;
    device.launch(kernels::halves(), pairs.len(), (&device.upload(&pairs)?, &mut out))?;
    let expected = pairs.iter().map(|pair| {
        let [a, b] = pair.map(f32::from);
        [a + b, a * b, a / b, a * 0.3].map(|result| bits(f16::from_f32(result)))
    });
    let found = Vec::from_iter(out.download()?.iter().map(|results| results.map(bits)));
    assert_same(&found, &Vec::from_iter(expected), "halves");
    Ok(())
}

fn methods_give_warplines_bits(device: &Device) -> Outcome {
    let values = Vec::from_iter((1..2000).map(|step| step as f32 * 0.013 - 9.0));
    let mut out = device.zeros(values.len())?;
    device.launch(kernels::methods(), values.len(), (&device.upload(&values)?, &mut out))?;
    let expected = |&x: &f32| {
        let (cos, sin) = (Float::cos(x), Float::sin(x));
        let power = Float::ln(Float::powf(x.abs(), cos));
        [cos, Float::tanh(x), Float::exp(x), power, Float::sin_cos(x).0, Float::exp(-x) * sin, 2.0]
    };
    assert_same(&out.download()?, &Vec::from_iter(values.iter().map(expected)), "methods");
    // Otherwise this test would pass without the redirection.
    assert!(values.iter().any(|&x| Float::cos(x) != x.cos()));
    Ok(())
}

fn the_macros_keep_the_meaning_of_code(device: &Device) -> Outcome {
    let (one, mut floats) = (Launch::blocks(1, 1), device.zeros(1)?);
    device.launch(kernels::plain_calls(), one, (&mut floats,))?;
    assert_eq!(floats.download()?, [[12.0, 5.0, 5.0, 1.0]]);
    for kernel in [kernels::grouped(), kernels::grouped_in_the_macro()] {
        let mut out = device.zeros(1)?;
        device.launch(kernel, one, (&mut out,))?;
        assert_eq!(out.download()?, [[6, 9, 8]], "{kernel:?}");
    }
    Ok(())
}

fn namesakes(device: &Device) -> Outcome {
    let mut out = device.zeros(2)?;
    device.launch(kernels::first::namesake(), Launch::blocks(1, 1), (out.slice_mut(..1)?,))?;
    device.launch(kernels::second::namesake(), Launch::blocks(1, 1), (out.slice_mut(1..)?,))?;
    assert_eq!(out.download()?, [1, 2]);
    Ok(())
}
