//! The pitched copy and row gather.

use std::fmt::Debug;

use warpline::{Device, Matrix, MatrixView, MatrixViewMut, Pod};
use warpline_device::kernels::batch::tuning::{LINE, ROW_SHARE};

use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: short_rows_at_every_alignment, widths_around_shares, many_rows, elements_of_any_size,
            new_matrices, empty_matrices, mismatches_are_refused, bad_indices_are_skipped_and_reported;
        large: more_than_32_bits_of_bytes;
    ]
}

/// Copies and gathers a matrix. Each side is the offset of its first cell, and the gap between its rows.
fn check<T: Pod + PartialEq + Debug>(
    device: &Device,
    (rows, columns): (usize, usize),
    from: (usize, usize),
    to: (usize, usize),
) -> Outcome {
    let (from_pitch, to_pitch) = (columns + from.1, columns + to.1);
    let source = random::values::<T>(1, from.0 + rows * from_pitch);
    let before = random::values::<T>(2, to.0 + rows * to_pitch + 20);
    let indices: Vec<u64> = random::values::<u64>(3, rows).iter().map(|index| index % rows as u64).collect();
    let (cells, picks) = (device.upload(&source)?, device.upload(&indices)?);
    let matrix = MatrixView::new(rows, columns, from_pitch, cells.slice(from.0..)?)?;
    for gather in [false, true] {
        let (mut destination, mut expected) = (device.upload(&before)?, before.clone());
        let target = MatrixViewMut::new(rows, columns, to_pitch, destination.slice_mut(to.0..)?)?;
        let allocations = device.counters().allocations;
        if gather {
            device.gather_rows_into(matrix, &picks, target)?
        } else {
            device.copy_matrix_into(matrix, target)?
        }
        assert_eq!(device.counters().allocations, allocations);
        for row in 0..rows {
            let picked = if gather { indices[row] as usize } else { row };
            expected[to.0 + row * to_pitch..][..columns]
                .copy_from_slice(&source[from.0 + picked * from_pitch..][..columns]);
        }
        let case = format_args!("{rows} x {columns} from {from:?} to {to:?}, gather {gather}");
        assert_same(&destination.download()?, &expected, case);
    }
    Ok(())
}

/// With pitches of 1 and 0 modulo 16, 17 rows start at every offset of the source and one of the destination.
fn short_rows_at_every_alignment(device: &Device) -> Outcome {
    for (to, columns) in (0..=16).flat_map(|to| (0..=65).map(move |columns| (to, columns))) {
        check::<u8>(device, (17, columns), (0, 81 - columns), (to, 80 - columns))?;
    }
    Ok(())
}

fn widths_around_shares(device: &Device) -> Outcome {
    for columns in random::around(&[
        LINE,
        ROW_SHARE / 32,
        1001,
        ROW_SHARE / 2,
        ROW_SHARE,
        2 * ROW_SHARE,
        3 * ROW_SHARE + LINE,
    ]) {
        let rows = (ROW_SHARE / columns).min(32) * 2 + 3;
        for (from, to) in [((0, 23), (0, 0)), ((1, 0), (6, 5)), ((0, 0), (0, 0))] {
            check::<u8>(device, (rows, columns), from, to)?;
        }
    }
    Ok(())
}

fn many_rows(device: &Device) -> Outcome {
    for rows in random::around(&[32, 128]) {
        check::<u8>(device, (rows, 50), (0, 14), (3, 0))?;
    }
    check::<u8>(device, (scaled(device, 3000, 3_000_000), 1), (0, 2), (0, 0))?;
    check::<u8>(device, (scaled(device, 100, 5000), 1001), (0, 23), (0, 0))?;
    check::<u8>(device, (2, scaled(device, 100_003, 3_000_003)), (5, 1), (2, 2))
}

fn elements_of_any_size(device: &Device) -> Outcome {
    for shape in [(70, 1), (70, 4), (33, 13), (3, 3000)] {
        check::<u16>(device, shape, (1, 2), (0, 1))?;
        check::<[u8; 3]>(device, shape, (1, 2), (0, 1))?;
        check::<u32>(device, shape, (1, 2), (0, 1))?;
        check::<u32>(device, shape, (0, 4), (0, 0))?;
        check::<u64>(device, shape, (0, 1), (1, 0))?;
    }
    Ok(())
}

fn new_matrices(device: &Device) -> Outcome {
    // Rows this long are padded on a GPU.
    let matrix = Matrix::from_vec(4, 1031, random::values::<u16>(4, 4 * 1031))?;
    let (on_device, indices) = (device.upload(&matrix)?, [3, 3, 0, 2, 1, 0]);
    assert_eq!(device.copy_matrix(&on_device)?.download()?, matrix);
    let picked = device.gather_rows(&on_device, &device.upload(&indices)?)?.download()?;
    assert_eq!(picked.to_rows(), indices.map(|row| matrix[row as usize].to_vec()));
    Ok(())
}

fn empty_matrices(device: &Device) -> Outcome {
    for (rows, columns) in [(0, 0), (0, 5), (5, 0), (0, isize::MAX as usize / 4)] {
        let matrix = device.zero_matrix::<f32>(rows, columns)?;
        let (copy, none) = (device.copy_matrix(&matrix)?, device.gather_rows(&matrix, &device.zeros(0)?)?);
        assert_eq!([copy.rows(), copy.columns(), none.rows(), none.columns()], [rows, columns, 0, columns]);
    }
    Ok(device.wait()?)
}

fn mismatches_are_refused(device: &Device) -> Outcome {
    let (source, mut destination) = (device.zero_matrix::<u8>(2, 3)?, device.zero_matrix(3, 2)?);
    assert_refused(device.copy_matrix_into(&source, &mut destination), &["2 x 3", "3 x 2"]);
    assert_refused(
        device.gather_rows_into(&source, &device.zeros(3)?, &mut destination),
        &["3 x 3", "3 x 2"],
    );
    let other = device.new_stream()?;
    assert_refused(other.copy_matrix(&source), &["source", "another device"]);
    assert_refused(
        device.copy_matrix_into(&source, &mut other.zero_matrix(2, 3)?),
        &["destination", "another device"],
    );
    assert_refused(device.gather_rows(&source, &other.zeros(1)?), &["indices", "another device"]);
    Ok(())
}

fn bad_indices_are_skipped_and_reported(device: &Device) -> Outcome {
    for (columns, bad) in [(0, 2), (3, 2), (3, 1 << 32), (3, u64::MAX), (ROW_SHARE + 1, 2)] {
        let source = device.upload(&Matrix::from_rows(&[vec![1u8; columns], vec![2; columns]])?)?;
        let mut destination = device.zero_matrix(4, columns)?;
        device.gather_rows_into(&source, &device.upload(&[1, 0, bad, 1])?, &mut destination)?;
        assert_refused(device.wait(), &["position 2", "last row"]);
        assert_same(
            destination.download()?.values(),
            &[2, 1, 0, 2].map(|cell| vec![cell; columns]).concat(),
            columns,
        );
    }
    device.gather_rows(&device.zero_matrix::<u8>(0, 3)?, &device.zeros(1)?)?;
    assert_refused(device.wait(), &["position 0"]);
    Ok(())
}

fn more_than_32_bits_of_bytes(device: &Device) -> Outcome {
    check::<u8>(device, (4_300_000, 1001), (1, 23), (0, 0))?;
    check::<u8>(device, (2, (1 << 32) + 1001), (1, 23), (0, 0))
}
