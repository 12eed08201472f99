//! Medians and quantiles, against a sort of each part and the definition.

use std::any::type_name;

use fastrand::Rng;
use warpline::io::Real;
use warpline::{Device, Ignore, Jagged, Jagged3, MatrixView, Order, Per, Quantiles};

use super::samples::{self, Element};
use crate::columns::columns_of;
use crate::harness::{Outcome, Trial, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            rows_of_every_length_and_content,
            single_quantiles_of_lopsided_rows,
            every_grouping_on_the_device_and_from_the_host,
            the_columns_of_even_rows_and_of_matrices,
            many_quantiles_of_a_giant_row,
            gaps_are_ignored_where_other_nan_counts,
            known_values_are_numpys;
    ]
}

const FRACTIONS: [f64; 5] = [0.5, 0.0, 1.0, 0.31, 0.999];
const PER: [Per; 5] = [Per::Row, Per::Group, Per::Column, Per::GroupColumn, Per::All];

/// Asserts that `found` has the quantiles of each part. `ignores` tells which NaN are left out.
#[track_caller]
fn check<T: Element>(
    found: &[f64],
    parts: &[Vec<T>],
    fractions: &[f64],
    ignores: &dyn Fn(T) -> bool,
    case: &str,
) {
    assert_eq!(found.len(), parts.len() * fractions.len(), "{case}");
    for (index, (part, found)) in parts.iter().zip(found.chunks(fractions.len())).enumerate() {
        let kept = Vec::from_iter(part.iter().copied().filter(|&value| !(value.is_nan() && ignores(value))));
        let order = samples::argsort(&kept, Order::Ascending);
        for (&fraction, &found) in fractions.iter().zip(found) {
            let expected = match order.last() {
                Some(&last) if !kept[last as usize].is_nan() => {
                    let place = fraction * (kept.len() - 1) as f64;
                    let [lower, upper] = [place.floor(), place.ceil()]
                        .map(|rank| kept[order[rank as usize] as usize].to_f64());
                    let weight = place.fract();
                    let slack = 4.0 * f64::EPSILON * lower.abs().max(upper.abs()) + f64::from_bits(2);
                    let between =
                        if lower == upper { lower } else { lower * (1.0 - weight) + upper * weight };
                    if lower != upper && between.is_finite() && (found - between).abs() <= slack {
                        found
                    } else {
                        between
                    }
                }
                _ => f64::NAN,
            };
            assert!(
                found == expected || found.is_nan() && expected.is_nan(),
                "{case} of {}: quantile {fraction} of part {index}, with {} values, is {found:e} and not {expected:e}",
                type_name::<T>(),
                part.len()
            );
        }
    }
}

fn rows_of_every_length_and_content(device: &Device) -> Outcome {
    fn of_type<T: Element>(device: &Device, turn: usize, seed: usize) -> Outcome {
        let rows = samples::rows::<T>(&samples::lengths(device, seed + turn), seed + turn);
        let (on_device, parts) = (device.upload(&rows)?, rows.to_rows());
        let floats = if T::SPECIAL.iter().any(|value| value.is_nan()) { 2 } else { 1 };
        for ignore in [Ignore::Nothing, Ignore::Nan].into_iter().take(floats) {
            let found =
                device.quantiles(&on_device, Per::Row, Quantiles::new(&FRACTIONS).ignoring(ignore))?;
            check(found.download()?.values(), &parts, &FRACTIONS, &|_| ignore == Ignore::Nan, "rows");
        }
        Ok(())
    }
    for turn in 0..if device.kind() == warpline::DeviceKind::Gpu { samples::CONTENTS } else { 1 } {
        for_each_type!(of_type(device, turn));
    }
    Ok(())
}

fn single_quantiles_of_lopsided_rows(device: &Device) -> Outcome {
    fn of_type<T: Element>(device: &Device, seed: usize) -> Outcome {
        let mut parts = samples::lopsided::<T>(seed).to_rows();
        parts.extend((1..5).map(|content| samples::row(content, 700, &mut Rng::with_seed(seed as u64))));
        let on_device = device.upload(Jagged::from(parts.clone()))?;
        for fraction in FRACTIONS.into_iter().chain([0.01]).map(|fraction| [fraction]) {
            let found =
                device.quantiles(&on_device, Per::Row, Quantiles::new(&fraction).ignoring(Ignore::Nan))?;
            check(found.download()?.values(), &parts, &fraction, &|_| true, "lopsided rows");
        }
        Ok(())
    }
    if device.kind() != warpline::DeviceKind::Emulator {
        for_each_type!(of_type(device));
    }
    Ok(())
}

fn parts_of<T: Element>(groups: &[Vec<Vec<T>>], per: Per) -> Vec<Vec<T>> {
    let columns = |rows: &[Vec<T>]| {
        Vec::from_iter(
            columns_of(rows)
                .into_iter()
                .map(|column| Vec::from_iter(column.into_iter().map(|(_, value)| value))),
        )
    };
    match per {
        Per::Row => groups.concat(),
        Per::Group => groups.iter().map(|rows| rows.concat()).collect(),
        Per::Column => columns(&groups.concat()),
        Per::GroupColumn => groups.iter().flat_map(|rows| columns(rows)).collect(),
        _ => vec![groups.concat().concat()],
    }
}

fn every_grouping_on_the_device_and_from_the_host(device: &Device) -> Outcome {
    fn of_shape<T: Element>(device: &Device, groups: &[(usize, usize, usize)]) -> Outcome {
        let mut random = Rng::with_seed(groups.len() as u64);
        let groups = Vec::from_iter(groups.iter().map(|&(rows, least, most)| {
            Vec::from_iter((0..rows).map(|_| samples::row::<T>(5, random.usize(least..=most), &mut random)))
        }));
        let data = Jagged3::from(groups.clone());
        let (on_device, limited) = (device.upload(&data)?, device.new_stream()?);
        for (turn, per) in PER.into_iter().enumerate() {
            let found = device.quantiles(&on_device, per, &FRACTIONS[..2])?.download()?;
            check(found.values(), &parts_of(&groups, per), &FRACTIONS[..2], &|_| false, &format!("{per:?}"));
            limited.set_memory_limit([1000, 40_000, usize::MAX][(turn + groups.len()) % 3]);
            let streamed = limited.host_quantiles(&data, per, &FRACTIONS[..2])?;
            assert_eq!((streamed.rows(), streamed.columns()), (found.rows(), 2));
            samples::assert_bits(streamed.values(), found.values(), &format!("{per:?} from the host"));
        }
        Ok(())
    }
    let tall = scaled(device, 4200, 70_000);
    of_shape::<f32>(device, &[(40, 0, 9), (0, 0, 0), (3, 0, 0), (tall, 0, 3), (1, 20, 20)])?;
    of_shape::<u8>(device, &[(2, 0, 700), (600, 0, 6), (0, 0, 0)])?;
    of_shape::<f64>(device, &[(30, 5, 5), (7, 5, 5)])?;
    of_shape::<f64>(device, &[(50, 0, 300)])?;
    of_shape::<f32>(device, &[(2, 0, 0), (0, 0, 0)])?;
    of_shape::<f32>(device, &[])
}

fn the_columns_of_even_rows_and_of_matrices(device: &Device) -> Outcome {
    let without_rows = device.median(&device.zero_matrix::<f32>(0, 5)?, Per::Column)?.download()?;
    assert!(without_rows.len() == 5 && without_rows.iter().all(|median| median.is_nan()));
    for (count, width) in
        [(1, 9), (2, 300), (31, 8), (33, 7), (100, 17), (scaled(device, 1100, 70_000), 2), (4, 0)]
    {
        let mut random = Rng::with_seed(count as u64);
        let cells = samples::row::<i64>(0, count * (width + 1), &mut random);
        let mut rows = vec![Vec::from_iter(cells.chunks(width + 1).map(|row| row[..width].to_vec()))];
        let cells = device.upload(&cells)?;
        for per in PER {
            let found = device.median(MatrixView::new(count, width, width + 1, &cells)?, per)?.download()?;
            check(
                &found,
                &parts_of(&rows, per),
                &[0.5],
                &|_| false,
                &format!("{per:?} of {count} by {width}"),
            );
        }
        rows[0].push(vec![7; width / 2]);
        let found = device.median(&device.upload(Jagged3::from(rows.clone()))?, Per::Column)?.download()?;
        check(&found, &parts_of(&rows, Per::Column), &[0.5], &|_| false, "a short last row");
    }
    Ok(())
}

fn many_quantiles_of_a_giant_row(device: &Device) -> Outcome {
    let fractions = Vec::from_iter((0..=40).map(|step| f64::from(step) / 40.0));
    let mut random = Rng::with_seed(1);
    let rows =
        vec![samples::row::<f32>(5, samples::giant(device), &mut random), samples::row(5, 90, &mut random)];
    let found =
        device.quantiles(&device.upload(warpline::Jagged::from(rows.clone()))?, Per::Row, &fractions)?;
    check(found.download()?.values(), &rows, &fractions, &|_| false, "a giant row");
    Ok(())
}

fn gaps_are_ignored_where_other_nan_counts(device: &Device) -> Outcome {
    let mut rows = Vec::new();
    for len in [3, 40, 700, samples::giant(device) / 4] {
        let with_gaps =
            Vec::from_iter((0..len).map(|at| if at % 3 == 1 { f64::GAP } else { (at * 7 % 11) as f64 }));
        rows.extend([[&with_gaps[..], &[f64::NAN]].concat(), with_gaps, vec![f64::GAP; len]]);
    }
    let on_device = device.upload(warpline::Jagged::from(rows.clone()))?;
    let found = device.quantiles(&on_device, Per::Row, Quantiles::new(&FRACTIONS).ignoring(Ignore::Gaps))?;
    check(
        found.download()?.values(),
        &rows,
        &FRACTIONS,
        &|value| value.to_bits() == f64::GAP.to_bits(),
        "gaps",
    );
    Ok(())
}

fn known_values_are_numpys(device: &Device) -> Outcome {
    let of = |values: &[f64], fractions: &[f64]| {
        Ok::<_, warpline::Error>(
            device.quantiles(&device.upload(values)?, Per::All, fractions)?.download()?.into_values(),
        )
    };
    assert_eq!(of(&[4.0, 1.0, 3.0, 2.0], &[0.0, 0.25, 0.5, 1.0])?, [1.0, 1.75, 2.5, 4.0]);
    assert_eq!(of(&[0.1, 0.7, 0.2], &[0.3, 0.9])?, [0.16, 0.6]);
    assert_eq!(of(&[1.0], &[])?, [0.0; 0]);
    // Here numpy subtracts infinities, or overflows.
    assert_eq!(
        of(&[1.0, f64::INFINITY, f64::INFINITY], &[0.0, 0.25, 0.75])?,
        [1.0, f64::INFINITY, f64::INFINITY]
    );
    assert_eq!(of(&[f64::MIN, f64::MAX], &[0.5])?, [0.0]);
    Ok(())
}
