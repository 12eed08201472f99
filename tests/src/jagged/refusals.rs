//! Bad offsets and lengths are errors that name the first bad place, in the same words on every device.

use warpline::{Device, DeviceJagged, DeviceJagged3, GroupLayout, Jagged3View, JaggedView, RowLayout};

use crate::harness::{Outcome, Trial, assert_refused, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: bad_row_offsets, bad_row_lengths, bad_groups, the_first_bad_place_is_named,
            values_must_fit_their_layout, a_layout_stays_on_its_device;
    ]
}

fn bad_row_offsets(device: &Device) -> Outcome {
    let unsigned: [(&[u64], &str); 5] = [
        (&[], "the row offsets are empty"),
        (&[1], "start at 1; they must start with 0"),
        (&[3, 2], "start at 3"),
        (&[0, 2, 1, 3], "decrease: row 1 starts at 2 and ends at 1"),
        (&[0, 0, 1 << 63], "overflow: row 1 ends at 9223372036854775808"),
    ];
    for (offsets, cause) in unsigned {
        assert_refused(RowLayout::from_offsets(device.upload(offsets)?), &[cause]);
        assert_refused(RowLayout::from_offsets(&device.upload(offsets)?), &[cause]);
        assert_refused(RowLayout::from_host_offsets(device, offsets), &[cause]);
    }
    let signed: [(&[i32], &str); 4] = [
        (&[], "are empty"),
        (&[-1, 2], "start at -1"),
        (&[0, 4, -7, -3], "negative: row 1 ends at -7"),
        (&[0, 4, 3, -3], "decrease: row 1"),
    ];
    for (offsets, cause) in signed {
        assert_refused(RowLayout::from_offsets(device.upload(offsets)?), &[cause]);
        let wide: Vec<i64> = offsets.iter().map(|&offset| offset.into()).collect();
        assert_refused(RowLayout::from_offsets(device.upload(wide)?), &[cause]);
    }
    Ok(device.wait()?)
}

fn bad_row_lengths(device: &Device) -> Outcome {
    let from_i32 = |lengths: &[i32]| RowLayout::from_lengths(device.upload(lengths)?);
    let from_i64 = |lengths: &[i64]| RowLayout::from_lengths(device.upload(lengths)?);
    let from_u64 = |lengths: &[u64]| RowLayout::from_lengths(device.upload(lengths)?);
    assert_refused(from_i32(&[-1, 1]), &["negative: row 0 has the length -1"]);
    assert_refused(from_i32(&[5, 0, -2, -9]), &["negative: row 2 has the length -2"]);
    assert_refused(from_i64(&[5, i64::MIN, i64::MIN]), &["row 1 has the length -9223372036854775808"]);
    assert_refused(from_i64(&[i64::MAX, 0, 1, -1]), &["lengths overflow: row 2 ends at 9223372036854775808"]);
    // These sums wrap to a small number.
    assert_refused(from_u64(&[5, u64::MAX]), &["lengths overflow: row 1 ends at 18446744073709551620"]);
    assert_refused(from_u64(&[1 << 62; 4]), &["lengths overflow: row 1"]);
    Ok(device.wait()?)
}

fn bad_groups(device: &Device) -> Outcome {
    let rows = RowLayout::from_host_offsets(device, &[0, 2, 3, 3, 7])?;
    let offsets: [(&[i64], &str); 7] = [
        (&[], "the group offsets are empty"),
        (&[1, 4], "the group offsets start at 1"),
        (&[0, 3, 2, 4], "decrease: group 1 starts at 3 and ends at 2"),
        (&[0, -1, 4], "negative: group 0 ends at -1"),
        (&[0, 4, 5, 6], "overrun: group 1 ends at 5, past the 4 rows"),
        (&[0, 1 << 40, 4], "overrun: group 0"),
        (&[0, 3], "cover 3 rows and leave out some of the 4"),
    ];
    for (offsets, cause) in offsets {
        assert_refused(GroupLayout::from_offsets(rows.clone(), device.upload(offsets)?), &[cause]);
    }
    let lengths: [(&[i32], &str); 3] = [
        (&[], "lengths cover 0 rows"),
        (&[3, -1, 2], "negative: group 1 has the length -1"),
        (&[3, 0, 2, 1], "lengths overrun: group 2 ends at 5"),
    ];
    for (lengths, cause) in lengths {
        assert_refused(GroupLayout::from_lengths(rows.clone(), device.upload(lengths)?), &[cause]);
    }
    assert_refused(GroupLayout::from_host_offsets(rows, &[0, 5]), &["overrun: group 0"]);
    Ok(device.wait()?)
}

fn the_first_bad_place_is_named(device: &Device) -> Outcome {
    let count = scaled(device, 4000, 400_000);
    let rising: Vec<u32> = (0..=count as u32).collect();
    for row in random::around(&[2, 31, 255, 767, count.min(32_770) - 2, count - 2]) {
        let mut offsets = rising.clone();
        (row + 1..=count).step_by(101).for_each(|later| offsets[later] = 0);
        let cause = format!("row {row} starts at {row} and ends at 0");
        assert_refused(RowLayout::from_offsets(device.upload(offsets)?), &[&cause]);
    }
    assert_eq!(RowLayout::from_offsets(device.upload(rising)?)?.value_count(), count);
    Ok(())
}

fn values_must_fit_their_layout(device: &Device) -> Outcome {
    let rows = RowLayout::from_lengths(device.upload(&[2, 0, 1, 0, 0, 4, 0])?)?;
    let (values, groups) = (device.zeros::<f32>(8)?, GroupLayout::from_host_offsets(rows.clone(), &[0, 7])?);
    for (len, row, end) in [(0, 0, 2), (1, 0, 2), (2, 2, 3), (3, 5, 7), (6, 5, 7)] {
        let cause = format!("overrun: row {row} ends at {end}, past the {len} values; give 7");
        assert_refused(JaggedView::new(values.slice(..len)?, &rows), &[&cause]);
    }
    assert_refused(Jagged3View::new(&values, &groups), &["end at 7 and leave out some of the 8 values"]);
    assert_refused(DeviceJagged::new(values, rows), &["leave out"]);
    assert_refused(DeviceJagged3::new(device.zeros::<u8>(6)?, groups), &["overrun: row 5"]);
    Ok(())
}

fn a_layout_stays_on_its_device(device: &Device) -> Outcome {
    let (rows, other) = (RowLayout::from_host_offsets(device, &[0, 1])?, Device::cpu());
    let (one, ends) = (other.upload(&[1])?, other.upload(&[0, 1])?);
    assert_refused(JaggedView::new(&one, &rows), &["the layout", "another device"]);
    assert_refused(GroupLayout::from_lengths(rows.clone(), one), &["group lengths", "another device"]);
    assert_refused(GroupLayout::from_offsets(rows, ends), &["group offsets", "another device"]);
    Ok(())
}
