//! Filtering by a mask and by a comparison.

use std::any::type_name;

use warpline::{Compare, Device, DeviceKind, Jagged, Jagged3, MatrixView, PerRow, Pod};

use super::functions::{COMPARISONS, holds};
use super::shapes::{Exact, Sample, assert_identical, each_type, exact, jagged, offsets, shapes};
use crate::harness::{Outcome, Trial, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: masks_in_every_shape, comparisons_with_every_edge, many_tiles, each_input_gives_its_own_type,
            the_rest_of_the_output_stays;
    ]
}

fn kept<T: Pod>(rows: &Jagged<T>, mask: &[u8]) -> (Vec<T>, Vec<u64>) {
    let (mut values, mut lengths, mut marks) = (Vec::new(), Vec::new(), mask.iter());
    for row in rows.iter_rows() {
        let before = values.len();
        values.extend(row.iter().filter(|_| marks.next() != Some(&0)));
        lengths.push(values.len() - before);
    }
    (values, offsets(&lengths))
}

fn masks_in_every_shape(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device, tile: usize, step: usize) -> Outcome {
        for (case, shape) in shapes(device, tile).iter().enumerate().step_by(step) {
            let rows = jagged(shape, |len| random::values::<T>(1, len));
            // About half, nearly none, or nearly all.
            let least = [128, 250, 1][case % 3];
            let mask = Vec::from_iter(
                random::values::<u8>(2, rows.values().len())
                    .into_iter()
                    .map(|byte| byte.saturating_sub(least)),
            );
            let found = device.filter(&device.upload(&rows)?, &device.upload(&mask)?)?.into_host()?;
            let (values, offsets) = kept(&rows, &mask);
            assert_same(found.offsets(), &offsets, format_args!("the offsets of shape {case}"));
            assert_same(found.values(), &values, format_args!("shape {case}"));
        }
        Ok(())
    }
    check::<u32>(device, 8192, 1)?;
    check::<u8>(device, 8192, 5)?;
    check::<u64>(device, 4096, 2)
}

fn comparisons_with_every_edge(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device) -> Outcome {
        let (edges, uploaded) = (T::edges(), device.upload(T::edges())?);
        // The host turns each into a range of keys, so the emulator need not see all.
        let step = if device.kind() == DeviceKind::Emulator { 23 } else { 1 };
        for (compare, y) in
            COMPARISONS.into_iter().flat_map(|compare| edges.iter().map(move |&y| (compare, y))).step_by(step)
        {
            let expected =
                Vec::from_iter(exact(&edges).into_iter().filter(|&x| holds(compare, x, y.exact())));
            let found = exact(&device.filter_by(&uploaded, compare, y)?.download()?);
            assert_identical(&found, &expected, format_args!("{compare:?} {y:?} of {}", type_name::<T>()));
        }
        Ok(())
    }
    each_type!(check: device)
}

/// More tiles than one step of looking back sees, and on a GPU more than run at once.
fn many_tiles(device: &Device) -> Outcome {
    let len = 4096 * if device.kind() == DeviceKind::Gpu { 1500 } else { scaled(device, 35, 70) };
    let values = Vec::from_iter(0..len as u64);
    let rows = device.upload(Jagged::from_parts(values, vec![0, 5000, 70_001, len as u64])?)?;
    let limits = device.upload(&[4000, u64::MAX, 100_000])?;
    let found = device.filter_by(&rows, Compare::GreaterOrEqual, PerRow(&limits))?.into_host()?;
    assert_eq!(found.offsets(), [0, 1000, 1000, len as u64 - 99_000]);
    assert!(found.values().iter().copied().eq((4000..5000).chain(100_000..len as u64)));
    Ok(())
}

fn each_input_gives_its_own_type(device: &Device) -> Outcome {
    let files = device.upload(Jagged3::from(vec![vec![vec![1, 5, 2], vec![7]], vec![], vec![vec![3, 9]]]))?;
    let small = device.filter(&files, &device.map_with(&files, Compare::Less, 4)?)?;
    assert_eq!(small.download()?.to_groups(), [vec![vec![1, 2], vec![]], vec![], vec![vec![3]]]);
    assert_eq!(small.column_offsets(), [0, 2, 2, 3]);

    let matrix = MatrixView::new(2, 2, 3, files.values())?;
    assert_eq!(device.filter_by(matrix, Compare::NotEqual, 7)?.download()?.to_rows(), [vec![1, 5], vec![3]]);
    assert_eq!(device.filter_by(files.values().slice(1..)?, Compare::Greater, 2)?.into_host()?, [5, 7, 3, 9]);
    Ok(())
}

fn the_rest_of_the_output_stays(device: &Device) -> Outcome {
    let values = device.upload(Vec::from_iter((0..9001).map(|at| f32::of(Exact::Integer(at % 3)))))?;
    let (mut out, mut offsets) = (device.upload(vec![-1.0; 9010])?, device.zeros(2)?);
    device.filter_by_into(values.slice(1..)?, Compare::Equal, 2.0, out.slice_mut(3..)?, &mut offsets)?;
    assert_eq!(offsets.download()?, [0, 3000]);
    assert_same(&out.download()?, &[vec![-1.0; 3], vec![2.0; 3000], vec![-1.0; 6007]].concat(), "the output");
    Ok(())
}
