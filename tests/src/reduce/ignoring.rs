//! The operators that leave out every NaN, or only the gaps.

use fastrand::Rng;
use warpline::io::Real;
use warpline::{
    ArgMax, ArgMin, Count, Device, Ignore, Max, Mean, Min, PartialStats, PartialSummary, Stats, Sum, Variance,
};

use super::reference::{check_summaries, check_without};
use super::table::{EVERY_WAY, Per, Shape, Table, lengths};
use crate::harness::{Outcome, Trial, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            each_operator_leaves_out_what_it_is_told, parts_that_end_on_edges, one_long_row_at_any_alignment,
            integers_with_the_bits_of_a_nan_are_kept, partial_summaries_merge_over_gaps, summaries_under_any_limit;
    ]
}

/// What to ignore, and a test for the values that this must leave out.
type Choice<T> = (Ignore, fn(T) -> bool);

fn choices<T: Real>() -> [Choice<T>; 3] {
    [(Ignore::Nan, |value| value.into().is_nan()), (Ignore::Gaps, T::is_gap), (Ignore::Nothing, |_| false)]
}

/// Numbers of which a quarter are gaps, as are the first 40 and a long run. The first 300 hold other NaNs too,
/// some with nearly the bits of a gap, and infinities.
fn holey<T: Real>(len: usize, narrow: fn(f64) -> T) -> Vec<T> {
    let almost = |byte: usize, bit: u8| {
        let mut value = T::GAP;
        bytemuck::bytes_of_mut(&mut value)[byte] ^= bit;
        value
    };
    let odd = [narrow(f64::NAN), almost(0, 1), almost(size_of::<T>() - 1, 0x80), narrow(f64::INFINITY)];
    let mut random = Rng::with_seed(len as u64);
    let value = |(at, value)| match random.usize(..100) {
        _ if at < 40 || (len / 2..len / 3 * 2).contains(&at) => T::GAP,
        dice @ ..4 if at < 300 => odd[dice],
        75.. => T::GAP,
        _ => narrow(value),
    };
    random::floats(1, len).into_iter().enumerate().map(value).collect()
}

fn singles(len: usize) -> Vec<f32> {
    holey(len, |value| value as f32)
}

fn doubles(len: usize) -> Vec<f64> {
    holey(len, |value| value)
}

/// The first group holds only gaps.
fn mixed_shape(device: &Device) -> Shape {
    vec![
        vec![20, 0, 3],
        lengths(1, scaled(device, 140, 5000), 9),
        vec![],
        vec![0, scaled(device, 700, 20_000), 3],
    ]
}

macro_rules! check_each {
    ($table:expr, $per:expr, $choice:expr, $($operator:ident),*) => {{
        let (ignore, is_ignored) = $choice;
        $(check_without::<_, $operator>($table, $per, $operator.ignoring(ignore), is_ignored)?;)*
    }};
}

fn each_operator_leaves_out_what_it_is_told(device: &Device) -> Outcome {
    macro_rules! check_all {
        ($values:ident) => {
            let table = &Table::new(device, mixed_shape(device), $values)?;
            for choice in choices().into_iter().take(scaled(device, 2, 3)) {
                let ways = [Per::Row, Per::GroupColumn, Per::All, Per::Group, Per::Column];
                for per in ways.into_iter().take(scaled(device, 2, 5)) {
                    check_each!(
                        table, per, choice, Sum, Min, Max, ArgMin, ArgMax, Count, Mean, Variance, Stats
                    );
                }
            }
        };
    }
    check_all!(singles);
    check_all!(doubles);
    Ok(())
}

/// A small state and a large one take different loops, as do bands of equal and of unequal rows.
fn parts_that_end_on_edges(device: &Device) -> Outcome {
    let rows = random::around(&[32, 256, 512, 1024])
        .into_iter()
        .map(|len| (vec![vec![len; 1 + 2000 / len]], Per::Row));
    let bands =
        random::around(&[16, 64, 128 * 16]).into_iter().map(|rows| (vec![vec![2; rows]], Per::Column));
    let others = EVERY_WAY.map(|per| (mixed_shape(device), per));
    for (case, (shape, per)) in rows.chain(bands).chain(others).enumerate() {
        let (narrow, wide) =
            (Table::new(device, shape.clone(), singles)?, Table::new(device, shape, doubles)?);
        check_each!(&narrow, per, choices()[case % 2], Sum, ArgMax);
        check_each!(&wide, per, choices()[1 - case % 2], Min, Count);
    }
    Ok(())
}

fn one_long_row_at_any_alignment(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(2);
    let values: Vec<_> =
        (0..50_000).map(|_| if random.bool() { f32::GAP } else { random.u8(1..9).into() }).collect();
    let on_device = device.upload(&values)?;
    for (start, len) in random::around(&[1, 4, 8192, 5 * 8192 + 1024]).into_iter().enumerate() {
        let expected: f32 = values[start..start + len].iter().filter(|value| !value.is_nan()).sum();
        for ignore in [Ignore::Nan, Ignore::Gaps] {
            assert_eq!(device.reduce(on_device.slice(start..start + len)?, Sum.ignoring(ignore))?, expected);
        }
    }
    Ok(())
}

fn integers_with_the_bits_of_a_nan_are_kept(device: &Device) -> Outcome {
    let table =
        Table::new(device, vec![vec![200, 100]], |len| singles(len).into_iter().map(f32::to_bits).collect())?;
    for ignore in [Ignore::Nan, Ignore::Gaps] {
        check_each!(&table, Per::Row, (ignore, |_| false), Sum, Max, ArgMax, Count, Stats);
    }
    Ok(())
}

fn partial_summaries_merge_over_gaps(device: &Device) -> Outcome {
    let table = Table::new(device, vec![vec![3000]], doubles)?;
    for (ignore, is_ignored) in choices() {
        let mut whole = PartialSummary::default();
        // The first part and the third hold only gaps.
        for &[start, end] in [0, 30, 1600, 1900, 3000].array_windows() {
            let part =
                device.reduce(table.uploaded.values().slice(start..end)?, PartialStats.ignoring(ignore))?;
            whole = whole.merge(part.map_positions(|position| position + start as u64));
        }
        check_summaries(&table, Per::All, &[whole.finish()], is_ignored);
    }
    Ok(())
}

fn summaries_under_any_limit(device: &Device) -> Outcome {
    use warpline::Per::{All, Column, Group, GroupColumn, Row};

    let table = Table::new(&Device::cpu(), mixed_shape(device), doubles)?;
    let data = table.uploaded.download()?;
    for limit in [8 << 10, 1 << 30] {
        device.set_memory_limit(limit);
        for (ignore, is_ignored) in choices().into_iter().take(scaled(device, 2, 3)) {
            for (per, way) in [All, Row, Group, Column, GroupColumn].into_iter().zip(EVERY_WAY) {
                check_summaries(&table, way, &device.summaries_ignoring(&data, per, ignore)?, is_ignored);
            }
        }
    }
    Ok(())
}
