//! What the Python package needs beyond the public API, on the emulator too.

use warpline::{Binary, Device, DeviceKind, JaggedView, PerColumn, PerRow, RowLayout, Sum, ToFloat};

use super::shapes::{Sample, jagged, offsets, positions, shapes};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_device: the_gradient_of_a_softmax, numbers_are_broadcast, repaired_offsets_are_valid]
}

/// Small whole numbers keep every sum exact.
fn gradients<T: ToFloat<Float = T> + From<i16>>(device: &Device) -> Outcome {
    for (number, shape) in shapes(device, (32 << 10) / size_of::<T>()).into_iter().enumerate() {
        let small = |seed| {
            move |len| {
                Vec::from_iter(
                    random::values::<u8>(seed, len).into_iter().map(|byte| i16::from(byte % 3) - 1),
                )
            }
        };
        let (results, gradients) = (jagged(&shape, small(1)), jagged(&shape, small(2)));
        let mut expected = Vec::new();
        for (y, g) in results.iter_rows().zip(gradients.iter_rows()) {
            let sum: i16 = y.iter().zip(g).map(|(y, g)| y * g).sum();
            expected.extend(y.iter().zip(g).map(|(y, g)| T::from(y * (g - sum))));
        }
        let (results, gradients) =
            (device.upload(results.map(T::from))?, device.upload(gradients.map(T::from))?);
        let mut out = device.zeros(expected.len())?;
        let queued = device.__softmax_gradient(results.view(), gradients.values(), out.view_mut());
        if device.kind() == DeviceKind::Cpu {
            assert_refused(queued, &["only a GPU"]);
            break;
        }
        assert_same(&queued.and_then(|()| out.download())?, &expected, format_args!("shape {number}"));
    }
    Ok(())
}

fn the_gradient_of_a_softmax(device: &Device) -> Outcome {
    gradients::<f32>(device).and_then(|()| gradients::<f64>(device))
}

fn numbers_are_broadcast(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device, tile: usize) -> Outcome {
        for (case, shape) in shapes(device, tile).iter().enumerate() {
            let (layout, positions) =
                (RowLayout::from_host_offsets(device, &offsets(shape))?, positions(shape));
            let (len, numbers) =
                (positions.len(), random::values::<T>(1, layout.rows().max(layout.columns())));
            let (uploaded, mut out) = (device.upload(&numbers)?, device.zeros(2 * len + 2)?);
            let (by_row, by_column) = (uploaded.slice(..layout.rows())?, uploaded.slice(..layout.columns())?);
            device.__broadcast(&layout, PerRow(by_row), out.slice_mut(..len)?)?;
            device.__broadcast(&layout, PerColumn(by_column), out.slice_mut(len + 1..2 * len + 1)?)?;
            let mut expected = vec![T::zeroed(); 2 * len + 2];
            for (at, &(row, column)) in positions.iter().enumerate() {
                (expected[at], expected[len + 1 + at]) = (numbers[row], numbers[column]);
            }
            assert_same(&out.download()?, &expected, format_args!("shape {case}"));
            assert_refused(
                device.__broadcast(&layout, PerRow(by_row), out.view_mut()),
                &["one for each value"],
            );
        }
        Ok(())
    }
    check::<u8>(device, 512).and_then(|()| check::<u32>(device, 512)).and_then(|()| check::<u64>(device, 256))
}

fn repaired_offsets_are_valid(device: &Device) -> Outcome {
    let valid = offsets(&[0, 3, 0, 4, 2]);
    let cases: [(&[u64], &[u64]); 4] = [
        (&valid, &valid),
        (&[5, 4, 2, u64::MAX, 1], &[0, 4, 4, 9, 9]),
        (&[7, 7], &[0, 9]),
        (&[0, 3, 6, 9], &[0, 3, 6, 9]),
    ];
    let ones = device.upload(&[1_u64; 9])?;
    for (given, expected) in cases {
        let layout = RowLayout::__repaired(device.upload(given)?.view(), 9)?;
        assert_eq!(layout.offsets().download()?, expected);
        let rows = JaggedView::new(&ones, &layout)?;
        let lengths = device.map_with(rows, Binary::Mul, PerRow(&device.reduce_rows(rows, Sum)?))?;
        let each = expected.array_windows().flat_map(|[start, end]| (*start..*end).map(move |_| end - start));
        assert_eq!(lengths.values().download()?, Vec::from_iter(each));
    }
    assert_eq!(RowLayout::__repaired(device.upload(&[3])?.view(), 0)?.rows(), 0);
    Ok(())
}
