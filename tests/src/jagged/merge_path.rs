//! The merge path in a user's kernel.

use warpline::{Device, DeviceKind, GroupLayout, Jagged3View, JaggedView, Launch, Max, Min, RowLayout};
use warpline_device::merge_path::threads;
use warpline_test_kernels::jagged as kernels;

use super::shapes::{self, offsets, random_lengths};
use crate::harness::{Outcome, Trial, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: each_value_is_visited_once_and_the_work_is_even, any_launch_shape_works,
            values_come_with_their_rows, a_groups_rows_count_from_its_start, offsets_that_decrease_do_no_harm;
        large: indices_have_64_bits;
    ]
}

/// Each value's row and column.
fn places(lengths: &[u64]) -> Vec<[u32; 2]> {
    let mut places = Vec::new();
    for (row, &len) in (0..).zip(lengths) {
        places.extend((0..len as u32).map(|column| [row, column]));
    }
    places
}

/// Checks every value's place, and returns the threads that got the values.
fn trace(device: &Device, lengths: &[u64], launch: Launch) -> warpline::Result<Vec<u32>> {
    let expected = places(lengths);
    let (mut out, mut visits) = (device.zeros(expected.len())?, device.zeros(expected.len())?);
    device.launch(kernels::trace(), launch, (&device.upload(offsets(lengths))?, &mut out, &mut visits))?;
    let (found, threads): (Vec<_>, _) =
        out.download()?.into_iter().map(|[row, column, thread]| ([row, column], thread)).unzip();
    let case = format!("{} rows, {launch:?}", lengths.len());
    assert_same(&found, &expected, &case);
    assert_same(&visits.download()?, &vec![1; expected.len()], &case);
    Ok(threads)
}

fn each_value_is_visited_once_and_the_work_is_even(device: &Device) -> Outcome {
    for lengths in shapes::all(scaled(device, 2500, 40_000)) {
        let threads = trace(device, &lengths, Launch::blocks(2, 64))?;
        let share = 32 * (lengths.len() + threads.len()).div_ceil(128).max(8);
        let mut of_warps = [0; 4];
        threads.iter().for_each(|thread| of_warps[*thread as usize / 32] += 1);
        assert!(of_warps.iter().all(|&values| values <= share), "{of_warps:?} exceed {share}");
        if device.kind() != DeviceKind::Cpu {
            assert!((0..).zip(threads).all(|(index, thread)| thread % 32 == index % 32));
        }
    }
    Ok(())
}

fn any_launch_shape_works(device: &Device) -> Outcome {
    let lengths = [random_lengths(150, 9), vec![0; 300], vec![900], random_lengths(20, 70)].concat();
    let blocks = [(1, 1), (1, 31), (1, 32), (3, 33), (5, 95), (1, 1024), (700, 1)];
    let launches = blocks.map(|(blocks, threads)| Launch::blocks(blocks, threads));
    for launch in
        launches.into_iter().chain([Launch::new([2, 3, 2], [5, 3, 3]), Launch::new([1, 1, 3], [2, 16, 2])])
    {
        trace(device, &lengths, launch)?;
    }
    Ok(())
}

fn values_come_with_their_rows(device: &Device) -> Outcome {
    let giant = scaled(device, 2000, 100_000);
    for lengths in
        [vec![], random_lengths(giant / 50, 100), [vec![giant as u64], random_lengths(giant, 2)].concat()]
    {
        let (layout, places) = (RowLayout::from_host_offsets(device, &offsets(&lengths))?, places(&lengths));
        let floats =
            |seed, len| random::values::<i16>(seed, len).into_iter().map(f32::from).collect::<Vec<_>>();
        let (values, numbers) = (floats(1, places.len()), floats(2, lengths.len()));
        let (buffer, mut out) = (device.upload(&values)?, device.zeros(values.len())?);
        let arguments = (JaggedView::new(&buffer, &layout)?, &device.upload(&numbers)?, &mut out);
        device.launch(kernels::subtract(), threads(lengths.len(), values.len()), arguments)?;
        let expected = values.iter().zip(places).map(|(value, [row, _])| value - numbers[row as usize]);
        assert_same(&out.download()?, &expected.collect::<Vec<_>>(), lengths.len());
    }
    Ok(())
}

fn a_groups_rows_count_from_its_start(device: &Device) -> Outcome {
    let (rows, first_rows) = (random_lengths(150, 14), [0, 7, 7, 120, 150]);
    let starts = offsets(&rows);
    let layout = GroupLayout::from_host_offsets(RowLayout::from_host_offsets(device, &starts)?, &first_rows)?;
    let host = random::values::<[u32; 5]>(3, starts[150] as usize);
    let values = device.upload(&host)?;
    for (group, ends) in (0..).zip(first_rows.windows(2)) {
        let (first, end) = (ends[0] as usize, ends[1] as usize);
        let mut expected = vec![[0; 5]; host.len()];
        for (index, [row, column]) in (starts[first] as usize..).zip(places(&rows[first..end])) {
            expected[index] = [row, column, host[index][2], host[index][3], host[index][4]];
        }
        let mut out = device.zeros(host.len())?;
        let arguments = (Jagged3View::new(&values, &layout)?, group, &mut out);
        device.launch(kernels::label_group(), Launch::blocks(2, 40), arguments)?;
        assert_same(&out.download()?, &expected, group);
    }
    Ok(())
}

fn offsets_that_decrease_do_no_harm(device: &Device) -> Outcome {
    let mut wild = random::values::<u64>(4, 200);
    wild.iter_mut().for_each(|offset| *offset >>= *offset % 64);
    (wild[0], wild[199]) = (100, 900);
    for offsets in [vec![], vec![950, 3], wild] {
        let (mut out, mut visits) = (device.zeros(1000)?, device.zeros(1000)?);
        device.launch(
            kernels::trace(),
            Launch::blocks(2, 40),
            (&device.upload(offsets)?, &mut out, &mut visits),
        )?;
        let visits = visits.download()?;
        assert!(visits[..100].iter().chain(&visits[900..]).all(|&visits| visits == 0));
    }
    Ok(())
}

fn indices_have_64_bits(device: &Device) -> Outcome {
    let layout = RowLayout::from_lengths(device.upload(&[3_u64, (1 << 32) + 5, 70, 1])?)?;
    let (zeros, mut out) = (device.zeros(layout.value_count())?, device.zeros(layout.value_count())?);
    let arguments = (JaggedView::new(&zeros, &layout)?, &device.upload(&[1.0, 2.0, 3.0, 4.0])?, &mut out);
    device.launch(kernels::subtract(), threads(4, zeros.len()), arguments)?;
    let out = JaggedView::new(&out, &layout)?;
    assert_eq!(device.reduce_rows(out, Min)?.download()?, [-1.0, -2.0, -3.0, -4.0]);
    assert_eq!(device.reduce_rows(out, Max)?.download()?, [-1.0, -2.0, -3.0, -4.0]);
    Ok(())
}
