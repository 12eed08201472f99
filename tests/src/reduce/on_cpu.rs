//! The edges of the CPU device's vector loops, and what its way of cutting work promises.

use warpline::{ArgMax, ArgMin, Device, Ignore, Max, Mean, Min, Stats, Sum, Variance};

use super::reference::{check, check_without};
use super::table::{Per, Shape, Table, lengths};
use crate::harness::{Outcome, Trial};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            every_length_of_every_type, lanes_that_are_full_to_the_brim, the_first_zero_and_the_first_nan_win,
            a_long_column_of_f32_stays_accurate, the_number_of_threads_changes_no_bit;
    ]
}

macro_rules! check_each {
    ($table:expr) => {
        check_each!($table, Sum, Min, Max, ArgMin, ArgMax, Mean, Variance, Stats)
    };
    ($table:expr, $($operator:ident),*) => {{
        let table = $table;
        for per in [Per::Row, Per::GroupColumn] {
            $(check(&table, per, $operator)?;)*
        }
    }};
}

/// Rows that end in every lane, growing so that later columns start in later rows, and then shrinking.
fn stairs() -> Shape {
    vec![(0..70).collect(), (0..70).rev().collect(), random::around(&[1024]), lengths(1, 150, 40)]
}

fn every_length_of_every_type() -> Outcome {
    macro_rules! types {
        ($($type:ty: $value:expr;)*) => {$(
            let values = |len| random::values::<u64>(2, len).into_iter().map($value).collect();
            check_each!(Table::<$type>::new(&Device::cpu(), stairs(), values)?);
        )*};
    }
    // Few different values give many ties.
    types! {
        u8: |word| word as u8 & 0xc3;
        i32: |word| (word & 0xc001_0000) as i32;
        u32: |word| (word & 0xc001_0000) as u32;
        i64: |word| (word & 0xc001_0000_0000_0000 | 0x8000_0001) as i64;
        u64: |word| word & 0xc001_0000_0000_0000 | 0x8000_0001;
        f32: |word| (word % 23) as f32 - 11.5;
        f64: |word| (word % 23) as f64 - 11.5;
    }
    Ok(())
}

/// The greatest values, in the longest row and the tallest block that one loop takes.
fn lanes_that_are_full_to_the_brim() -> Outcome {
    macro_rules! types {
        ($($type:ty: $($value:expr),*;)*) => {$(
            for value in [$($value),*] {
                let shape = vec![vec![1024], vec![33; 129]];
                let table = Table::<$type>::new(&Device::cpu(), shape, |len| vec![value; len])?;
                check_each!(table, Sum, ArgMin, ArgMax, Stats);
            }
        )*};
    }
    types! {
        u8: 0, u8::MAX;
        i32: i32::MIN, i32::MAX;
        u32: u32::MAX;
        i64: i64::MIN, i64::MAX, -1;
        u64: u64::MAX;
    }
    let rising = Table::new(&Device::cpu(), vec![vec![1024]], |len| (0..len).map(|at| at as f64).collect())?;
    assert_eq!(rising.reduce(Per::Row, ArgMax)?, [1023]);
    Ok(())
}

fn the_first_zero_and_the_first_nan_win() -> Outcome {
    let choices = [[-1.0, 0.0, -0.0], [1.0, 0.0, -0.0], [f64::NAN, f64::NEG_INFINITY, f64::INFINITY]];
    for [first, second, usual] in choices.into_iter().chain([[f64::NAN, -0.0, 0.0]]) {
        let pick = |dice: u8| [first, second, second].get(dice as usize % 12).map_or(usual, |&rare| rare);
        let doubles = |len| random::values(3, len).into_iter().map(pick).collect::<Vec<_>>();
        let singles = |len| doubles(len).into_iter().map(|value| value as f32).collect();
        macro_rules! check_table {
            ($values:ident) => {
                let table = &Table::new(&Device::cpu(), stairs(), $values)?;
                check_each!(table, Min, Max, ArgMax, Stats);
                for per in [Per::Row, Per::GroupColumn] {
                    check_without::<_, Max>(table, per, Max.ignoring(Ignore::Nan), |value| value.is_nan())?;
                    check_without::<_, Stats>(table, per, Stats.ignoring(Ignore::Nan), |value| {
                        value.is_nan()
                    })?;
                }
            };
        }
        check_table!(doubles);
        check_table!(singles);
    }
    Ok(())
}

/// A running sum of these in `f32` is off by a hundredth.
fn a_long_column_of_f32_stays_accurate() -> Outcome {
    let rows = 1 << 20;
    let table = Table::new(&Device::cpu(), vec![vec![1; rows]], |len| vec![0.1f32; len])?;
    let is_near =
        |sum: f32, count: usize| (f64::from(sum) / (f64::from(0.1f32) * count as f64) - 1.0).abs() < 1e-5;
    assert!(is_near(table.reduce(Per::Column, Sum)?[0], rows));
    let sums = table.scan(Per::Column, Sum)?;
    assert_eq!((0..rows).find(|&row| !is_near(sums[row], row + 1)), None);
    Ok(())
}

fn the_number_of_threads_changes_no_bit() -> Outcome {
    let shape = vec![lengths(4, 20_000, 30), vec![300_000], lengths(5, 500, 1500)];
    let values = |len| random::floats(6, len).into_iter().map(|value| value as f32).collect();
    let table = Table::<f32>::new(&Device::cpu(), shape, values)?;
    let bits = || -> warpline::Result<Vec<u32>> {
        let mut sums = table.scan(Per::Column, Sum)?;
        for per in [Per::All, Per::Row, Per::Column, Per::GroupColumn] {
            sums.append(&mut table.reduce(per, Sum)?);
        }
        Ok(bytemuck::cast_vec(sums))
    };
    let [one, five] = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    assert!(one?.install(bits)? == five?.install(bits)?);
    Ok(())
}
