//! Sort, argsort, sort by key and top-k, against std's stable sort.

use std::any::type_name;

use fastrand::Rng;
use warpline::{
    Device, DeviceKind, Jagged, JaggedView, MatrixView, NO_INDEX, Order, Pod, RowLayout, Shaped, Sum,
};

use super::samples::{self, CONTENTS, Element, assert_bits};
use crate::harness::{Outcome, Trial, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            rows_with_outliers_or_of_every_magnitude,
            each_nan_keeps_its_bits_where_all_are_alike,
            a_giant_row_among_others_and_a_flat_buffer,
            even_rows_and_matrices_with_gaps,
            values_of_any_size_follow_their_keys,
            a_short_row_leaves_marked_places_among_the_first_k;
        gpu:
            every_content_at_every_length;
        large:
            more_than_32_bits_of_values;
        slow_on_emulator:
            rows_of_every_length_and_content;
    ]
}

fn order_of(seed: usize) -> Order {
    [Order::Ascending, Order::Descending][seed % 2]
}

/// Checks all four operations on `input`, whose rows are `rows`.
fn check<T: Element>(
    device: &Device,
    input: impl Shaped<T>,
    rows: &[&[T]],
    order: Order,
    ks: &[usize],
) -> Outcome {
    let case = |name: &str| format!("{name} of {} rows of {}, {order:?}", rows.len(), type_name::<T>());
    let columns = Vec::from_iter(rows.iter().map(|row| samples::argsort(row, order)));
    let sorted = Vec::from_iter(
        rows.iter()
            .zip(&columns)
            .map(|(row, columns)| Vec::from_iter(columns.iter().map(|&at| row[at as usize]))),
    );
    let (all_sorted, all_columns) = (sorted.concat(), columns.concat());
    let len = all_sorted.len();

    let (mut values, mut found) =
        (device.upload(random::values::<T>(1, len))?, device.upload(vec![7u64; len])?);
    device.sort_into(input, order, &mut values)?;
    assert_bits(&values.download()?, &all_sorted, &case("sort"));
    device.argsort_into(input, order, &mut found)?;
    assert_bits(&found.download()?, &all_columns, &case("argsort"));

    let own_columns = device.upload(Vec::from_iter(rows.iter().flat_map(|row| 0..row.len() as u32)))?;
    let (mut keys, mut moved) = (device.zeros(len)?, device.zeros(len)?);
    device.sort_by_key_into(input, &own_columns, order, &mut keys, &mut moved)?;
    assert_bits(&keys.download()?, &all_sorted, &case("the keys of sort_by_key"));
    assert_bits(
        &Vec::from_iter(moved.download()?.into_iter().map(u64::from)),
        &all_columns,
        &case("sort_by_key"),
    );

    for &k in ks {
        let (values, found) = device.top_k(input, k, order)?;
        let (values, found) = (values.download()?, found.download()?);
        assert!(found.iter_rows().map(<[u64]>::len).eq(rows.iter().map(|row| row.len().min(k))));
        let first = Vec::from_iter(columns.iter().flat_map(|row| row.iter().copied().take(k)));
        assert_bits(found.values(), &first, &case(&format!("the columns of top {k}")));
        let first = Vec::from_iter(sorted.iter().flat_map(|row| row.iter().copied().take(k)));
        assert_bits(values.values(), &first, &case(&format!("top {k}")));
    }
    Ok(())
}

fn check_jagged<T: Element>(device: &Device, rows: &Jagged<T>, order: Order, ks: &[usize]) -> Outcome {
    check(device, device.upload(rows)?.view(), &Vec::from_iter(rows.iter_rows()), order, ks)
}

fn of_every_length<T: Element>(device: &Device, turn: usize, seed: usize) -> Outcome {
    let (rows, k) = (
        samples::rows::<T>(&samples::lengths(device, seed + turn), seed + turn),
        [5, 1, 24, 3000, 25][seed % 5],
    );
    check_jagged(device, &rows, order_of(seed / 2 + turn), &[k])
}

fn rows_of_every_length_and_content(device: &Device) -> Outcome {
    for_each_type!(of_every_length(device, 0));
    Ok(())
}

fn rows_with_outliers_or_of_every_magnitude(device: &Device) -> Outcome {
    fn of_type<T: Element>(device: &Device, seed: usize) -> Outcome {
        check_jagged(device, &samples::lopsided::<T>(seed), order_of(seed / 2), &[1, 5, 16, 17])
    }
    if device.kind() != DeviceKind::Emulator {
        for_each_type!(of_type(device));
    }
    Ok(())
}

fn each_nan_keeps_its_bits_where_all_are_alike(device: &Device) -> Outcome {
    let (mut random, values) = (Rng::with_seed(5), [f32::from_bits(0xffc0_1234), 0.0, -0.0, 1.5, -2.0]);
    let rows = Vec::from_iter((0..60).map(|len| Vec::from_iter((0..len).map(|_| values[random.usize(..5)]))));
    check_jagged(device, &Jagged::from(rows), Order::Descending, &[])
}

fn every_content_at_every_length(device: &Device) -> Outcome {
    for turn in 1..CONTENTS {
        for_each_type!(of_every_length(device, turn));
    }
    Ok(())
}

fn a_giant_row_among_others_and_a_flat_buffer(device: &Device) -> Outcome {
    let (giant, mut random) = (samples::giant(device), Rng::with_seed(3));
    let rows = [50, giant, 0, 50].map(|len| samples::row::<f32>(2, len, &mut random));
    check_jagged(device, &Jagged::from(rows.to_vec()), Order::Descending, &[giant / 2])?;

    // A view that starts in the middle of a vector.
    let bytes = samples::row::<u8>(0, giant, &mut random);
    check(device, device.upload(&bytes)?.slice(3..)?, &[&bytes[3..]], Order::Descending, &[0, 300])?;
    let wide = samples::row::<f64>(0, giant / 3, &mut random);
    check(device, device.upload(&wide)?.slice(1..)?, &[&wide[1..]], Order::Ascending, &[usize::MAX])?;
    check(device, device.zeros::<u8>(0)?.view(), &[&[]], Order::Ascending, &[1])?;
    check_jagged(device, &Jagged::<f32>::from(Vec::<Vec<f32>>::new()), Order::Ascending, &[1])?;
    check_jagged(device, &Jagged::<f32>::from(vec![vec![]; 70]), Order::Ascending, &[1])
}

fn even_rows_and_matrices_with_gaps(device: &Device) -> Outcome {
    let long = samples::giant(device) / 3;
    for (seed, (count, width)) in
        [(0, 4), (3, 0), (300, 1), (300, 3), (scaled(device, 100, 3000), 50), (40, 64), (5, 1100), (2, long)]
            .into_iter()
            .enumerate()
    {
        let (pitch, order) = (width + 3, order_of(seed));
        let cells = samples::row::<f32>(seed % 3, count * pitch, &mut Rng::with_seed(seed as u64));
        let (rows, on_device) =
            (Vec::from_iter(cells.chunks(pitch).map(|row| &row[..width])), device.upload(&cells)?);
        check(device, MatrixView::new(count, width, pitch, &on_device)?, &rows, order, &[2])?;
        // Jagged rows are even too if only the last is shorter.
        if count > 0 && width < long {
            let lengths = [vec![width; count], vec![width / 2]].concat();
            check_jagged(device, &samples::rows::<f32>(&lengths, seed), order, &[])?;
        }
    }
    Ok(())
}

fn values_of_any_size_follow_their_keys(device: &Device) -> Outcome {
    fn with<V: Pod + std::fmt::Debug>(device: &Device, keys: &Jagged<i32>, from: &[usize]) -> Outcome {
        let values = random::values::<V>(5, from.len() + 1);
        let (keys, on_device) = (device.upload(keys)?, device.upload(&values)?);
        let (_, moved) = device.sort_by_key(&keys, on_device.slice(1..)?, Order::Ascending)?;
        assert_bits(
            &moved.values().download()?,
            &Vec::from_iter(from.iter().map(|&at| values[at + 1])),
            type_name::<V>(),
        );
        Ok(())
    }
    let keys = samples::rows::<i32>(&[40, samples::giant(device) / 4, 0, 700], 0);
    let starts = keys.iter_rows().zip(keys.offsets());
    let from = starts.flat_map(|(row, start)| {
        samples::argsort(row, Order::Ascending).into_iter().map(move |at| (start + at) as usize)
    });
    let from = Vec::from_iter(from);
    with::<[u8; 3]>(device, &keys, &from)?;
    with::<[u32; 5]>(device, &keys, &from)
}

fn a_short_row_leaves_marked_places_among_the_first_k(device: &Device) -> Outcome {
    let long = samples::giant(device) / 4;
    for lengths in [vec![3, 3, 1], vec![2, 2], vec![0, 4, 2], vec![1, long, 0]] {
        let rows = samples::rows::<i32>(&lengths, 0);
        for (order, last) in [(Order::Ascending, i32::MAX), (Order::Descending, i32::MIN)] {
            let (mut values, mut columns) =
                (device.zeros(3 * lengths.len())?, device.zeros(3 * lengths.len())?);
            device.top_k_into(&device.upload(&rows)?, 3, order, &mut values, &mut columns)?;
            let found = Vec::from_iter(values.download()?.into_iter().zip(columns.download()?));
            let expected = rows.iter_rows().flat_map(|row| {
                let first = samples::argsort(row, order).into_iter().map(|at| (row[at as usize], at));
                first.chain(std::iter::repeat((last, NO_INDEX))).take(3)
            });
            assert_eq!(found, Vec::from_iter(expected), "{lengths:?}");
        }
    }
    Ok(())
}

/// Each value of a byte is as frequent as any other, so the sorted row follows from a formula.
fn more_than_32_bits_of_values(device: &Device) -> Outcome {
    use rayon::prelude::*;
    const EACH: usize = (1 << 24) + 4321;
    let (len, period) = (256 * EACH, Vec::from_iter((0..=255u8).map(|index| index.wrapping_mul(77))));
    let bytes = device.upload(period.repeat(EACH))?;
    let sorted = device.sort(&bytes, Order::Descending)?.download()?;
    assert!(sorted.par_chunks(EACH).enumerate().all(|(run, values)| values == vec![255 - run as u8; EACH]));
    drop(sorted);
    let columns = device.argsort(&bytes, Order::Ascending)?;
    for byte in [0, 1, 128, 255] {
        let first = period.iter().position(|&other| other == byte).ok_or("every byte occurs")? as u64;
        let run = columns.slice(usize::from(byte) * EACH..(usize::from(byte) + 1) * EACH)?.download()?;
        assert!(run.into_iter().eq((first..len as u64).step_by(256)), "{byte}");
    }
    drop((columns, bytes));

    // As one row of words, and then as short rows.
    let period = Vec::from_iter((0..256u32).map(|index| index.wrapping_mul(0x9E37_79B9)));
    let (words, mut in_order) = (device.upload(period.repeat(EACH))?, period.clone());
    in_order.sort_unstable();
    let sorted = device.sort(&words, Order::Ascending)?;
    assert!(
        sorted.download()?.par_chunks(EACH).zip(&in_order).all(|(values, &word)| values == vec![word; EACH])
    );
    assert_eq!(device.reduce(&sorted, Sum)?, device.reduce(&words, Sum)?);
    drop(sorted);
    let median = f64::from(in_order[127]).midpoint(in_order[128].into());
    assert_eq!(device.median(&words, warpline::Per::All)?.download()?, [median]);
    let lengths = [vec![128; 2], vec![256u32; EACH - 1]].concat();
    let layout = RowLayout::from_lengths(device.upload(lengths)?)?;
    let sorted = device.sort(JaggedView::new(&words, &layout)?, Order::Ascending)?;
    assert!(sorted.values().slice(256..)?.download()?.par_chunks(256).all(|row| row == in_order));
    Ok(())
}
