//! Users' kernels: their arguments, and the device crate's building blocks.

use warpline::{Device, Launch, Matrix};
use warpline_test_kernels::basics::{self, compose};

use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: the_macros_need_no_prelude, each_use_of_the_macro_is_an_array, block_collectives_in_any_shape, warp_exchanges, atomics, parameters_of_odd_sizes, matrices, bad_launches_are_refused;
        gpu: a_kernel_without_ptx_is_refused;
        once: sealed_traits_leave_names_free;
    ]
}

fn block_collectives_in_any_shape(device: &Device) -> Outcome {
    for block in [[1, 1, 1], [31, 1, 1], [32, 1, 1], [33, 1, 1], [7, 5, 3], [16, 16, 1], [1024, 1, 1]] {
        let threads = block.iter().product::<u32>() as usize;
        let maps: Vec<_> = random::values::<[u32; 2]>(1, threads).iter().map(|&[a, b]| [a | 1, b]).collect();
        let mut out = device.zeros(threads)?;
        device.launch(
            basics::block_collectives(),
            Launch::new([1; 3], block),
            (&device.upload(&maps)?, &mut out),
        )?;
        let first = |count: usize| maps[..count].iter().copied().fold([1, 0], compose);
        let expected: Vec<_> =
            (0..threads).map(|rank| [first(threads), first(rank + 1), first(rank), first(threads)]).collect();
        assert_same(&out.download()?, &expected, format_args!("{block:?}"));
    }
    Ok(())
}

fn each_use_of_the_macro_is_an_array(device: &Device) -> Outcome {
    let mut out = device.zeros(1)?;
    device.launch(basics::twins(), Launch::blocks(1, 1), (&mut out,))?;
    assert_eq!(out.download()?, [[1, 2]]);
    Ok(())
}

fn the_macros_need_no_prelude(device: &Device) -> Outcome {
    let mut out = device.zeros(1)?;
    device.launch(warpline_test_kernels::hygiene::seven(), Launch::blocks(1, 1), (&mut out,))?;
    assert_eq!(out.download()?, [7]);
    let mut out = device.zeros(1)?;
    device.launch(warpline_test_kernels::hygiene::eight(), 1, (true, &device.zeros(0)?, &mut out))?;
    assert_eq!(out.download()?, [8.0]);
    Ok(())
}

/// Each of these names is also that of an item which one of the traits has for itself.
fn sealed_traits_leave_names_free() -> Outcome {
    use warpline::{Fitness, Gene, Number, StencilValue, TreeValue, io};
    macro_rules! own {
        ($($name:ident)*) => {
            #[allow(clippy::wrong_self_convention)]
            trait Own: Copy {
                const LEAST: u32 = 1;
                $(fn $name(self) -> u32 { 1 })*
            }
            impl<T: Copy> Own for T {}
        };
    }
    own!(is_nan from_f64 plus reset kernel stencil compute round_f64 widen);
    fn float<T: Own + Number + Gene + Fitness + StencilValue + TreeValue + io::Real>(value: T) -> u32 {
        let by_path = [T::from_f64, T::reset, T::kernel, T::stencil, T::compute, T::round_f64];
        T::LEAST + value.is_nan() + value.plus() + by_path.map(|item| item(value)).iter().sum::<u32>()
    }
    fn word<T: Own + warpline_device::Atomic>(value: T) -> u32 {
        value.widen()
    }
    assert_eq!((float(0.0_f32), word(0_u32)), (9, 1));
    Ok(())
}

fn a_kernel_without_ptx_is_refused(device: &Device) -> Outcome {
    warpline_device::kernel! { fn echo() {} }
    assert_refused(device.launch(echo(), 1, ()), &["echo", "no PTX", "build.rs"]);
    Ok(())
}

fn warp_exchanges(device: &Device) -> Outcome {
    let (values, mut out) = (random::values::<u64>(2, 32), device.zeros(32)?);
    device.launch(basics::warp_exchanges(), Launch::blocks(1, 32), (&device.upload(&values)?, &mut out))?;
    let odd = (0..32).map(|lane| (values[lane] % 2) << lane).sum();
    let expected = |lane: usize| {
        let from = |source: usize| *values.get(source).unwrap_or(&values[lane]);
        [values[5], from(lane.wrapping_sub(3)), from(lane + 3), values[lane ^ 9], odd]
    };
    assert_same(&out.download()?, &(0..32).map(expected).collect::<Vec<_>>(), "lanes");
    Ok(())
}

fn atomics(device: &Device) -> Outcome {
    let values: Vec<u64> =
        random::values::<u64>(3, 3000).iter().map(|value| value & 0x00FF_0F0F_FFFF_FFFF).collect();
    let (mut figures, mut counts) = (device.upload(&[0, u64::MAX, 0, 0])?, device.zeros(16)?);
    device.launch(basics::atomics(), values.len(), (&device.upload(&values)?, &mut figures, &mut counts))?;
    let all = |join: fn(u64, u64) -> u64| values.iter().copied().reduce(join).expect("there are values");
    assert_eq!(
        figures.download()?,
        [all(u64::wrapping_add), all(u64::min), all(u64::max), all(|a, b| a | b)]
    );
    let count = |bits| values.iter().filter(|&&value| value % 16 == bits).count() as u32;
    assert_eq!(counts.download()?, (0..16).map(count).collect::<Vec<_>>());
    Ok(())
}

fn parameters_of_odd_sizes(device: &Device) -> Outcome {
    let mut out = device.zeros(5)?;
    device.launch(basics::echo(), 1, (200, 0.1, (), [1, 2, 3], -4, &mut out))?;
    assert_eq!(out.download()?, [200.0, 0.1, 1.0, 3.0, -4.0]);
    Ok(())
}

fn matrices(device: &Device) -> Outcome {
    let source = Matrix::from_vec(3, 1031, random::values::<u16>(4, 3 * 1031))?;
    let mut out = device.zero_matrix(1031, 3)?;
    device.launch(basics::transpose(), 3, (&device.upload(&source)?, &mut out))?;
    let out = out.download()?;
    assert!((0..3).all(|row| (0..1031).all(|column| out[column][row] == source[row][column])));
    Ok(())
}

fn bad_launches_are_refused(device: &Device) -> Outcome {
    let echo = |launch, out: &mut _| device.launch(basics::echo(), launch, (1, 0.0, (), [0; 3], 0, out));
    let mut out = device.zeros::<f64>(5)?;
    assert_refused(echo(Launch::blocks(1, 1025), &mut out), &["echo", "1024"]);
    assert_refused(echo(Launch::new([1, 70_000, 1], [1; 3]), &mut out), &["65535"]);
    assert_refused(echo(Launch::for_items(1), &mut Device::cpu().zeros(5)?), &["another device"]);
    echo(Launch::for_items(0), &mut out)?;
    assert_eq!(out.download()?, [0.0; 5]);
    Ok(())
}
