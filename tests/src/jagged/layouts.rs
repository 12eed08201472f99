//! Layouts from every kind of offsets and lengths, and what they copy and move.

use warpline::{Device, DeviceJagged, DeviceJagged3, GroupLayout, Jagged, Jagged3View, Max, RowLayout, Sum};
use warpline_device::merge_path;
use warpline_test_kernels::jagged as kernels;

use super::shapes::{self, offsets, random_lengths};
use crate::harness::{Outcome, Trial, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: rows_are_measured, groups_are_measured, every_integer_type_gives_the_same_layout,
            only_owned_offsets_are_kept, only_an_owner_downloads_the_column_offsets, transfers_count_their_bytes,
            only_the_first_use_of_columns_downloads_and_only_a_few_words;
        own_kernels: a_kernels_result_is_reduced_with_a_few_words_to_the_host;
        once: the_cpu_copies_only_offsets_that_are_shared;
    ]
}

fn check_rows(layout: &RowLayout, lengths: &[u64]) -> Outcome {
    let expected = offsets(lengths);
    assert_same(&layout.offsets().download()?, &expected, lengths.len());
    assert_eq!(
        (layout.rows(), layout.columns() as u64, layout.value_count() as u64),
        (lengths.len(), lengths.iter().copied().max().unwrap_or(0), expected[lengths.len()])
    );
    Ok(())
}

fn check_groups(layout: &GroupLayout, rows: &[u64], groups: &[u64]) -> Outcome {
    let first_rows = offsets(groups);
    let longest = |ends: &[u64]| rows[ends[0] as usize..ends[1] as usize].iter().copied().max().unwrap_or(0);
    let first_columns = offsets(&first_rows.windows(2).map(longest).collect::<Vec<_>>());
    assert_same(&layout.offsets().download()?, &first_rows, "the first rows");
    assert_same(&layout.column_offsets().download()?, &first_columns, "the first columns");
    assert_eq!((layout.groups(), layout.columns() as u64), (groups.len(), first_columns[groups.len()]));
    Ok(())
}

fn rows_are_measured(device: &Device) -> Outcome {
    let mut counts = random::around(&[1, 32, 256, 1023, 2047, 3071, scaled(device, 5000, 32_768)]);
    counts.push(scaled(device, 9000, 1_200_000));
    for count in counts {
        let mut lengths = random_lengths(count, 9);
        // A layout has no values, so a row may be longer than any memory.
        if let Some(longest) = lengths.get_mut([0, count / 2, count.saturating_sub(1)][count % 3]) {
            *longest = 5 << 32;
        }
        check_rows(&RowLayout::from_lengths(device.upload(&lengths)?)?, &lengths)?;
        if count < 100_000 {
            check_rows(&RowLayout::from_offsets(&device.upload(offsets(&lengths))?)?, &lengths)?;
            check_rows(&RowLayout::from_host_offsets(device, &offsets(&lengths))?, &lengths)?;
        }
    }
    Ok(())
}

fn groups_are_measured(device: &Device) -> Outcome {
    for groups in shapes::all(scaled(device, 1500, 70_000)) {
        let mut rows = random_lengths(groups.iter().sum::<u64>() as usize, 3);
        // Few rows are the longest of their group, so a row that is missed or misplaced shows.
        (0..rows.len()).step_by(97).for_each(|row| rows[row] = 4 + (row * row % 31) as u64);
        let row_layout = RowLayout::from_host_offsets(device, &offsets(&rows))?;
        let layout = GroupLayout::from_lengths(row_layout, device.upload(&groups)?)?;
        check_groups(&layout, &rows, &groups)?;

        let (first_rows, starts) = (offsets(&groups), offsets(&rows));
        let ones = device.upload(vec![1_u32; layout.row_layout().value_count()])?;
        let sizes = first_rows.windows(2).map(|ends| starts[ends[1] as usize] - starts[ends[0] as usize]);
        let sums = Jagged3View::new(&ones, &layout)?.reduce_groups(Sum)?;
        assert_same(&sums.download()?, &sizes.collect::<Vec<_>>(), "the groups' values");
    }
    Ok(())
}

fn every_integer_type_gives_the_same_layout(device: &Device) -> Outcome {
    let groups = random_lengths(400, 6);
    let rows = random_lengths(groups.iter().sum::<u64>() as usize, 9);
    macro_rules! check {
        ($($type:ty),*) => {$(
            let upload = |numbers: &[u64]| device.upload(numbers.iter().map(|&n| n as $type).collect::<Vec<_>>());
            let padded = upload(&[&[7], &offsets(&rows)[..]].concat())?;
            let layout = RowLayout::from_offsets(padded.slice(1..)?)?;
            check_rows(&layout, &rows)?;
            check_rows(&RowLayout::from_lengths(&upload(&rows)?)?, &rows)?;
            check_groups(&GroupLayout::from_offsets(layout.clone(), upload(&offsets(&groups))?)?, &rows, &groups)?;
            check_groups(&GroupLayout::from_lengths(layout, upload(&groups)?.view())?, &rows, &groups)?;
        )*};
    }
    check!(u32, i32, u64, i64);
    let layout = RowLayout::from_host_offsets(device, &offsets(&rows))?;
    check_groups(&GroupLayout::from_host_offsets(layout, &offsets(&groups))?, &rows, &groups)?;

    let most = u64::from(u32::MAX);
    check_rows(&RowLayout::from_offsets(device.upload(&[0, 1, u32::MAX])?)?, &[1, most - 1])?;
    check_rows(&RowLayout::from_lengths(device.upload(&[u32::MAX; 3])?)?, &[most; 3])?;
    check_rows(&RowLayout::from_lengths(device.upload(&[i64::MAX - 1, 1])?)?, &[i64::MAX as u64 - 1, 1])
}

fn only_owned_offsets_are_kept(device: &Device) -> Outcome {
    let mut buffer = device.upload(&[0_u64, 2, 3])?;
    let (address, copied) = (buffer.view().address(), RowLayout::from_offsets(&buffer)?);
    buffer.view_mut().upload(&[0, 1, 2])?;
    check_rows(&copied, &[2, 1])?;
    assert_eq!(RowLayout::from_offsets(buffer)?.offsets().address(), address);

    let buffer = device.upload(&[0_u64, 1, 2])?;
    let address = buffer.view().address();
    let groups = GroupLayout::from_offsets(copied.clone(), buffer)?;
    assert_eq!(groups.offsets().address(), address);
    assert_eq!(groups.row_layout().offsets().address(), copied.offsets().address());
    Ok(())
}

fn only_an_owner_downloads_the_column_offsets(device: &Device) -> Outcome {
    let (rows, groups) = (device.upload(vec![2; 300])?, device.upload(vec![3; 100])?);
    let (values, more) = (device.zeros::<f64>(600)?, device.zeros::<u8>(600)?);
    let before = device.counters();
    let moved = || {
        let now = device.counters();
        (now.downloads - before.downloads, (now.downloaded_bytes - before.downloaded_bytes) / 8)
    };
    let layout = GroupLayout::from_lengths(RowLayout::from_lengths(rows)?, groups)?;
    Jagged3View::new(&values, &layout)?.reduce_groups(Sum)?;
    assert_eq!(moved(), (2, 8));

    let owner = DeviceJagged3::new(values, layout)?;
    let sharer = DeviceJagged3::new(more, owner.layout().clone())?;
    assert_eq!(moved(), (3, 8 + 101));
    assert_same(sharer.column_offsets(), &offsets(&[2; 100]), "the column offsets");
    assert_eq!(sharer.into_host()?.group_offsets(), offsets(&[3; 100]));
    assert_eq!(owner.into_parts().1.groups(), 100);
    Ok(())
}

fn transfers_count_their_bytes(device: &Device) -> Outcome {
    let bytes = || (device.counters().uploaded_bytes, device.counters().downloaded_bytes);
    let mut buffer = device.upload(vec![1_u32; 10])?;
    buffer.slice_mut(..3)?.upload(&[2; 3])?;
    buffer.slice(..2)?.download()?;
    assert_eq!(bytes(), (52, 8));
    assert_eq!((device.reduce(&buffer, Max)?, bytes()), (2, (52, 12)));

    let mut pinned = device.pinned_zeros(100)?;
    buffer.slice(..5)?.queue_download(&mut pinned)?;
    buffer.slice_mut(..4)?.queue_upload(&pinned)?;
    buffer.into_host()?;
    assert_eq!(bytes(), (68, 72));

    // The gaps between a matrix's rows do not move.
    device.upload(&warpline::Matrix::from_vec(2, 2049, vec![0_u8; 4098])?)?.download()?;
    assert_eq!(bytes(), (68 + 4098, 72 + 4098));
    Ok(())
}

fn a_kernels_result_is_reduced_with_a_few_words_to_the_host(device: &Device) -> Outcome {
    let random = random::values::<u32>(1, scaled(device, 1500, 40_000));
    let host: Vec<u32> = random.iter().map(|number| (number >> 1) >> (number % 32)).collect();
    let numbers = device.upload(&host)?;
    let before = device.counters();

    let mut counts = device.zeros(host.len())?;
    device.launch(kernels::count_digits(), host.len(), (&numbers, &mut counts))?;
    let layout = RowLayout::from_lengths(counts)?;
    let threads = merge_path::threads(layout.rows(), layout.value_count());
    let mut digits = DeviceJagged::new(device.zeros(layout.value_count())?, layout)?;
    device.launch(kernels::write_digits(), threads, (&numbers, &mut digits))?;
    let sums = device.reduce_rows(&digits, Sum)?;
    let running = DeviceJagged::new(device.scan_rows(&digits, Sum)?, digits.layout().clone())?;
    let greatest = device.reduce(&sums, Max)?;

    let after = device.counters();
    assert_eq!(after.uploaded_bytes, before.uploaded_bytes);
    assert_eq!(
        (after.downloads - before.downloads, after.downloaded_bytes - before.downloaded_bytes),
        (2, 5 * 8)
    );

    let mut expected = Jagged::new();
    for &number in &host {
        let (mut rest, mut sum) = (u64::from(number), 0);
        expected.push_row(std::iter::from_fn(|| {
            (rest > 0).then(|| {
                (sum, rest) = (sum + rest % 10, rest / 10);
                sum
            })
        }));
    }
    assert!(running.download()? == expected);
    let totals: Vec<u64> = expected.iter_rows().map(|row| row.last().copied().unwrap_or(0)).collect();
    assert_same(&sums.download()?, &totals, "the sums");
    assert_eq!(Some(greatest), totals.into_iter().max());
    Ok(())
}

fn only_the_first_use_of_columns_downloads_and_only_a_few_words(device: &Device) -> Outcome {
    let lengths: Vec<u32> = (0..600).map(|row| row * row % 37).collect();
    let rows = RowLayout::from_lengths(device.upload(lengths)?)?;
    let layout = GroupLayout::from_lengths(rows, device.upload(vec![6; 100])?)?;
    let values = device.zeros::<f32>(layout.row_layout().value_count())?;
    let groups = Jagged3View::new(&values, &layout)?;
    for most_words in [12, 0] {
        let before = device.counters();
        groups.reduce_groups(Sum)?;
        groups.scan_groups(Sum)?;
        device.reduce_columns(groups, Sum)?;
        device.scan_columns(groups, Sum)?;
        groups.reduce_group_columns(Sum)?;
        groups.scan_group_columns(Sum)?;
        let after = device.counters();
        let downloaded = after.downloaded_bytes - before.downloaded_bytes;
        assert!(downloaded <= 8 * most_words, "{downloaded} bytes");
        assert_eq!(after.uploaded_bytes, before.uploaded_bytes);
    }
    Ok(())
}

fn the_cpu_copies_only_offsets_that_are_shared() -> Outcome {
    let host = Jagged::from(vec![vec![1, 2], vec![3]]);
    let (expected, values, offsets) = (host.clone(), host.values().as_ptr(), host.offsets().as_ptr());
    let (buffer, layout) = Device::cpu().upload(host)?.into_parts();
    let shared = DeviceJagged::new(buffer, layout.clone())?.into_host()?;
    assert!(shared == expected && shared.values().as_ptr() == values && shared.offsets().as_ptr() != offsets);
    let own = DeviceJagged::new(layout.device().upload(shared.into_parts().0)?, layout)?.into_host()?;
    assert_eq!((own.values().as_ptr(), own.offsets().as_ptr()), (values, offsets));
    Ok(())
}
