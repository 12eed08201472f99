//! Columns of shapes that fall on every edge of the tiers, bands and windows, and what uneven ones cost.

use warpline::{ArgMin, Device, Jagged, Max, Min, Stats};

use super::reference::check;
use super::shapes::check_shape;
use super::table::{Per, Table, lengths, offsets};
use crate::harness::{Outcome, Trial, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            bands_of_every_height, windows_of_every_width, rows_that_end_around_the_tiers, many_small_groups,
            the_first_of_equal_extremes_wins, uneven_columns_take_little_memory;
        large: a_row_beyond_the_doubling_tiers;
    ]
}

const WAYS: [Per; 2] = [Per::Column, Per::GroupColumn];

fn bands_of_every_height(device: &Device) -> Outcome {
    for rows in random::around(&[8, 16, 64, 16 * 85]) {
        // The last of even rows may be short.
        check_shape(device, vec![[vec![3; rows], vec![rows % 4]].concat()], &WAYS[..1])?;
        check_shape(device, vec![lengths(5, rows, 2), vec![2; 5]], &WAYS[1..])?;
    }
    check_shape(device, vec![vec![2; scaled(device, 5000, 140_000)]], &WAYS)?;
    check_shape(device, vec![lengths(6, scaled(device, 3000, 140_000), 9)], &WAYS[..1])
}

fn windows_of_every_width(device: &Device) -> Outcome {
    for len in random::around(&[64, 256]) {
        check_shape(device, vec![vec![len; 3], vec![len; scaled(device, 20, 700)]], &WAYS[len % 2..][..1])?;
    }
    // Few long rows, which threads take several columns of.
    for (rows, len) in [(1, 4097), (2, 2047), (5, 1025), (15, 513), (16, 511)] {
        check_shape(device, vec![[vec![len; rows], vec![len / 3]].concat()], &WAYS[..1])?;
    }
    Ok(())
}

fn rows_that_end_around_the_tiers(device: &Device) -> Outcome {
    // The many rows of `head` values make that the width of the first tier.
    for head in [8, 50] {
        let edges: Vec<_> = (0..scaled(device, 5, 11)).map(|tier| head << tier).collect();
        let mut rows = [vec![head; scaled(device, 100, 5000)], random::around(&edges), vec![0; 9]].concat();
        fastrand::Rng::with_seed(7).shuffle(&mut rows);
        let (first, second) = rows.split_at(rows.len() / 3);
        check_shape(device, vec![first.to_vec(), vec![], second.to_vec()], &WAYS)?;
    }
    Ok(())
}

/// A block takes several of such groups at once.
fn many_small_groups(device: &Device) -> Outcome {
    let groups = scaled(device, 150, 20_000);
    let mut shape: Vec<_> = (0..groups).map(|group| lengths(group as u64, group % 5, 12)).collect();
    shape[groups / 2] = lengths(8, scaled(device, 200, 3000), 20);
    check_shape(device, shape, &WAYS[1..])?;
    check_shape(device, (0..groups).map(|group| vec![5; group % 4]).collect(), &WAYS[1..])
}

/// Threads take a column's rows in turns, so they meet out of order.
fn the_first_of_equal_extremes_wins(device: &Device) -> Outcome {
    let rows = scaled(device, 700, 50_000);
    for shape in [vec![3; rows], lengths(9, rows, 5)] {
        let zeros = |len| {
            random::values::<u8>(10, len).into_iter().map(|byte| [0.0, -0.0][usize::from(byte % 2)]).collect()
        };
        let table = Table::<f32>::new(device, vec![shape], zeros)?;
        check(&table, Per::Column, Min)?;
        check(&table, Per::Column, ArgMin)?;
        check(&table, Per::Column, Stats)?;
    }
    Ok(())
}

/// One long row among each hundred short ones. A state for each column of each hundred would be ten times the values.
fn uneven_columns_take_little_memory(device: &Device) -> Outcome {
    let (rows, long) = (scaled(device, 2000, 100_000), 1000);
    let offsets = offsets((0..rows).map(|row| if row % 100 == 7 { long } else { 1 }));
    let values = offsets[rows] as usize;
    let uploaded = device.upload(Jagged::from_parts(vec![1.0f64; values], offsets)?)?;
    let mut out = device.zeros(long)?;
    let taken = 8 * (values + rows + 1) + 80 * long;
    device.set_memory_limit(taken + 4 * values);

    device.reduce_columns_into(&uploaded, Stats, &mut out)?;
    let before = device.counters();
    device.reduce_columns_into(&uploaded, Stats, &mut out)?;
    let after = device.counters();
    assert_eq!((after.allocations, after.downloads), (before.allocations, before.downloads));
    assert!(after.launches - before.launches <= 2);
    let sums: Vec<_> = out.download()?.iter().map(|summary| summary.sum() as usize).collect();
    assert_eq!(sums, [vec![rows], vec![rows / 100; long - 1]].concat());
    Ok(())
}

/// Past 2^23 columns the tiers grow no wider, and past 32 tiers a second warp lists each row.
fn a_row_beyond_the_doubling_tiers(device: &Device) -> Outcome {
    let lens = [3, 70_000_001, 0, 20_000_003, 9];
    let values = random::values::<u8>(11, lens.iter().sum());
    let jagged = Jagged::from_parts(values, offsets(lens.into_iter()))?;
    let mut expected = vec![0; lens[1]];
    for row in jagged.iter_rows() {
        expected.iter_mut().zip(row).for_each(|(most, &value)| *most = value.max(*most));
    }
    assert!(device.reduce_columns(&device.upload(jagged)?, Max)?.download()? == expected);
    Ok(())
}
