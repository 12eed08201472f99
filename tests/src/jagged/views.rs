//! Reducing and scanning views of jagged data, and matrices.

use std::collections::BTreeMap;

use warpline::{
    ArgMax, Buffer, Device, DeviceJagged3, GroupLayout, Jagged3View, Matrix, MatrixView, Result, RowLayout,
    Sum,
};

use super::shapes::random_lengths;
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: views_take_every_operation, owners_are_taken_through_pointers, matrix_rows, matrix_columns,
            positions_in_a_matrix_skip_its_gaps, an_uploaded_matrix_is_taken_as_it_is, a_vast_matrix_without_cells_takes_no_work;
    ]
}

/// Checks the sums and the running sums of `parts` parts, in which each value lies as its key says.
#[track_caller]
fn check<K: Ord>(
    [sums, running]: [Buffer<u64>; 2],
    parts: impl Iterator<Item = K>,
    values: impl Iterator<Item = (K, u32)>,
    case: &str,
) -> Outcome {
    let mut totals: BTreeMap<K, u64> = parts.map(|part| (part, 0)).collect();
    let add = |(part, value): (K, u32)| {
        let total = totals.entry(part).or_default();
        *total += u64::from(value);
        *total
    };
    assert_same(&running.download()?, &values.map(add).collect::<Vec<_>>(), case);
    assert_same(&sums.download()?, &totals.into_values().collect::<Vec<_>>(), case);
    Ok(())
}

fn views_take_every_operation(device: &Device) -> Outcome {
    let groups = [0, 140, 1, 0, 30];
    // Rows of one length, with a shorter last one or not, take another way through the columns.
    for rows in [random_lengths(171, 12), vec![5; 171], [vec![5; 170], vec![2]].concat()] {
        let group_of_row = (0..).zip(groups).flat_map(|(group, len)| std::iter::repeat_n(group, len));
        let mut places = Vec::<[u64; 3]>::new();
        for ((row, &len), group) in (0..).zip(&rows).zip(group_of_row) {
            places.extend((0..len).map(|column| [group, row, column]));
        }
        let host = random::values::<u32>(3, places.len() + 2);
        let (buffer, row_layout) = (device.upload(&host)?, RowLayout::from_lengths(device.upload(&rows)?)?);
        let layout = GroupLayout::from_lengths(row_layout, device.upload(&groups.map(|len| len as u32))?)?;
        let view = Jagged3View::new(buffer.slice(1..=places.len())?, &layout)?;
        let check = |found, parts: u64, key: fn([u64; 3]) -> [u64; 2], case| {
            let values = places.iter().map(|&place| key(place)).zip(host[1..].iter().copied());
            check(found, (0..parts).map(|part| [part, 0]), values, case)
        };

        let found = [device.reduce_rows(view, Sum)?, device.scan_rows(view.as_jagged(), Sum)?];
        check(found, 171, |[_, row, _]| [row, 0], "rows")?;
        let found = [device.reduce_columns(view.as_jagged(), Sum)?, device.scan_columns(view, Sum)?];
        check(found, 0, |[_, _, column]| [column, 0], "columns")?;

        let by_group = |[group, _, _]: [u64; 3]| [group, 0];
        check([view.reduce_groups(Sum)?, view.scan_groups(Sum)?], 5, by_group, "groups")?;
        let (mut sums, mut running) = (device.zeros(5)?, device.zeros(places.len())?);
        view.reduce_groups_into(Sum, &mut sums)?;
        view.scan_groups_into(Sum, &mut running)?;
        check([sums, running], 5, by_group, "groups, into")?;

        let by_both = |[group, _, column]: [u64; 3]| [group, column];
        check([view.reduce_group_columns(Sum)?, view.scan_group_columns(Sum)?], 0, by_both, "both")?;
        let (mut sums, mut running) = (device.zeros(layout.columns())?, device.zeros(places.len())?);
        view.reduce_group_columns_into(Sum, &mut sums)?;
        view.scan_group_columns_into(Sum, &mut running)?;
        check([sums, running], 0, by_both, "both, into")?;
    }
    Ok(())
}

fn owners_are_taken_through_pointers(device: &Device) -> Outcome {
    let mut boxed = Box::new(DeviceJagged3::from_parts(device.upload(&[1_u32, 2, 3])?, &[0, 2, 3], &[0, 2])?);
    let (shared, sum) = (&*boxed, |sums: Result<Buffer<u64>>| sums?.download());
    let twice = &shared;
    assert_eq!(sum(device.reduce_groups(twice, Sum))?, [6]);
    assert_eq!(sum(device.reduce_groups::<u32, Sum>(&boxed, Sum))?, [6]);
    let exclusive = &mut *boxed;
    assert_eq!(sum(device.reduce_groups(exclusive, Sum))?, [6]);
    assert_eq!(sum(boxed.view().reduce_groups(Sum))?, [6]);
    Ok(())
}

/// Rows, columns and pitch.
const MATRICES: [[usize; 3]; 12] = [
    [0, 0, 0],
    [0, 5, 7],
    [4, 0, 3],
    [1, 1, 1],
    [1, 300, 400],
    [700, 1, 1],
    [700, 1, 3],
    [129, 31, 31],
    [127, 33, 34],
    [33, 64, 96],
    [3, 2049, 2051],
    [2, 4100, 4100],
];

fn check_matrices(device: &Device, by_column: bool) -> Outcome {
    for [rows, columns, pitch] in MATRICES {
        // The buffer goes on before, between and after the rows.
        let host = random::values::<u32>(4, 1 + rows * pitch + 9);
        let buffer = device.upload(&host)?;
        let matrix = MatrixView::new(rows, columns, pitch, buffer.slice(1..)?)?;
        let found = match by_column {
            true => [device.reduce_columns(matrix, Sum)?, device.scan_columns(matrix, Sum)?],
            false => [device.reduce_rows(matrix, Sum)?, device.scan_rows(matrix, Sum)?],
        };
        let cells = (0..rows * columns).map(|cell| (cell / columns, cell % columns));
        let values =
            cells.map(|(row, column)| (if by_column { column } else { row }, host[1 + row * pitch + column]));
        check(
            found,
            0..if by_column { columns } else { rows },
            values,
            &format!("{rows} x {columns}, {pitch}"),
        )?;
    }
    Ok(())
}

fn matrix_rows(device: &Device) -> Outcome {
    check_matrices(device, false)
}

fn matrix_columns(device: &Device) -> Outcome {
    check_matrices(device, true)
}

fn positions_in_a_matrix_skip_its_gaps(device: &Device) -> Outcome {
    let cells = device.upload(&[1_u32, 5, 99, 7, 2, 99, 3, 6])?;
    let matrix = MatrixView::new(3, 2, 3, &cells)?;
    assert_eq!(device.reduce_rows(matrix, ArgMax)?.download()?, [1, 0, 1]);
    assert_eq!(device.reduce_columns(matrix, ArgMax)?.download()?, [1, 2]);
    assert_eq!(device.scan_rows(matrix, ArgMax)?.download()?, [0, 1, 0, 0, 0, 1]);
    assert_eq!(device.scan_columns(matrix, ArgMax)?.download()?, [0, 0, 1, 0, 1, 2]);
    Ok(())
}

fn an_uploaded_matrix_is_taken_as_it_is(device: &Device) -> Outcome {
    // A GPU and the emulator pad rows of this length.
    let host = random::values::<u32>(5, 3 * 513);
    let matrix = device.upload(&Matrix::from_vec(3, 513, host.clone())?)?;
    let before = device.counters();
    let rows = [device.reduce_rows(&matrix, Sum)?, device.scan_rows(&matrix, Sum)?];
    let columns = [device.reduce_columns(&matrix, Sum)?, device.scan_columns(&matrix, Sum)?];
    assert_eq!((device.counters().uploads, device.counters().downloads), (before.uploads, before.downloads));
    check(rows, 0..3, (0..).map(|cell| cell / 513).zip(host.clone()), "rows")?;
    check(columns, 0..513, (0..).map(|cell| cell % 513).zip(host), "columns")
}

fn a_vast_matrix_without_cells_takes_no_work(device: &Device) -> Outcome {
    let cells = device.zeros::<f32>(0)?;
    let (wide, tall) =
        (MatrixView::new(0, 1 << 40, 1 << 40, &cells)?, MatrixView::new(usize::MAX, 0, 0, &cells)?);
    let launches = device.counters().launches;
    for matrix in [wide, tall] {
        assert!(device.scan_rows(matrix, Sum)?.is_empty() && device.scan_columns(matrix, Sum)?.is_empty());
    }
    assert!(device.reduce_rows(wide, Sum)?.is_empty() && device.reduce_columns(tall, Sum)?.is_empty());
    assert_eq!(device.counters().launches, launches);
    Ok(())
}
