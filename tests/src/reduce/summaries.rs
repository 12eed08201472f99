//! Partial summaries, and summaries of data that does not fit the device.

use fastrand::Rng;
use warpline::{Device, Error, Jagged3, PartialStats, PartialSummary, Per, Summary};

use crate::columns::columns_of;
use crate::harness::{Outcome, Trial, assert_refused, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            parts_merge_to_the_whole_in_any_grouping, summaries_match_the_reference_under_any_limit,
            no_data_has_only_a_summary_of_all, the_visitors_error_ends_the_stream, a_full_device_is_an_error;
    ]
}

/// Checks a summary of `part`, whose values come with their positions.
#[track_caller]
fn assert_describes(summary: Summary<i32>, part: &[(usize, i32)]) {
    let count = part.len() as f64;
    let sum: i64 = part.iter().map(|&(_, value)| i64::from(value)).sum();
    assert_eq!((summary.count(), summary.sum()), (part.len() as u64, sum));
    let least = part.iter().map(|&(at, value)| (value, at as u64)).min();
    let greatest = part.iter().map(|&(at, value)| (value, at as u64)).min_by_key(|&(value, at)| (!value, at));
    assert_eq!(summary.min().zip(summary.arg_min()), least);
    assert_eq!(summary.max().zip(summary.arg_max()), greatest);
    let squares: f64 = part.iter().map(|&(_, value)| (f64::from(value) - sum as f64 / count).powi(2)).sum();
    assert_eq!(summary.variance().is_none(), part.is_empty());
    assert!(summary.variance().is_none_or(|variance| (variance * count - squares).abs() <= 1e-9 * squares));
}

fn numbered(values: impl IntoIterator<Item = i32>) -> Vec<(usize, i32)> {
    values.into_iter().enumerate().collect()
}

fn parts_merge_to_the_whole_in_any_grouping(device: &Device) -> Outcome {
    let values: Vec<_> =
        random::values::<i8>(1, 3000).into_iter().map(|value| 1_000_000 + i32::from(value)).collect();
    let mut parts = Vec::new();
    for [start, end] in [0, 0, 1, 700, 700, 2999, 3000, 3000].array_windows().copied() {
        let part = device.reduce(&device.upload(&values[start..end])?, PartialStats)?;
        // As another process would receive it.
        let part: PartialSummary<i32> = bytemuck::pod_read_unaligned(bytemuck::bytes_of(&part));
        parts.push(part.map_positions(|position| position + start as u64));
    }
    let from_left = parts.iter().fold(PartialSummary::default(), |whole, &part| whole.merge(part));
    let from_right = parts.iter().rfold(PartialSummary::default(), |whole, &part| part.merge(whole));
    assert_describes(from_left.finish(), &numbered(values.clone()));
    assert_describes(from_right.finish(), &numbered(values));
    assert_describes(parts[0].merge(parts[3]).finish(), &[]);
    Ok(())
}

fn parts(groups: &[Vec<Vec<i32>>], per: Per) -> Vec<Vec<(usize, i32)>> {
    match per {
        Per::Row => groups.concat().into_iter().map(numbered).collect(),
        Per::Group => groups.iter().map(|rows| numbered(rows.concat())).collect(),
        Per::Column => columns_of(&groups.concat()),
        Per::GroupColumn => groups.iter().flat_map(|rows| columns_of(rows)).collect(),
        _ => vec![numbered(groups.concat().concat())],
    }
}

const PER: [Per; 5] = [Per::Row, Per::Group, Per::Column, Per::GroupColumn, Per::All];

/// Each limit is twice a chunk's room, so a plan that took more scratch memory than it reports would fail.
fn summaries_match_the_reference_under_any_limit(device: &Device) -> Outcome {
    for (seed, limit) in
        [16 << 10, 64 << 10, 4 << 10, 1 << 20].into_iter().enumerate().take(scaled(device, 1, 4))
    {
        let mut random = Rng::with_seed(seed as u64);
        let mut rows = |count, longest| -> Vec<Vec<i32>> {
            (0..count).map(|_| (0..random.usize(..=longest)).map(|_| random.i32(-50..50)).collect()).collect()
        };
        let groups = [
            rows(3, 5),
            rows(0, 0),
            rows(scaled(device, 300, 9000), 4),
            rows(2, 0),
            rows(2, scaled(device, 300, 9000)),
        ];
        device.set_memory_limit(limit);
        for per in PER {
            let (found, expected) =
                (device.summaries(&Jagged3::from_groups(&groups), per)?, parts(&groups, per));
            assert_eq!(found.len(), expected.len(), "{per:?}");
            found.into_iter().zip(expected).for_each(|(summary, part)| assert_describes(summary, &part));
        }
    }
    Ok(())
}

fn no_data_has_only_a_summary_of_all(device: &Device) -> Outcome {
    for per in PER {
        let summaries = device.summaries(&Jagged3::from(Vec::<Vec<Vec<i32>>>::new()), per)?;
        assert_eq!(summaries.len(), usize::from(per == Per::All));
        summaries.into_iter().for_each(|summary| assert_describes(summary, &[]));
    }
    Ok(())
}

fn the_visitors_error_ends_the_stream(device: &Device) -> Outcome {
    device.set_memory_limit(16 << 10);
    let mut visits = 0;
    let outcome: Outcome =
        device.for_each_summary(&Jagged3::from(vec![vec![vec![1]; 1000]]), Per::Row, |_, row, _| {
            visits += 1;
            if row == 200 { Err("enough".into()) } else { Ok(()) }
        });
    assert_eq!((outcome.unwrap_err().to_string().as_str(), visits), ("enough", 201));
    assert_eq!(device.available_memory()?, 16 << 10);
    Ok(())
}

fn a_full_device_is_an_error(device: &Device) -> Outcome {
    device.set_memory_limit(16);
    let result = device.summaries(&Jagged3::from(vec![vec![vec![1; 100]]]), Per::All);
    assert!(matches!(result, Err(Error::OutOfMemory { .. })));
    assert_refused(result, &["out of memory", &device.to_string()]);
    Ok(())
}
