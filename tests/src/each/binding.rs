//! What the Python package needs beyond the public API, on the emulator too.

use warpline::{Binary, Device, DeviceKind, JaggedView, PerRow, RowLayout, Sum, ToFloat};

use super::shapes::{jagged, offsets, shapes};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_device: the_gradient_of_a_softmax, repaired_offsets_are_valid]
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
