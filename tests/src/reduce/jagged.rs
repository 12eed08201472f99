//! Uploads, the `_into` forms, refusals, and the view that kernels get.

use warpline::{Device, Jagged, Jagged3, Sum};
use warpline_test_kernels::reduce as kernels;

use super::table::{Table, lengths};
use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: uploads_come_back_in_a_fixed_number_of_transfers, warm_calls_stay_on_the_device, wrong_arguments_are_refused;
        own_kernels: kernels_index_by_group_row_and_column;
        once: the_cpu_takes_values_without_a_copy;
    ]
}

fn files(groups: usize, rows: usize) -> Jagged3<i32> {
    let row = |len| random::values::<u16>(len as u64, len).into_iter().map(i32::from);
    (0..groups).map(|group| lengths(group as u64, rows * (group % 3), 9).into_iter().map(row)).collect()
}

fn uploads_come_back_in_a_fixed_number_of_transfers(device: &Device) -> Outcome {
    for files in [files(0, 0), files(2, 1), files(40, 300)] {
        let before = device.counters().uploads;
        let (borrowed, rows) = (device.upload(&files)?, device.upload(files.as_jagged())?);
        assert_eq!(device.counters().uploads - before, 5 + 2);
        assert_eq!((borrowed.groups(), borrowed.rows()), (files.groups(), files.rows()));
        assert_eq!(rows.columns(), files.as_jagged().columns());
        assert_eq!((&borrowed.download()?, &rows.download()?), (&files, files.as_jagged()));
        assert_eq!(device.upload(files.clone())?.into_host()?, files);
    }
    Ok(())
}

fn the_cpu_takes_values_without_a_copy() -> Outcome {
    let files = files(5, 20);
    let places = |files: &Jagged3<i32>| (files.values().as_ptr(), files.row_offsets().as_ptr());
    let before = places(&files);
    assert_eq!(places(&Device::cpu().upload(files)?.into_host()?), before);
    Ok(())
}

fn warm_calls_stay_on_the_device(device: &Device) -> Outcome {
    let table = Table::new(device, vec![lengths(1, 300, 9), vec![4]], |len| random::values::<u32>(2, len))?;
    let (table, mut out) = (&table.uploaded, device.zeros(table.values.len())?);
    let mut run_all = || -> warpline::Result<_> {
        device.reduce_into(table.values(), Sum, out.slice_mut(..1)?)?;
        device.reduce_rows_into(table, Sum, out.slice_mut(..301)?)?;
        device.reduce_groups_into(table, Sum, out.slice_mut(..2)?)?;
        device.reduce_columns_into(table, Sum, out.slice_mut(..9)?)?;
        device.reduce_group_columns_into(table, Sum, out.slice_mut(..13)?)?;
        device.scan_into(table.values(), Sum, &mut out)?;
        device.scan_rows_into(table, Sum, &mut out)?;
        device.scan_groups_into(table, Sum, &mut out)?;
        device.scan_columns_into(table, Sum, &mut out)?;
        device.scan_group_columns_into(table, Sum, &mut out)?;
        let counters = device.counters();
        Ok((counters.allocations, counters.uploads, counters.downloads))
    };
    assert_eq!(run_all()?, run_all()?);
    assert_same(&out.download()?, &device.scan_group_columns(table, Sum)?.download()?, "the last result");
    Ok(())
}

fn wrong_arguments_are_refused(device: &Device) -> Outcome {
    let (rows, other) = (device.upload(Jagged::from(vec![vec![1.0, 2.0], vec![3.0]]))?, Device::cpu());
    let mut five = device.zeros::<f64>(5)?;
    assert_refused(device.reduce_rows_into(&rows, Sum, &mut five), &["has 5", "have 2"]);
    assert_refused(device.scan_columns_into(&rows, Sum, &mut five), &["has 5", "have 3"]);
    assert_refused(device.reduce_into(rows.values(), Sum, &mut five), &["has 5", "have 1"]);
    assert_refused(other.reduce_columns(&rows, Sum), &["the input", "another device"]);
    assert_refused(
        device.scan_rows_into(&rows, Sum, &mut other.zeros(3)?),
        &["the output", "another device"],
    );
    Ok(())
}

fn kernels_index_by_group_row_and_column(device: &Device) -> Outcome {
    let files = files(6, 4);
    let mut uploaded = device.upload(&files)?;
    let places: Vec<[u32; 3]> = (0..800).map(|place| [place / 100, place / 10 % 10, place % 10]).collect();
    let mut found = device.zeros(places.len())?;
    device.launch(kernels::look_up(), places.len(), (&uploaded, &device.upload(&places)?, &mut found))?;
    let value =
        |&[group, row, column]: &[u32; 3]| files.get(group as usize, row as usize)?.get(column as usize);
    let expected: Vec<i32> = places.iter().map(|place| *value(place).unwrap_or(&-1)).collect();
    assert_same(&found.download()?, &expected, "looking up");

    let mut lengths = device.zeros(files.rows())?;
    device.launch(kernels::lengths(), files.rows(), (uploaded.as_jagged(), &mut lengths))?;
    assert!(lengths.download()?.into_iter().eq(files.as_jagged().iter_rows().map(|row| row.len() as u64)));

    device.launch(kernels::label(), files.groups(), (&mut uploaded,))?;
    let labels: Vec<i32> =
        (0..).zip(&places).filter_map(|(label, place)| value(place).map(|_| label)).collect();
    assert_same(&uploaded.values().download()?, &labels, "labels");
    Ok(())
}
