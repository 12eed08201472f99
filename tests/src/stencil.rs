//! The stencil.

use std::ops::Add;

use rayon::prelude::*;
use warpline::{Device, Matrix, MatrixView, MatrixViewMut, StencilValue};

use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: sizes_around_tiles, any_pitch_and_alignment, special_values, scratch_is_one_row, wrong_shapes_are_refused;
        large: more_than_32_bits_of_cells;
    ]
}

fn cell<T: Copy + Add<Output = T>>(src: &Matrix<T>, x: usize, y: usize) -> T {
    src[y][x] + src[x][y] + src[x][x] + src[y][y]
}

fn reference<T: Copy + Add<Output = T>>(src: &Matrix<T>) -> Vec<T> {
    (0..src.rows()).flat_map(|x| (0..src.rows()).map(move |y| cell(src, x, y))).collect()
}

fn assert_bits<T: StencilValue>(found: &[T], expected: &[T], case: &str) {
    assert_same::<u32>(bytemuck::cast_slice(found), bytemuck::cast_slice(expected), case);
}

fn matrix<T>(n: usize, convert: fn(f64) -> T) -> warpline::Result<Matrix<T>> {
    Matrix::from_vec(n, n, random::floats(n as u64, n * n).into_iter().map(convert).collect())
}

fn check<T: StencilValue + Add<Output = T>>(device: &Device, source: &Matrix<T>) -> Outcome {
    let (mut on_device, expected, n) = (device.upload(source)?, reference(source), source.rows());
    assert_bits(device.stencil(&on_device)?.download()?.values(), &expected, &format!("N = {n}"));
    device.stencil_in_place(&mut on_device)?;
    assert_bits(on_device.into_host()?.values(), &expected, &format!("N = {n}, in place"));
    Ok(())
}

fn sizes_around_tiles(device: &Device) -> Outcome {
    for n in random::around(&[1, 32, 64, 128, 192, 260]).into_iter().chain([scaled(device, 577, 1099)]) {
        check(device, &matrix(n, |value| value as f32)?)?;
        check(device, &matrix(n, |value| value)?)?;
    }
    Ok(())
}

fn any_pitch_and_alignment(device: &Device) -> Outcome {
    let n = 130;
    let source = matrix(n, |value| value as f32)?;
    let result = reference(&source);
    let embed = |cells: &[f32], (start, pitch): (usize, usize)| {
        let mut all = vec![-7.0; start + n * pitch + 9];
        for (row, cells) in cells.chunks(n).enumerate() {
            all[start + row * pitch..][..n].copy_from_slice(cells);
        }
        all
    };
    let layouts = [(0, 130), (0, 132), (1, 132), (4, 200), (3, 131)];
    for from in layouts {
        let mut cells = device.upload(embed(source.values(), from))?;
        for to in layouts {
            let mut out = device.upload(embed(&[], to))?;
            let destination = MatrixViewMut::new(n, n, to.1, out.slice_mut(to.0..)?)?;
            device.stencil_into(MatrixView::new(n, n, from.1, cells.slice(from.0..)?)?, destination)?;
            assert_bits(&out.download()?, &embed(&result, to), &format!("{from:?} to {to:?}"));
        }
        device.stencil_in_place(MatrixViewMut::new(n, n, from.1, cells.slice_mut(from.0..)?)?)?;
        assert_bits(&cells.download()?, &embed(&result, from), &format!("{from:?} in place"));
    }
    Ok(())
}

fn special_values(device: &Device) -> Outcome {
    let tiny = f32::from_bits(1);
    check(
        device,
        &Matrix::from_rows(&[[-0.0, -0.0, tiny], [-0.0, -0.0, f32::MAX], [tiny, f32::MAX, tiny]])?,
    )?;
    let source = device.upload(Matrix::from_rows(&[[1.0, 2.0], [3.0, f64::NAN]])?)?;
    let is_nan: Vec<bool> =
        device.stencil(&source)?.download()?.values().iter().map(|cell| cell.is_nan()).collect();
    assert_eq!(is_nan, [false, true, true, true]);
    Ok(())
}

fn scratch_is_one_row(device: &Device) -> Outcome {
    device.set_memory_limit((100 * 100 + 100) * size_of::<f64>());
    let mut cells = device.upload(matrix(100, |value| value)?)?;
    device.stencil_in_place(&mut cells)?;
    let allocations = device.counters().allocations;
    device.stencil_in_place(&mut cells)?;
    assert_eq!(device.counters().allocations, allocations);
    Ok(())
}

fn wrong_shapes_are_refused(device: &Device) -> Outcome {
    assert_refused(Matrix::from_rows(&[vec![1.0, 2.0], vec![3.0]]), &["ragged", "row 1"]);
    assert_refused(Matrix::from_slice(2, 2, &[1.0; 3]), &["3 values"]);
    assert_refused(device.stencil(&device.zero_matrix::<f32>(2, 3)?), &["square", "2 rows and 3 columns"]);
    let (source, cells) = (device.zero_matrix::<f32>(2, 2)?, device.zeros::<f32>(6)?);
    assert_refused(device.stencil_into(&source, &mut device.zero_matrix(3, 3)?), &["2 x 2", "3 x 3"]);
    assert_refused(device.new_stream()?.stencil(&source), &["another device"]);
    assert_refused(MatrixView::new(2, 2, 1, &cells), &["pitch"]);
    assert_refused(MatrixView::new(2, 2, 5, &cells), &["do not fit"]);
    assert_refused(MatrixView::new(3, 2, usize::MAX / 2 + 1, &cells), &["do not fit"]);
    Ok(())
}

fn more_than_32_bits_of_cells(device: &Device) -> Outcome {
    let n = 65_601;
    let cells = (0..n * n).into_par_iter().map(|index| (index % 1_000_003) as f32 / 7.0).collect();
    let source = Matrix::from_vec(n, n, cells)?;
    let mut on_device = device.upload(&source)?;
    let beside = device.stencil(&on_device)?;
    device.stencil_in_place(&mut on_device)?;
    let found = on_device.into_host()?;
    assert!(beside.into_host()? == found);
    // In bands, so that the transposed reads stay in the cache.
    let band_is_right =
        |top: usize| (0..n).all(|y| (top..n.min(top + 16)).all(|x| found[x][y] == cell(&source, x, y)));
    assert!((0..n).into_par_iter().step_by(16).all(band_is_right));
    Ok(())
}
