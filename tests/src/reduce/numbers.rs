//! Each operator with each type, and the rules for awkward numbers.

use warpline::{
    ArgMax, ArgMin, Count, Device, DeviceKind, Jagged3, Max, Mean, Min, Stats, Sum, Variance, Xor,
};

use super::reference::check;
use super::table::{EVERY_WAY, Per, Shape, Table, lengths};
use crate::harness::{Outcome, Trial, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            integers, floats, a_huge_row_spoils_no_other, variance_far_from_zero, integer_means_do_not_wrap,
            integer_means_are_rounded_once, an_outlier_does_not_spoil_the_variance, a_lone_outlier_is_not_the_pivot_of_a_long_row,
            lone_awkward_values,
            a_mean_stays_between_the_extremes, a_sum_that_overflows_gives_no_wrong_mean, ddof_lessens_the_divisor, float_sums_repeat;
    ]
}

fn mixed_shape(device: &Device) -> Shape {
    vec![
        lengths(1, scaled(device, 140, 700), 9),
        vec![],
        vec![0, scaled(device, 700, 20_000), 3],
        lengths(2, 4, 120),
    ]
}

macro_rules! check_each {
    ($table:expr, $($operator:ident),*) => {{
        let table = $table;
        for per in [Per::Row, Per::GroupColumn] {
            $(check(&table, per, $operator)?;)*
        }
    }};
}

fn integers(device: &Device) -> Outcome {
    macro_rules! types {
        ($($type:ty),*) => {$({
            // A third of the values are the extremes, for ties and for sums that wrap.
            let spice = |value: $type| [<$type>::MIN, <$type>::MAX].get(value as usize % 6).map_or(value, |&edge| edge);
            let values = |len| random::values(3, len).into_iter().map(spice).collect();
            let table = Table::<$type>::new(device, mixed_shape(device), values)?;
            check_each!(table, Sum, Xor, Min, Max, ArgMin, ArgMax, Count, Mean, Variance, Stats);
        })*};
    }
    types!(u8, i32, u32, i64, u64);
    Ok(())
}

fn floats(device: &Device) -> Outcome {
    let values = |len| {
        let (mut values, mut random) = (random::floats(4, len), fastrand::Rng::with_seed(5));
        // The first rows get every kind of number, and the next ones only zeros of both signs.
        for _ in 0..40 {
            values[random.usize(..200)] =
                [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 7.0][random.usize(..4)];
        }
        values[200..260].fill_with(|| if random.bool() { 0.0 } else { -0.0 });
        values
    };
    let singles = |len| values(len).into_iter().map(|value| value as f32).collect();
    let shape = mixed_shape(device);
    check_each!(
        Table::<f32>::new(device, shape.clone(), singles)?,
        Sum,
        Min,
        Max,
        ArgMin,
        ArgMax,
        Count,
        Mean,
        Variance,
        Stats
    );
    check_each!(
        Table::new(device, shape, values)?,
        Sum,
        Min,
        Max,
        ArgMin,
        ArgMax,
        Count,
        Mean,
        Variance,
        Stats
    );
    Ok(())
}

fn lone_awkward_values(device: &Device) -> Outcome {
    let values = vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1.0];
    let table = Table::new(device, vec![vec![1; values.len()]], |_| values)?;
    check(&table, Per::Row, Variance)?;
    check(&table, Per::Row, Stats)?;
    assert_eq!(table.reduce(Per::Row, Mean)?[3].to_bits(), 0);
    Ok(())
}

fn a_huge_row_spoils_no_other(device: &Device) -> Outcome {
    let table = Table::new(device, vec![vec![1, 2]], |_| vec![1e30f32, 1.0, 2.0])?;
    assert_eq!(table.reduce(Per::Row, Sum)?, [1e30, 3.0]);
    assert_eq!(table.scan(Per::Row, Sum)?, [1e30, 1.0, 3.0]);
    Ok(())
}

fn variance_far_from_zero(device: &Device) -> Outcome {
    let shape = vec![vec![scaled(device, 5000, 300_000)], vec![3; 500]];
    let small = |len| random::values::<u8>(6, len).into_iter().map(|byte| f64::from(byte) / 64.0);
    let near = Table::new(device, shape.clone(), |len| small(len).collect())?;
    let far = Table::new(device, shape, |len| small(len).map(|value| value + 1e12).collect())?;
    for per in EVERY_WAY {
        check(&near, per, Variance)?;
        for (far, near) in far.reduce(per, Variance)?.into_iter().zip(near.reduce(per, Variance)?) {
            approx::assert_relative_eq!(far, near, max_relative = 1e-12);
        }
    }
    assert_eq!(device.reduce(&device.upload(vec![0.1f64; 5000])?, Variance)?, 0.0);
    let huge = device.upload([1e151, -1e151].repeat(1500))?;
    approx::assert_relative_eq!(device.reduce(&huge, Variance)?, 1e302, max_relative = 1e-12);
    Ok(())
}

fn integer_means_do_not_wrap(device: &Device) -> Outcome {
    let summary = device.reduce(&device.upload(&[i64::MIN; 4])?, Stats)?;
    assert_eq!((summary.sum(), summary.mean()), (0, Some(i64::MIN as f64)));
    assert_eq!(device.reduce(&device.upload(&[i64::MAX, 3, -i64::MAX])?, Mean)?, 1.0);
    Ok(())
}

/// A GPU divides in a way of its own, which must give the same bits.
fn integer_means_are_rounded_once(device: &Device) -> Outcome {
    let values = random::values::<i32>(10, scaled(device, 2000, 1_000_000));
    let (means, mut sum) = (device.scan(&device.upload(&values)?, Mean)?.download()?, 0);
    for (at, (value, mean)) in values.into_iter().zip(means).enumerate() {
        sum += i64::from(value);
        assert_eq!(mean, sum as f64 / (at + 1) as f64, "{at}");
    }
    Ok(())
}

/// The lanes that share a row take one of its values as their pivot.
fn an_outlier_does_not_spoil_the_variance(device: &Device) -> Outcome {
    let len = 3000;
    for place in [0, 511, len - 1] {
        let mut values = random::floats(11, len);
        values[place] = 1e9;
        let mean = values.iter().sum::<f64>() / len as f64;
        let expected = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / len as f64;
        let column = Table::new(device, vec![vec![1; len]], |_| values)?;
        for per in [Per::All, Per::Column] {
            approx::assert_relative_eq!(column.reduce(per, Variance)?[0], expected, max_relative = 1e-12);
        }
    }
    Ok(())
}

/// A pivot that is itself the outlier costs up to three digits. The CPU takes the first value, whatever it is.
fn a_lone_outlier_is_not_the_pivot_of_a_long_row(device: &Device) -> Outcome {
    for len in [500, 1000] {
        let places = [0, len / 2 - 1, len / 2, len - 1].repeat(4);
        let mut values: Vec<i64> = random::values::<u16>(12, len * places.len())
            .into_iter()
            .map(|low| (1 << 30) + i64::from(low))
            .collect();
        places.iter().enumerate().for_each(|(row, place)| values[row * len + place] = 0);
        let floats = |_| values.iter().map(|&value| value as f64).collect();
        let found = Table::new(device, vec![vec![len; places.len()]], floats)?.reduce(Per::Row, Variance)?;
        for (row, found) in values.chunks(len).zip(found) {
            let power = |power| row.iter().map(|&value| i128::from(value).pow(power)).sum::<i128>();
            let exact = (len as i128 * power(2) - power(1).pow(2)) as f64 / (len * len) as f64;
            let is_pivot = row[0] == 0 && device.kind() == DeviceKind::Cpu;
            approx::assert_relative_eq!(found, exact, max_relative = if is_pivot { 1e-12 } else { 5e-15 });
        }
    }
    Ok(())
}

fn a_mean_stays_between_the_extremes(device: &Device) -> Outcome {
    let shape = vec![vec![3; scaled(device, 20, 2000)], vec![scaled(device, 400, 30_000), 7]];
    // Equal values, and then values of which a few are greater by their last bit.
    for (low, high) in [(0.1, 0.1), (1e300 / 3.0, 1e300 / 3.0), (-0.7, (-0.7f64).next_up())] {
        let values = |len| (0..len).map(|at| if at % 97 == 96 { high } else { low }).collect();
        let table = Table::new(device, shape.clone(), values)?;
        for per in [Per::All, Per::Row, Per::GroupColumn] {
            let summaries = [table.reduce(per, Stats)?, table.scan(per, Stats)?].concat();
            let means = [table.reduce(per, Mean)?, table.scan(per, Mean)?].concat();
            for (summary, mean) in summaries.into_iter().zip(means) {
                let range = summary.min()..=summary.max();
                assert!(
                    range.contains(&summary.mean()) && range.contains(&Some(mean)),
                    "{mean}, {summary:?}"
                );
                assert!(high > low || summary.variance() == Some(0.0), "{summary:?}");
            }
        }
    }
    // The exact sum of these is rounded before it is divided.
    let stamps = device.upload(&[(1i64 << 53) - 5; 50])?;
    assert_eq!(device.scan(&stamps, Mean)?.download()?, [((1i64 << 53) - 5) as f64; 50]);

    device.set_memory_limit(scaled(device, 64 << 10, 1 << 20));
    let tenths = Jagged3::from(vec![vec![vec![0.1; scaled(device, 20_000, 1_000_000)]]]);
    let merged = device.summaries(&tenths, warpline::Per::All)?[0];
    assert_eq!((merged.mean(), merged.variance()), (Some(0.1), Some(0.0)));
    Ok(())
}

fn a_sum_that_overflows_gives_no_wrong_mean(device: &Device) -> Outcome {
    let means = |values: &[f64]| -> warpline::Result<_> {
        let values = device.upload(values)?;
        Ok((device.reduce(&values, Stats)?.mean(), device.reduce(&values, Mean)?))
    };
    assert_eq!(means(&[-f64::MAX; 3])?, (Some(-f64::MAX), -f64::MAX));
    assert_eq!(means(&[1.0, f64::INFINITY])?, (Some(f64::INFINITY), f64::INFINITY));
    let (of_summary, alone) = means(&[1e308, 1.5e308])?;
    assert!(of_summary == Some(1.25e308) && alone.is_nan(), "{of_summary:?}, {alone}");
    Ok(())
}

fn ddof_lessens_the_divisor(device: &Device) -> Outcome {
    let values = random::floats(9, 641);
    let summaries = device.scan(&device.upload(&values)?, Stats)?.download()?;
    for (count, summary) in (1..).zip(summaries) {
        let part = &values[..count as usize];
        let mean = part.iter().sum::<f64>() / count as f64;
        let squares: f64 = part.iter().map(|value| (value - mean).powi(2)).sum();
        for ddof in [0, 1, 2, 640, u64::MAX] {
            let found = summary.variance_with_ddof(ddof);
            assert_eq!(
                (found.is_some(), found.map(f64::sqrt)),
                (count > ddof, summary.std_dev_with_ddof(ddof))
            );
            if let Some(found) = found {
                approx::assert_relative_eq!(found, squares / (count - ddof) as f64, max_relative = 1e-10);
            }
        }
    }
    Ok(())
}

/// On the emulator, each run has another order of blocks and threads.
fn float_sums_repeat(device: &Device) -> Outcome {
    let shape = vec![lengths(7, scaled(device, 200, 20_000), 40), vec![scaled(device, 20_000, 3_000_000)]];
    let floats = random::floats(8, shape.iter().flatten().sum());
    let floats: Vec<_> = floats.into_iter().map(|value| value as f32).collect();
    let run = |seed| -> warpline::Result<Vec<u32>> {
        let is_emulator = device.kind() == DeviceKind::Emulator;
        let device = if is_emulator { Device::emulator_with_seed(seed) } else { device.clone() };
        let (table, mut sums) = (Table::new(&device, shape.clone(), |_| floats.clone())?, Vec::new());
        for per in [Per::All, Per::Row, Per::Column] {
            sums.append(&mut [table.reduce(per, Sum)?, table.scan(per, Sum)?].concat());
        }
        Ok(bytemuck::cast_vec(sums))
    };
    let first = run(1)?;
    assert!(run(2)? == first && run(3)? == first);
    Ok(())
}
