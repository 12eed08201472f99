//! What the operations refuse, the shapes that they give back, and the memory and transfers that they take.

use warpline::{Device, Jagged, Jagged3, Matrix, Order, Per};

use super::samples::{self, Element};
use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            bad_arguments_are_refused_by_name,
            a_result_has_the_shape_of_its_input,
            a_warm_call_allocates_and_transfers_nothing,
            scratch_memory_is_at_most_the_input_and_the_output;
    ]
}

const UP: Order = Order::Ascending;

fn bad_arguments_are_refused_by_name(device: &Device) -> Outcome {
    let (rows, other) =
        (device.upload(Jagged::from(vec![vec![2.0f32, 1.0], vec![3.0]]))?, Device::emulator());
    let (mut two, mut three, mut columns) = (device.zeros(2)?, device.zeros(3)?, device.zeros(4)?);
    for (bad, name) in [(-0.1, "-0.1"), (25.0, "25"), (f64::NAN, "NaN")] {
        let words = ["quantile 1 is", name, "from 0 to 1"];
        assert_refused(device.quantiles(&rows, Per::Row, &[0.5, bad]), &words);
        assert_refused(
            device.host_quantiles(&Jagged3::from(vec![vec![vec![1u8]]]), Per::All, &[0.5, bad]),
            &words,
        );
    }
    assert_refused(device.sort_into(&rows, UP, &mut two), &["the output has 2 elements", "must have 3"]);
    assert_refused(
        device.argsort_into(&rows, UP, &mut columns),
        &["the output has 4 elements", "must have 3"],
    );
    assert_refused(device.sort_by_key(&rows, &two, UP), &["2 values for 3 keys"]);
    assert_refused(
        device.sort_by_key_into(&rows, rows.values(), UP, &mut three, &mut two),
        &["for the values has 2"],
    );
    assert_refused(
        device.top_k_into(&rows, 2, UP, &mut three, &mut columns),
        &["for the values has 3", "must have 4"],
    );
    assert_refused(
        device.top_k_into(&rows, 1, UP, &mut two, &mut columns),
        &["for the columns has 4", "must have 2"],
    );
    assert_refused(
        device.median_into(&rows, Per::All, &mut device.zeros(2)?),
        &["has 2 elements", "must have 1"],
    );
    assert_refused(other.sort(&rows, UP), &["the input"]);
    assert_refused(other.median(&rows, Per::Row), &["the input"]);
    assert_refused(device.sort_into(&rows, UP, &mut other.zeros(3)?), &["the output"]);
    assert_refused(device.sort_by_key(&rows, &other.zeros::<u8>(3)?, UP), &["the buffer of values"]);
    Ok(())
}

fn a_result_has_the_shape_of_its_input(device: &Device) -> Outcome {
    let files =
        device.upload(Jagged3::from(vec![vec![vec![2i32, 1], vec![]], vec![], vec![vec![5, 3, 4]]]))?;
    let sorted = Jagged3::from(vec![vec![vec![1, 2], vec![]], vec![], vec![vec![3, 4, 5]]]);
    assert_eq!(device.sort(&files, UP)?.download()?, sorted);
    let matrix = device.upload(&Matrix::from_rows(&[[2u8, 1, 3], [6, 5, 4]])?)?;
    assert_eq!(device.argsort(&matrix, UP)?.download()?.to_rows(), [[1, 0, 2], [2, 1, 0]]);
    Ok(())
}

fn a_warm_call_allocates_and_transfers_nothing(device: &Device) -> Outcome {
    let rows = device.upload(samples::rows::<u8>(&[5, samples::giant(device) / 3, 0, 1500], 0))?;
    let (mut values, mut columns, mut figures) = (
        device.zeros(rows.values().len())?,
        device.zeros(rows.values().len())?,
        device.zeros(rows.columns())?,
    );
    let mut work = || {
        device.sort_into(&rows, UP, &mut values)?;
        device.argsort_into(&rows, UP, &mut columns)?;
        device.top_k_into(&rows, 2, UP, values.slice_mut(..8)?, columns.slice_mut(..8)?)?;
        device.quantiles_into(&rows, Per::Row, &[0.1, 0.9], figures.slice_mut(..8)?)?;
        device.median_into(&rows, Per::Column, &mut figures)?;
        Ok::<_, warpline::Error>(device.counters())
    };
    work()?;
    let (before, after) = (work()?, work()?);
    let counts = |of: warpline::Counters| [of.allocations, of.uploads, of.downloads];
    assert_eq!(counts(before), counts(after));
    Ok(())
}

/// The worst case is rows that are just long enough for the radix sort, as each takes tables of its own.
fn scratch_memory_is_at_most_the_input_and_the_output(device: &Device) -> Outcome {
    fn of_type<T: Element>(device: &Device) -> Outcome {
        let size = size_of::<T>();
        for (operation, out_size) in [size, 8, 2 * size_of::<u8>() + size].into_iter().enumerate() {
            let edge = match device.kind() {
                warpline::DeviceKind::Cpu => 1 << 16,
                _ if operation == 0 && size < 8 => 8192,
                _ => 4096,
            };
            let (device, len) = (device.new_stream()?, edge + 1);
            let keys = device.zeros::<T>(len)?;
            let (mut sorted, mut columns) = (device.zeros(len)?, device.zeros(len)?);
            let (values, mut moved) = (device.zeros::<u8>(len)?, device.zeros(len)?);
            let taken = len * (2 * size + 8 + 2);
            device.set_memory_limit(taken + len * (size + out_size));
            match operation {
                0 => device.sort_into(&keys, UP, &mut sorted)?,
                1 => device.argsort_into(&keys, UP, &mut columns)?,
                _ => device.sort_by_key_into(&keys, &values, UP, &mut sorted, &mut moved)?,
            }
            device.set_memory_limit(taken + 100);
            device.release_unused_memory()?;
            if size > 1 {
                assert_refused(device.argsort_into(&keys, UP, &mut columns), &["memory"]);
            }
        }
        Ok(())
    }
    of_type::<u8>(device)?;
    of_type::<f32>(device)?;
    of_type::<f64>(device)
}
