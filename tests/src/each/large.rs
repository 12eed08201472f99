//! More than 2^32 values, made and checked on the device.

use warpline::{Binary, Cast, Compare, Device, DeviceJagged, Max, Min, PerRow, RowLayout, Sum};

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![large: more_than_32_bits_of_values]
}

fn more_than_32_bits_of_values(device: &Device) -> Outcome {
    const GIANT: u64 = (1 << 32) + 12_345;
    let lengths = [GIANT, 0, 1, 50, 9000, 0, 777];
    let layout = RowLayout::from_lengths(device.upload(&lengths)?)?;
    let mut zeros = DeviceJagged::new(device.zeros::<u8>(layout.value_count())?, layout)?;
    // One value near the end of the giant row stands out.
    zeros.values_mut().slice(GIANT as usize - 9..GIANT as usize - 8)?.upload(&[20])?;

    let rows = device.map_with(&zeros, Binary::Add, PerRow(&device.upload(&[1u8, 2, 3, 4, 5, 6, 7])?))?;
    let sums = [GIANT + 20, 0, 3, 200, 45_000, 0, 5439];
    assert_eq!(device.reduce_rows(&rows, Sum)?.download()?, sums);
    drop(zeros);

    let kept = device.filter_by(&rows, Compare::NotEqual, 4)?;
    assert_eq!(kept.offsets().download()?[1..], [0, 0, 1, 1, 9001, 9001, 9778].map(|end| end + GIANT));
    assert_eq!(device.reduce_rows(&kept, Sum)?.download()?, [GIANT + 20, 0, 3, 0, 45_000, 0, 5439]);
    let taken = device.take_rows(&kept, &device.upload(&[6, 0, 4])?)?;
    assert_eq!(device.reduce_rows(&taken, Sum)?.download()?, [5439, GIANT + 20, 45_000]);
    let padded = device.pad(&taken, 2, Some(1 << 31))?;
    assert_eq!(
        device.reduce_rows(&padded, Sum)?.download()?,
        [(1 << 32) + 5 * 777, 1 << 31, (1 << 32) + 3 * 9000]
    );
    drop((kept, taken, padded));

    let floats = device.map(&rows, Cast::F32)?;
    let is_near = |found: f32, expected: f64| (f64::from(found) / expected - 1.0).abs() < 1e-5;
    let (mut out, total) = (device.softmax_rows(&floats)?, (GIANT - 1) as f64 + 20_f64.exp());
    let (least, greatest) =
        (device.reduce_rows(&out, Min)?.download()?, device.reduce_rows(&out, Max)?.download()?);
    assert!(
        is_near(least[0], 1.0 / total) && is_near(greatest[0], 20_f64.exp() / total),
        "{least:?} {greatest:?}"
    );
    assert!(is_near(least[6], 1.0 / 777.0) && is_near(greatest[4], 1.0 / 9000.0), "{least:?} {greatest:?}");
    assert!(is_near(device.log_sum_exp_rows(&floats)?.download()?[0], 1.0 + total.ln()));
    device.standardize_rows_into(&floats, out.values_mut())?;
    let greatest = device.reduce_rows(&out, Max)?.download()?;
    assert!(is_near(greatest[0], ((GIANT - 1) as f64).sqrt()) && greatest[6] == 0.0, "{greatest:?}");
    Ok(())
}
