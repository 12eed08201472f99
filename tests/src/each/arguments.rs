//! What the operations refuse, and that their `_into` forms allocate nothing.

use warpline::{Binary, Compare, Device, Jagged, PerColumn, PerRow, RowLayout, Unary};

use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![every_device: bad_operands_and_masks, bad_outputs, bad_rows, other_devices_data, warm_calls_allocate_nothing]
}

fn rows(device: &Device) -> warpline::Result<warpline::DeviceJagged<f32>> {
    device.upload(Jagged::from(vec![vec![1.0, 2.0, 3.0, 4.0], vec![], vec![5.0]]))
}

fn bad_operands_and_masks(device: &Device) -> Outcome {
    let (rows, two) = (rows(device)?, device.zeros::<f32>(2)?);
    assert_refused(device.map_with(&rows, Binary::Add, PerRow(&two)), &["the operand has 2", "3 rows"]);
    assert_refused(device.map_with(&rows, Binary::Add, PerColumn(&two)), &["the operand has 2", "4 columns"]);
    assert_refused(device.filter_by(&rows, Compare::Less, &two), &["the operand has 2", "5 values"]);
    assert_refused(
        device.filter(&rows, &device.zeros(4)?),
        &["the mask has 4", "5 values", "one for each value"],
    );
    let other = device.upload(Jagged::from(vec![vec![1u8, 1], vec![1, 1, 1]]))?;
    assert_refused(device.filter(&rows, &other), &["the mask has 2 rows and 3 columns", "3 and 4"]);
    assert_eq!(device.filter(&rows, other.values())?.values().len(), 5);

    assert_refused(device.map(&other, Unary::Exp), &["Exp takes floats", "u8", "Cast::F64"]);
    assert_refused(device.map_with(&other, Binary::Pow, 2), &["Pow takes floats"]);
    assert_refused(device.map_with(&rows, Binary::Rem, 2.0), &["Rem takes integers", "f32"]);
    Ok(())
}

fn bad_outputs(device: &Device) -> Outcome {
    let (rows, mut four, mut five) = (rows(device)?, device.zeros(4)?, device.zeros(5)?);
    let (mut offsets, indices) = (device.zeros(4)?, device.upload(&[0, 2, 0])?);
    assert_refused(device.map_into(&rows, Unary::Neg, &mut four), &["has 4", "must have 5"]);
    assert_refused(device.softmax_rows_into(&rows, &mut four), &["has 4", "must have 5"]);
    assert_refused(device.standardize_columns_into(&rows, &mut four), &["has 4", "must have 5"]);
    assert_refused(device.log_sum_exp_rows_into(&rows, &mut four), &["has 4", "must have 3", "each row"]);
    assert_refused(
        device.filter_by_into(&rows, Compare::Less, 0.0, &mut four, &mut offsets),
        &["has 4", "all 5"],
    );
    assert_refused(
        device.filter_by_into(&rows, Compare::Less, 0.0, &mut five, offsets.slice_mut(1..)?),
        &["has 3", "must have 4"],
    );
    assert_refused(device.take_rows_into(&rows, &indices, &mut five, &mut offsets), &["has 5", "have 9"]);
    assert_refused(device.pad_into(&rows, 0.0, &mut device.zero_matrix(2, 4)?), &["2 rows", "3"]);
    assert_refused(
        device.unpad_into(&device.zero_matrix(3, 4)?, rows.layout(), &mut four),
        &["has 4", "must have 5"],
    );
    Ok(())
}

fn bad_rows(device: &Device) -> Outcome {
    let rows = rows(device)?;
    assert_refused(
        device.take_rows(&rows, &device.upload(&[0, 3, 1])?),
        &["row index at position 1", "last row"],
    );
    let (mut values, mut offsets) = (device.zeros(9)?, device.zeros(2)?);
    let refused = device.take_rows_into(&rows, &device.upload(&[u64::MAX])?, &mut values, &mut offsets);
    assert_refused(refused, &["row index at position 0"]);
    assert_eq!(device.take_rows(&rows, &device.upload(&[2])?)?.values().download()?, [5.0]);

    assert_refused(device.unpad(&device.zero_matrix::<f32>(2, 4)?, rows.layout()), &["3 rows", "matrix's 2"]);
    assert_refused(
        device.unpad(&device.pad(&rows, 0.0, Some(3))?, rows.layout()),
        &["row of 4 values", "only 3 columns"],
    );
    Ok(())
}

fn other_devices_data(device: &Device) -> Outcome {
    let (rows, other) = (rows(device)?, Device::cpu());
    let (values, layout) = (other.zeros::<f32>(5)?, RowLayout::from_host_offsets(&other, &[0, 1])?);
    assert_refused(device.map(&values, Unary::Neg), &["the input"]);
    assert_refused(device.map_with(&rows, Binary::Add, &values), &["the operand"]);
    assert_refused(device.softmax_rows_into(&rows, &mut other.zeros(5)?), &["the output"]);
    assert_refused(device.filter(&rows, &other.zeros(5)?), &["the mask"]);
    assert_refused(device.take_rows(&rows, &other.zeros(1)?), &["the list of indices"]);
    assert_refused(device.pad(&values, 0.0, None), &["the input"]);
    assert_refused(device.unpad(&device.zero_matrix::<f32>(1, 1)?, &layout), &["the layout"]);
    Ok(())
}

fn warm_calls_allocate_nothing(device: &Device) -> Outcome {
    let rows = device.upload(Jagged::from(vec![vec![1.0f32; 7], vec![], vec![2.0; 8200]]))?;
    let (mut out, mut numbers, mut offsets) = (device.zeros(8207)?, device.zeros(3)?, device.zeros(4)?);
    let (mask, indices, mut matrix) =
        (device.zeros(8207)?, device.upload(&[2, 1, 0])?, device.zero_matrix(3, 8200)?);
    let mut run = || -> warpline::Result<_> {
        device.log_sum_exp_rows_into(&rows, &mut numbers)?;
        device.map_with_into(&rows, Binary::Sub, PerRow(&numbers), &mut out)?;
        device.standardize_rows_into(&rows, &mut out)?;
        device.standardize_columns_into(&rows, &mut out)?;
        device.filter_into(&rows, &mask, &mut out, &mut offsets)?;
        device.filter_by_into(&rows, Compare::Less, PerRow(&numbers), &mut out, &mut offsets)?;
        device.take_rows_into(&rows, &indices, &mut out, &mut offsets)?;
        device.pad_into(&rows, 0.0, &mut matrix)?;
        device.unpad_into(&matrix, rows.layout(), &mut out)?;
        Ok(device.counters().allocations)
    };
    assert_eq!(run()?, run()?);
    Ok(())
}
