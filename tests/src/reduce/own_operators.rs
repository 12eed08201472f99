//! Operators that a user's kernel crate declares.

use warpline::{Device, Pod, Reduction};
use warpline_test_kernels::reduce::{AtMostOne, Horner, Points, WholeMean};

use super::table::{EVERY_WAY, Per, Table, lengths, parts};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: an_operator_that_does_not_commute, values_of_sixteen_bytes, only_real_parts_are_finished,
            a_state_holds_real_values_of_one_part_once;
        once: the_cpu_runs_them_natively, a_panicking_operator_leaves_the_emulator_usable;
    ]
}

/// Compares every reduce and scan with a loop that applies `step` from the default result on.
fn check<T: Pod + Sync, O: Reduction<T, Output: Default + PartialEq + std::fmt::Debug>>(
    device: &Device,
    operator: O,
    values: impl FnOnce(usize) -> Vec<T>,
    step: impl Fn(O::Output, T) -> O::Output,
) -> Outcome {
    let shape = vec![
        lengths(1, scaled(device, 300, 6000), 20),
        vec![scaled(device, 9000, 200_000), 0],
        lengths(2, 9, 900),
    ];
    let table = Table::new(device, shape, values)?;
    for per in EVERY_WAY {
        let (mut reduced, mut scanned) = (Vec::new(), vec![O::Output::default(); table.values.len()]);
        for members in parts(&table.shape, per) {
            reduced.push(members.into_iter().fold(O::Output::default(), |result, (_, place)| {
                scanned[place] = step(result, table.values[place]);
                scanned[place]
            }));
        }
        assert_same(&table.reduce(per, operator)?, &reduced, format_args!("reduce per {per:?}"));
        assert_same(&table.scan(per, operator)?, &scanned, format_args!("scan per {per:?}"));
    }
    Ok(())
}

fn an_operator_that_does_not_commute(device: &Device) -> Outcome {
    let step = |number: u32, digit: u16| number.wrapping_mul(65_539).wrapping_add(digit.into());
    check(device, Horner(65_539), |len| random::values(3, len), step)
}

fn values_of_sixteen_bytes(device: &Device) -> Outcome {
    let points = |len| random::values(4, len).into_iter().map(|[x, y, z]: [u32; 3]| [x, y, z, 0]).collect();
    check(device, Points, points, |sum, point| {
        std::array::from_fn(|axis| sum[axis].wrapping_add(point[axis]))
    })
}

fn only_real_parts_are_finished(device: &Device) -> Outcome {
    for rows in [vec![3, 1, 2500], vec![5; 100]] {
        let table = Table::new(device, vec![rows], |len| (0..len as u32).collect())?;
        for per in [Per::Row, Per::Column] {
            let mean = |members: Vec<(u64, usize)>| {
                members.iter().map(|member| member.1).sum::<usize>() / members.len()
            };
            let expected: Vec<_> =
                parts(&table.shape, per).into_iter().map(|members| [mean(members) as u32; 8]).collect();
            assert_same(&table.reduce(per, WholeMean)?, &expected, format_args!("{per:?}"));
        }
    }
    Ok(())
}

/// Otherwise an operator could overflow, or index out of bounds, on data whose results are all in range.
fn a_state_holds_real_values_of_one_part_once(device: &Device) -> Outcome {
    let uneven = vec![lengths(5, 150, 9), vec![], vec![scaled(device, 700, 90_000), 0, 40, 0]];
    for shape in [vec![vec![3]], vec![vec![7; 20], vec![7; 9]], vec![vec![125]], uneven] {
        for (per, thirds) in EVERY_WAY.into_iter().flat_map(|per| [(per, 2), (per, 3)]) {
            let (parts, len) = (parts(&shape, per), shape.iter().flatten().sum());
            let (mut values, mut scanned) = (vec![0; len], vec![0; len]);
            for members in parts.iter().filter(|members| !members.is_empty()) {
                let from_the_one = &members[(members.len() - 1) * thirds / 3..];
                values[from_the_one[0].1] = 1;
                from_the_one.iter().for_each(|&(_, place)| scanned[place] = 1);
            }
            let reduced: Vec<u32> = parts.iter().map(|members| (!members.is_empty()).into()).collect();
            let rows = shape.iter().map(Vec::len).sum();
            let operator =
                AtMostOne(if matches!(per, Per::Column | Per::GroupColumn) { rows } else { len } as u64);
            let table = Table::new(device, shape.clone(), |_| values)?;
            assert_same(&table.reduce(per, operator)?, &reduced, format_args!("reduce {len} per {per:?}"));
            assert_same(&table.scan(per, operator)?, &scanned, format_args!("scan {len} per {per:?}"));
        }
    }
    Ok(())
}

fn the_cpu_runs_them_natively() -> Outcome {
    let device = Device::cpu();
    an_operator_that_does_not_commute(&device)?;
    assert_eq!(device.counters().launches, 0);
    Ok(())
}

fn a_panicking_operator_leaves_the_emulator_usable() -> Outcome {
    let (device, mut points) = (Device::emulator(), vec![[1, 2, 3, 0]; 9000]);
    points[8999][3] = 1;
    let points = device.upload(points)?;
    assert_refused(device.reduce(&points, Points), &["points_rows", "a marked point"]);
    assert_eq!(device.reduce(points.slice(1..8999)?, Points)?, [8998, 2 * 8998, 3 * 8998]);
    let shifted = points.view().cast::<u32>()?.slice(1..9)?.cast()?;
    assert_refused(device.reduce(shifted, Points), &["aligned", "16 bytes"]);
    Ok(())
}
