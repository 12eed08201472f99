//! Taking, padding and unpadding rows.

use warpline::{Device, Jagged3, MatrixView, MatrixViewMut};

use super::shapes::{Exact, Sample, jagged, shapes};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_device: taking_from_every_shape, padding_every_shape, padding_a_narrow_part_of_a_wide_matrix, endless_rows_without_values, gaps_are_neither_read_nor_written]
}

fn taking_from_every_shape(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device, step: usize) -> Outcome {
        for (case, shape) in shapes(device, 512).iter().enumerate().step_by(step) {
            let (rows, mut random) =
                (jagged(shape, |len| random::values::<T>(1, len)), fastrand::Rng::with_seed(2));
            // Every row in reverse, and some again.
            let again = (0..shape.len().min(5)).map(|_| random.usize(..shape.len()));
            let indices = Vec::from_iter((0..shape.len()).rev().chain(again).map(|row| row as u64));
            let found = device.take_rows(&device.upload(&rows)?, &device.upload(&indices)?)?.into_host()?;
            assert!(found.iter_rows().eq(indices.iter().map(|&row| &rows[row as usize])), "shape {case}");
        }
        Ok(())
    }
    check::<u32>(device, 1).and_then(|()| check::<u8>(device, 3)).and_then(|()| check::<u64>(device, 4))
}

fn padding_every_shape(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device, step: usize) -> Outcome {
        let fill = T::of(Exact::Integer(-77));
        for (case, shape) in shapes(device, 512).iter().enumerate().step_by(step) {
            let rows = jagged(shape, |len| random::values::<T>(3, len));
            let uploaded = device.upload(&rows)?;
            // A giant among many rows would make a giant matrix.
            let is_whole = shape.len() * uploaded.columns() <= 4 * rows.values().len();
            let width =
                if is_whole { uploaded.columns() } else { uploaded.columns().min(2 + 20_000 / shape.len()) };
            let matrix = device.pad(&uploaded, fill, (!is_whole).then_some(width))?;
            let mut expected = vec![fill; shape.len() * width];
            for (at, row) in rows.iter_rows().enumerate() {
                expected[at * width..][..row.len().min(width)].copy_from_slice(&row[..row.len().min(width)]);
            }
            assert_eq!((matrix.rows(), matrix.columns()), (shape.len(), width), "shape {case}");
            assert_same(matrix.download()?.values(), &expected, format_args!("shape {case}"));
            if is_whole {
                let found = device.unpad(&matrix, uploaded.layout())?;
                assert_same(
                    &found.values().download()?,
                    rows.values(),
                    format_args!("unpadding shape {case}"),
                );
            }
        }
        Ok(())
    }
    check::<u32>(device, 1).and_then(|()| check::<u8>(device, 3)).and_then(|()| check::<u64>(device, 4))
}

fn gaps_are_neither_read_nor_written(device: &Device) -> Outcome {
    let files = device.upload(Jagged3::from(vec![vec![vec![1, 2, 3, 4], vec![]], vec![vec![5]]]))?;
    let mut cells = device.upload(&[9; 14])?;
    device.pad_into(&files, 0, MatrixViewMut::new(3, 3, 5, cells.slice_mut(1..)?)?)?;
    assert_eq!(cells.download()?, [9, 1, 2, 3, 9, 9, 0, 0, 0, 9, 9, 5, 0, 0]);

    let (matrix, indices) = (MatrixView::new(3, 3, 5, cells.slice(1..)?)?, device.upload(&[2, 0])?);
    let (mut values, mut offsets) = (device.upload(&[8; 7])?, device.zeros(3)?);
    assert_eq!(device.take_rows_into(matrix, &indices, &mut values, &mut offsets)?, 6);
    assert_eq!((values.download()?, offsets.download()?), (vec![5, 0, 0, 1, 2, 3, 8], vec![0, 3, 6]));
    assert_eq!(device.pad(matrix, 7, Some(2))?.download()?.to_rows(), [[1, 2], [0, 0], [5, 0]]);
    assert_eq!(device.pad(&files, 7, Some(0))?.rows(), 3);
    assert_eq!(device.take_rows(&files, indices.slice(..0)?)?.rows(), 0);
    Ok(())
}

fn padding_a_narrow_part_of_a_wide_matrix(device: &Device) -> Outcome {
    let rows = device.upload(warpline::Jagged::from(vec![vec![1, 2, 3], vec![], vec![4]]))?;
    let mut cells = device.upload(vec![9; 3 * 50])?;
    device.pad_into(&rows, -1, warpline::MatrixViewMut::new(3, 2, 50, &mut cells)?)?;
    let expected = [[1, 2], [-1, -1], [4, -1]].map(|row| [&row[..], &[9; 48]].concat());
    assert_eq!(cells.download()?, expected.concat());
    Ok(())
}

fn endless_rows_without_values(device: &Device) -> Outcome {
    let cells = device.zeros::<i32>(0)?;
    let endless = warpline::MatrixView::new(usize::MAX, 0, 0, &cells)?;
    assert!(device.filter_by(endless, warpline::Compare::Less, 0).is_err());
    assert_eq!(device.softmax_rows(endless)?.rows(), usize::MAX);
    Ok(())
}
