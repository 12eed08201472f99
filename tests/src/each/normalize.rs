//! Softmax, log-sum-exp and standardizing, against plain loops in `f64`.

use warpline::{Compare, Device, DeviceKind, Jagged, Jagged3, MatrixView, ToFloat};

use super::shapes::{Exact, Sample, jagged, shapes};
use crate::harness::{Outcome, Trial};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: every_shape, special_values, extreme_scales, parts_that_merge_in_two_launches,
            integers_and_matrices, columns, results_repeat_bit_for_bit, outliers_are_dropped_on_the_device;
    ]
}

fn log_sum_exp(row: &[f64]) -> f64 {
    let greatest = row
        .iter()
        .fold(f64::NEG_INFINITY, |greatest, &x| if x > greatest || x.is_nan() { x } else { greatest });
    if greatest.is_finite() {
        greatest + row.iter().map(|x| (x - greatest).exp()).sum::<f64>().ln()
    } else {
        greatest
    }
}

fn softmax(row: &[f64]) -> Vec<f64> {
    let greatest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let exponentials = Vec::from_iter(row.iter().map(|x| (x - greatest).exp()));
    let sum: f64 = exponentials.iter().sum();
    exponentials.iter().map(|x| x / sum).collect()
}

fn standardize(row: &[f64]) -> Vec<f64> {
    let shifted = Vec::from_iter(row.iter().map(|x| x - row[0]));
    let mean = shifted.iter().sum::<f64>() / row.len() as f64;
    let deviation = (shifted.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / row.len() as f64).sqrt();
    shifted.iter().map(|x| if deviation == 0.0 { 0.0 } else { (x - mean) / deviation }).collect()
}

fn wide<T: Sample>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| f64::of(value.exact())).collect()
}

/// The error is relative for numbers above `least`, and absolute below it.
#[track_caller]
fn assert_near<T: Sample>(found: &[T], expected: &[f64], least: f64, case: std::fmt::Arguments) {
    let tolerance = if size_of::<T>() == 4 { 2e-5 } else { 1e-11 };
    assert_eq!(found.len(), expected.len(), "{case}");
    for (at, (found, &expected)) in wide(found).into_iter().zip(expected).enumerate() {
        let is_near =
            expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs().max(least);
        assert!(
            is_near || found == expected || found.is_nan() && expected.is_nan(),
            "{case}: element {at} is {found:e}, not {expected:e}"
        );
    }
}

fn check<T: Sample + ToFloat<Float: Sample>>(
    device: &Device,
    rows: &Jagged<T>,
    case: std::fmt::Arguments,
) -> Outcome {
    let (uploaded, host) = (device.upload(rows)?, Vec::from_iter(rows.iter_rows().map(wide)));
    let each =
        |reference: fn(&[f64]) -> Vec<f64>| Vec::from_iter(host.iter().map(|row| reference(row))).concat();
    assert_near(
        &device.softmax_rows(&uploaded)?.values().download()?,
        &each(softmax),
        1e-30,
        format_args!("softmax of {case}"),
    );
    let (found, expected) =
        (device.log_sum_exp_rows(&uploaded)?.download()?, each(|row| vec![log_sum_exp(row)]));
    assert_near(&found, &expected, 1.0, format_args!("log-sum-exp of {case}"));
    let found = device.standardize_rows(&uploaded)?.values().download()?;
    assert_near(&found, &each(standardize), 1.0, format_args!("standard scores of {case}"));
    Ok(())
}

/// Numbers from `centre - 8` to `centre + 8`, times `scale`.
fn numbers<T: Sample>(len: usize, centre: f64, scale: f64) -> Vec<T> {
    let bytes = random::values::<i8>(1, len).into_iter();
    bytes.map(|byte| T::of(Exact::Float((centre + f64::from(byte) / 16.0) * scale))).collect()
}

/// The centre is far too large for an exponential, and for a variance from the sum of squares.
fn every_shape(device: &Device) -> Outcome {
    for (case, shape) in shapes(device, 8192).iter().enumerate() {
        check(
            device,
            &jagged(shape, |len| numbers::<f32>(len, -1e5, 1.0)),
            format_args!("f32 shape {case}"),
        )?;
    }
    for (case, shape) in shapes(device, 4096).iter().enumerate().skip(3).step_by(2) {
        check(
            device,
            &jagged(shape, |len| numbers::<f64>(len, 1e14, 1.0)),
            format_args!("f64 shape {case}"),
        )?;
    }
    Ok(())
}

fn special_values(device: &Device) -> Outcome {
    fn of_type<T: Sample + ToFloat<Float: Sample>>(device: &Device) -> Outcome {
        const INFINITY: f64 = f64::INFINITY;
        let mut rows = vec![
            vec![f64::NAN],
            vec![-INFINITY; 3],
            vec![INFINITY],
            vec![0.0, -0.0],
            vec![0.1; 77],
            vec![-1e30, 1e30],
        ];
        // Each within a tile, and in a row that crosses one.
        let long = (32 << 10) / size_of::<T>() + 900;
        for (special, len) in
            [f64::NAN, INFINITY, -INFINITY].into_iter().flat_map(|special| [(special, 40), (special, long)])
        {
            rows.push(numbers(len, 0.0, 1.0));
            rows.last_mut().expect("a row was pushed")[1..len - 2].fill(special);
        }
        rows.extend([vec![0.1; long], numbers(50, 0.0, 1.0)]);
        let rows = rows.iter().map(|row| row.iter().map(|&x| T::of(Exact::Float(x))).collect());
        check(device, &Jagged::from(Vec::<Vec<T>>::from_iter(rows)), format_args!("special values"))
    }
    of_type::<f32>(device).and_then(|()| of_type::<f64>(device))
}

/// The squares of these overflow or underflow an `f32`, and the last are subnormal.
fn extreme_scales(device: &Device) -> Outcome {
    let rows = |len| [1e30, 1.0, 1e-25, 1e-40].map(|scale| numbers::<f32>(len, 3.0, scale));
    let rows = Jagged::from([rows(100), rows(8300)].concat());
    let expected = Vec::from_iter(rows.iter_rows().flat_map(|row| standardize(&wide(row))));
    assert_near(
        &device.standardize_rows(&device.upload(&rows)?)?.values().download()?,
        &expected,
        1.0,
        format_args!("scales"),
    );

    let overflowing = device.standardize_rows(&device.upload(&[1e200, -1e200])?)?.download()?;
    assert!(overflowing.iter().all(|score: &f64| score.is_nan()), "{overflowing:?}");
    Ok(())
}

/// A row of more than 256 tiles. The emulator takes only its log-sum-exp, for which it holds no tile on the chip.
fn parts_that_merge_in_two_launches(device: &Device) -> Outcome {
    let rows =
        jagged(&[100, 258 * 4096, 5000], |len| Vec::from_iter((0..len).map(|at| (at / 1000) as f64 / 256.0)));
    if device.kind() != DeviceKind::Emulator {
        return check(device, &rows, format_args!("a long row"));
    }
    let expected = Vec::from_iter(rows.iter_rows().map(log_sum_exp));
    assert_near(
        &device.log_sum_exp_rows(&device.upload(&rows)?)?.download()?,
        &expected,
        1.0,
        format_args!("a long row"),
    );
    Ok(())
}

fn integers_and_matrices(device: &Device) -> Outcome {
    check(device, &jagged(&[3, 0, 40], |len| random::values::<u8>(2, len)), format_args!("bytes"))?;
    check(device, &Jagged::from(vec![vec![i64::MIN, 0, i64::MAX]]), format_args!("the extremes of i64"))?;

    let cells = numbers::<f32>(400, 0.0, 1.0);
    let uploaded = device.upload(&cells)?;
    let (matrix, mut out) = (MatrixView::new(9, 33, 41, uploaded.slice(1..)?)?, device.zeros(9 * 33 + 4)?);
    device.softmax_rows_into(matrix, out.slice_mut(3..3 + 9 * 33)?)?;
    let rows = (0..9).flat_map(|row| softmax(&wide(&cells[1 + 41 * row..][..33])));
    assert_near(
        &out.download()?,
        &Vec::from_iter([0.0; 3].into_iter().chain(rows).chain([0.0])),
        1e-30,
        format_args!("a matrix"),
    );
    Ok(())
}

fn columns(device: &Device) -> Outcome {
    fn of_type<T: Sample + ToFloat<Float: Sample>>(device: &Device, shape: &[usize], centre: f64) -> Outcome {
        let rows = jagged(shape, |len| numbers::<T>(len, centre, 1.0));
        let mut expected = Vec::from_iter(rows.iter_rows().map(wide));
        for column in 0..shape.iter().copied().max().unwrap_or(0) {
            let scores =
                standardize(&Vec::from_iter(expected.iter().filter_map(|row| row.get(column).copied())));
            expected
                .iter_mut()
                .filter_map(|row| row.get_mut(column))
                .zip(scores)
                .for_each(|(value, score)| *value = score);
        }
        let found = device.standardize_columns(&device.upload(&rows)?)?.values().download()?;
        assert_near(&found, &expected.concat(), 1.0, format_args!("columns of {shape:?}"));
        Ok(())
    }
    of_type::<f32>(device, &[30, 0, 700, 5, 31, 300], 1e5)?;
    of_type::<f32>(device, &[], 0.0)?;
    of_type::<f64>(device, &[7; 200], 100.0)?;
    of_type::<u8>(device, &[3, 9, 9], 100.0)
}

/// The emulator's seeds change the order of its blocks and threads.
fn results_repeat_bit_for_bit(device: &Device) -> Outcome {
    let rows =
        jagged(&[50, 17_000, 3, 900], |len| random::floats(3, len).iter().map(|&x| x as f32 / 1e6).collect());
    let run = |device: &Device| -> warpline::Result<_> {
        let rows = device.upload(&rows)?;
        Ok([
            device.softmax_rows(&rows)?.values().download()?,
            device.standardize_rows(&rows)?.values().download()?,
        ])
    };
    let other =
        if device.kind() == DeviceKind::Emulator { Device::emulator_with_seed(7) } else { device.clone() };
    assert!(run(device)? == run(&other)?);
    Ok(())
}

fn outliers_are_dropped_on_the_device(device: &Device) -> Outcome {
    let row = [vec![1.0f32; 30], vec![500.0], vec![2.0; 30]].concat();
    let files = device.upload(Jagged3::from(vec![vec![row; 20], vec![vec![4.0]]]))?;
    let before = device.counters();
    let kept = device.filter_by(&device.standardize_rows(&files)?, Compare::AbsLess, 3.0)?;
    assert_eq!(device.counters().downloaded_bytes - before.downloaded_bytes, (4 + 4 + 3) * 8);
    assert_eq!((kept.values().len(), kept.column_offsets()), (20 * 60 + 1, &[0, 60, 61][..]));
    Ok(())
}
