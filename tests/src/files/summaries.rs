//! Summaries of files that come in many chunks, against naive loops over the whole.

use warpline::io::{Missing, TableReader};
use warpline::{Device, Ignore, Per};

use super::samples::mixed_files;
use super::{BATCH, folder, stream};
use crate::columns::columns_of;
use crate::harness::{Outcome, Trial, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            every_grouping_carries_over_chunks,
            gaps_and_ignored_values_keep_their_places,
            the_bits_do_not_depend_on_the_threads;
    ]
}

const ALL: [Per; 5] = [Per::Row, Per::Group, Per::Column, Per::GroupColumn, Per::All];

/// Each part's file, and its values with their positions.
fn parts(files: &[Vec<Vec<f64>>], per: Per) -> Vec<(usize, Vec<(usize, f64)>)> {
    let flat = |rows: &[Vec<f64>]| rows.concat().into_iter().enumerate().collect();
    let of_file = |(file, rows): (usize, &Vec<Vec<f64>>)| {
        let parts: Vec<_> = match per {
            Per::Row => rows.chunks(1).map(flat).collect(),
            Per::Group | Per::All => vec![flat(rows)],
            _ => columns_of(rows),
        };
        parts.into_iter().map(move |part| (file, part))
    };
    match per {
        Per::Column | Per::All => of_file((0, &files.concat())).collect(),
        _ => files.iter().enumerate().flat_map(of_file).collect(),
    }
}

fn every_grouping_carries_over_chunks(device: &Device) -> Outcome {
    // Chunks that the CPU parses and cuts anywhere, and the least that a device parses.
    for (scale, size, limit) in [(3000, 500, 1 << 20), (BATCH, BATCH, usize::MAX)] {
        device.set_memory_limit(limit);
        let (files, reader) = (folder(mixed_files(scale)), TableReader::new().chunk_size(size));
        let whole = reader.read_files::<f64>([files.path()])?;
        let groups = whole.data().to_groups();
        // The emulator is slow, and the command's tests have the other groupings.
        for per in ALL.into_iter().filter(|&per| {
            scaled(device, 0, 1) == 1 || size < BATCH || matches!(per, Per::Group | Per::Column)
        }) {
            let (found, expected) =
                (device.summarize_files::<f64>(&reader, [files.path()], per)?, parts(&groups, per));
            assert_eq!((found.names(), found.notes()), (whole.names(), whole.notes()));
            let keyed = (0..groups.len())
                .flat_map(|file| found.of_file(file).iter().map(move |summary| (file, summary)));
            assert_eq!(
                (found.summaries().len(), keyed.clone().count()),
                (expected.len(), expected.len()),
                "{per:?}"
            );
            for ((file, summary), (expected_file, part)) in keyed.zip(expected) {
                let first = |sign: f64| {
                    part.iter().min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))).map(|best| best.0 as u64)
                };
                let figures = (file, summary.count(), summary.arg_min(), summary.arg_max());
                assert_eq!(
                    figures,
                    (expected_file, part.len() as u64, first(1.0), first(-1.0)),
                    "{per:?} {size}"
                );
                let (sum, size) =
                    part.iter().fold((0.0, 0.0), |(sum, size), (_, value)| (sum + value, size + value.abs()));
                assert!(
                    (summary.sum() - sum).abs() <= 1e-11 * size,
                    "{per:?}: {} is not {sum}",
                    summary.sum()
                );
            }
        }
    }
    Ok(())
}

fn gaps_and_ignored_values_keep_their_places(device: &Device) -> Outcome {
    let reader = TableReader::new().missing(Missing::Skip).keep_gaps(true).header(true).chunk_size(16);
    let text = || [stream("a,b\n,1\nnan,2\n5,3\n")];
    let kept = device.summarize_files::<f32>(&reader, text(), Per::Column)?;
    assert_eq!(
        (kept.summaries()[0].count(), kept.summaries()[0].arg_max(), kept.header(0)),
        (2, Some(1), &["a", "b"].map(String::from)[..])
    );
    let first =
        device.summarize_files_ignoring::<f32>(&reader, text(), Per::Column, Ignore::Nan)?.summaries()[0];
    assert_eq!((first.count(), first.arg_max(), first.mean()), (1, Some(2), Some(5.0)));
    Ok(())
}

fn the_bits_do_not_depend_on_the_threads(device: &Device) -> Outcome {
    let (files, reader) =
        (folder(mixed_files(scaled(device, BATCH / 4, BATCH))), TableReader::new().chunk_size(BATCH / 8));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found =
            pool.install(|| device.summarize_files::<f64>(&reader, [files.path()], Per::Group)).unwrap();
        format!("{:?}", found.summaries())
    };
    assert_eq!(on(1), on(5));
    Ok(())
}
