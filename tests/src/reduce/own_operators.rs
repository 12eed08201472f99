//! Operators that a user's kernel crate declares.

use warpline::{Device, Pod, Reduction};
use warpline_test_kernels::reduce::{Horner, Points, WholeMean};

use super::table::{EVERY_WAY, Per, Table, lengths, parts};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: an_operator_that_does_not_commute, values_of_sixteen_bytes, only_real_parts_are_finished;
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
