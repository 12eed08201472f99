//! That each value of a map meets its own operand, in rows of every shape and at any address.

use warpline::{Binary, Compare, Device, Jagged3, MatrixView, PerColumn, PerRow, Unary};

use super::shapes::{Exact, Sample, jagged, positions, shapes};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: every_operand_in_every_shape, views_at_any_alignment, matrices_with_gaps,
            groups_keep_their_layout;
    ]
}

fn every_operand_in_every_shape(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device, tile: usize, add: fn(T, T) -> T) -> Outcome {
        for (case, shape) in shapes(device, tile).iter().enumerate() {
            let (host, positions) = (jagged(shape, |len| random::values::<T>(1, len)), positions(shape));
            let (rows, others) =
                (device.upload(&host)?, random::values::<T>(2, shape.len().max(positions.len())));
            let uploaded = device.upload(&others)?;
            let compare = |found: warpline::DeviceJagged<T>,
                           index: &dyn Fn(usize) -> usize,
                           operand: &str|
             -> Outcome {
                let expected: Vec<T> =
                    (0..positions.len()).map(|at| add(host.values()[at], others[index(at)])).collect();
                assert_same(
                    &found.values().download()?,
                    &expected,
                    format_args!("{operand} in shape {case}"),
                );
                Ok(())
            };
            let per_row = PerRow(uploaded.slice(..shape.len())?);
            compare(device.map_with(&rows, Binary::Add, per_row)?, &|at| positions[at].0, "rows")?;
            let per_column = PerColumn(uploaded.slice(..rows.columns())?);
            compare(device.map_with(&rows, Binary::Add, per_column)?, &|at| positions[at].1, "columns")?;
            compare(
                device.map_with(&rows, Binary::Add, uploaded.slice(..positions.len())?)?,
                &|at| at,
                "values",
            )?;
        }
        Ok(())
    }
    check(device, 512, u8::wrapping_add)?;
    check(device, 512, u32::wrapping_add)?;
    check(device, 256, u64::wrapping_add)
}

fn views_at_any_alignment(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device) -> Outcome {
        let (values, five) = (random::values::<T>(3, 1100), T::of(Exact::Integer(5)));
        let uploaded = device.upload(&values)?;
        for (case, len) in random::around(&[1, 128, 256, 512, 1024]).into_iter().enumerate() {
            let (from, to) = (case % 5, case % 3);
            let (mut out, mut expected) = (device.zeros(len + 8)?, vec![T::zeroed(); len + 8]);
            device.map_with_into(
                uploaded.slice(from..from + len)?,
                Binary::Max,
                five,
                out.slice_mut(to..to + len)?,
            )?;
            (0..len).for_each(|at| {
                expected[to + at] = if values[from + at] > five { values[from + at] } else { five }
            });
            assert_same(&out.download()?, &expected, format_args!("{len} values from {from} to {to}"));
        }
        Ok(())
    }
    check::<u8>(device).and_then(|()| check::<i32>(device)).and_then(|()| check::<i64>(device))
}

fn matrices_with_gaps(device: &Device) -> Outcome {
    let cells = device.upload(Vec::from_iter(0..2000))?;
    let (left, right) =
        (MatrixView::new(30, 40, 43, &cells)?, MatrixView::new(30, 40, 50, cells.slice(1..)?)?);
    let expected = |cell: fn(i32, i32) -> i32| Vec::from_iter((0..1200).map(|at| cell(at / 40, at % 40)));
    let sums = device.map_with(left, Binary::Add, right)?.download()?;
    assert_eq!((sums.rows(), sums.values()), (30, &expected(|row, column| 93 * row + 2 * column + 1)[..]));
    let differences = device.map_with(left, Binary::Sub, PerRow(cells.slice(..30)?))?;
    assert_eq!(differences.download()?.values(), expected(|row, column| 42 * row + column));
    assert_eq!(device.map(MatrixView::new(3, 0, 5, &cells)?, Unary::Neg)?.rows(), 3);
    Ok(())
}

fn groups_keep_their_layout(device: &Device) -> Outcome {
    let files =
        device.upload(Jagged3::from(vec![vec![vec![1.0f32, 5.0], vec![]], vec![], vec![vec![3.0]]]))?;
    let above = device.map_with(&files, Compare::Greater, PerRow(&device.upload(&[2.0, 0.0, 1.0])?))?;
    assert_eq!(above.download()?.to_groups(), [vec![vec![0, 1], vec![]], vec![], vec![vec![1]]]);
    assert_eq!(device.map_with(files.view(), Binary::Mul, &files)?.values().download()?, [1.0, 25.0, 9.0]);
    Ok(())
}
