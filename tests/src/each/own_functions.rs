//! A user's function in a map, in a filter, and before a reduction.

use warpline::{
    ArgMax, Device, Function, Jagged, MatrixView, NO_INDEX, Operand, PerColumn, PerRow, Position, Sum,
};
use warpline_test_kernels::function::{Mix, OddInEvenColumns, SquaredError};

use super::shapes::{jagged, positions, shapes, words};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![own_kernels: a_function_sees_its_operand_and_position, a_predicate_filters, a_function_without_positions]
}

const MIX: Mix = Mix(0x0123_4567_89AB_CDEF);

fn a_function_sees_its_operand_and_position(device: &Device) -> Outcome {
    fn check(
        rows: &warpline::DeviceJagged<u32>,
        operand: impl Operand<[u32; 3]> + Copy,
        expected: &Jagged<u64>,
        case: usize,
    ) -> Outcome {
        let device = rows.device();
        assert_same(&device.map_with(rows, MIX, operand)?.values().download()?, expected.values(), case);
        let sums = Vec::from_iter(
            expected.iter_rows().map(|row| row.iter().fold(0, |sum: u64, &x| sum.wrapping_add(x))),
        );
        assert_same(&device.map_reduce_rows(rows, MIX, operand, Sum)?.download()?, &sums, case);
        if case.is_multiple_of(3) {
            let best =
                |row: &[u64]| (0..row.len()).rev().max_by_key(|&at| row[at]).map_or(NO_INDEX, |at| at as u64);
            let found = device.map_reduce_rows(rows, MIX, operand, ArgMax)?;
            assert_same(&found.download()?, &Vec::from_iter(expected.iter_rows().map(best)), case);
        }
        Ok(())
    }
    for (case, shape) in shapes(device, 512).iter().enumerate() {
        let ((host, rows), positions) = (words(device, shape)?, positions(shape));
        let operands = random::values::<[u32; 3]>(5, shape.len().max(positions.len()) + 1);
        let uploaded = device.upload(&operands)?;
        let expected = |index: &dyn Fn(usize) -> usize| {
            let one = |at: usize| {
                MIX.apply(
                    host.values()[at],
                    operands[index(at)],
                    Position::new(positions[at].0, positions[at].1),
                )
            };
            jagged(shape, |len| (0..len).map(one).collect())
        };
        check(&rows, PerRow(uploaded.slice(..shape.len())?), &expected(&|at| positions[at].0), case)?;
        match case % 3 {
            0 => check(
                &rows,
                PerColumn(uploaded.slice(..rows.columns())?),
                &expected(&|at| positions[at].1),
                case,
            )?,
            1 => check(&rows, uploaded.slice(..positions.len())?, &expected(&|at| at), case)?,
            _ => check(&rows, operands[0], &expected(&|_| 0), case)?,
        }
    }
    Ok(())
}

fn a_predicate_filters(device: &Device) -> Outcome {
    let (host, rows) = words(device, &[700, 0, 3, 9000, 1])?;
    let kept = |row: &[u32]| row.iter().step_by(2).copied().filter(|value| value % 2 == 1).collect();
    let expected: Vec<Vec<u32>> = host.iter_rows().map(kept).collect();
    assert_eq!(device.filter_by(&rows, OddInEvenColumns, ())?.download()?.to_rows(), expected);
    Ok(())
}

/// Small whole numbers, whose sums are exact in any order.
fn a_function_without_positions(device: &Device) -> Outcome {
    let values = Vec::from_iter((0..6000).map(|at| (at % 7) as f32));
    let uploaded = device.upload(&values)?;
    let error =
        |values: &[f32], target: f32| values.iter().map(|value| (value - target).powi(2)).sum::<f32>();
    assert_eq!(
        device.map_reduce_rows(uploaded.slice(1..)?, SquaredError, 2.0, Sum)?.download()?,
        [error(&values[1..], 2.0)]
    );

    let (matrix, targets) = (MatrixView::new(100, 50, 60, &uploaded)?, PerRow(uploaded.slice(..100)?));
    let expected = Vec::from_iter((0..100).map(|row| error(&values[60 * row..][..50], values[row])));
    assert_eq!(device.map_reduce_rows(matrix, SquaredError, targets, Sum)?.download()?, expected);
    assert_eq!(device.map_with(uploaded.slice(..3)?, SquaredError, 3.0)?.download()?, [9.0, 4.0, 1.0]);
    Ok(())
}
