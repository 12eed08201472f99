//! Partial summaries of files, as bytes that Dask can send between processes.

use std::path::PathBuf;

use pyo3::prelude::*;
use warpline::internal::{Found, Request};
use warpline::io::Input;
use warpline::{Per, StreamTimes};

use crate::error::{Failure, Result, invalid};
use crate::files::Options;
use crate::memory::Memory;
use crate::names;
use crate::stream::{Stream, interruptible};

type Partial = warpline::PartialSummary<f64>;

fn partials(bytes: &[u8]) -> impl Iterator<Item = Partial> {
    bytes.chunks_exact(size_of::<Partial>()).map(bytemuck::pod_read_unaligned)
}

/// What a batch of files holds. Each part has a file, a row or column, a summary and its quantiles.
#[derive(IntoPyObject)]
pub struct Batch {
    names: Vec<String>,
    headers: Vec<Vec<String>>,
    notes: Vec<String>,
    /// The number of rows and of values.
    size: [u64; 2],
    files: Memory,
    places: Memory,
    summaries: Vec<u8>,
    quantiles: Memory,
}

#[pyfunction]
pub fn summarize(
    py: Python,
    stream: Py<Stream>,
    paths: Vec<PathBuf>,
    options: Options,
    per: &str,
    fractions: Vec<f64>,
    skip_nan: bool,
) -> Result<Batch> {
    let (per, ignore) = (names::per(per)?, names::ignore(skip_nan));
    interruptible(py, move |stop| {
        // Closing a gap would move the values after it into other columns.
        let reader = options.reader(stop)?.keep_gaps(matches!(per, Per::Column | Per::GroupColumn));
        let (inputs, request) =
            (paths.into_iter().map(Input::path).collect(), Request { per, ignore, fractions: &fractions });
        let (mut names, mut headers, mut notes, mut size) = (Vec::new(), Vec::new(), Vec::new(), [0; 2]);
        let (mut files, mut places, mut summaries, mut quantiles) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut visit = |found: Found<f64>| {
            match found {
                Found::File(name, header) => {
                    names.push(name.to_owned());
                    headers.push(header.to_vec());
                }
                Found::Notes(more, _) => notes.extend(options.notes(more)),
                Found::End(all) => size = all,
                Found::Part(file, place, summary, own) => {
                    files.push(file as i64);
                    places.push(place as i64);
                    summaries.extend_from_slice(bytemuck::bytes_of(&summary));
                    quantiles.extend_from_slice(own);
                }
            }
            Ok::<(), Failure>(())
        };
        stream.get().device.for_each_in_files(
            &reader,
            inputs,
            request,
            &mut StreamTimes::default(),
            &mut visit,
        )?;
        let (files, places, quantiles) =
            (Memory::of_vec(files), Memory::of_vec(places), Memory::of_vec(quantiles));
        Ok(Batch { names, headers, notes, size, files, places, summaries, quantiles })
    })
}

/// Merges the summaries of some parts with those of what follows them, whose positions count from `shift`.
#[pyfunction]
pub fn merge_summaries(earlier: &[u8], later: &[u8], shift: u64) -> Vec<u8> {
    let mut merged: Vec<_> = partials(earlier).collect();
    merged.resize(merged.len().max(later.len() / size_of::<Partial>()), Partial::default());
    for (summary, later) in merged.iter_mut().zip(partials(later)) {
        *summary = summary.merge(later.map_positions(|position| position + shift));
    }
    bytemuck::cast_slice(&merged).to_vec()
}

/// One statistic of each summary. Where there is none, a position is -1 and a float NaN.
#[pyfunction]
pub fn figure(summaries: &[u8], name: &str, ddof: u64) -> Result<Memory> {
    type Summary = warpline::Summary<f64>;
    let each = || partials(summaries).map(Partial::finish);
    let integers = |of: fn(&Summary) -> Option<u64>| {
        Memory::of_vec(each().map(|summary| of(&summary).map_or(-1, |value| value as i64)).collect())
    };
    let floats = |of: &dyn Fn(&Summary) -> Option<f64>| {
        Memory::of_vec(each().map(|summary| of(&summary).unwrap_or(f64::NAN)).collect())
    };
    Ok(match name {
        "count" => integers(|summary| Some(summary.count())),
        "argmin" => integers(Summary::arg_min),
        "argmax" => integers(Summary::arg_max),
        // Adding 0 turns the -0.0 of an empty sum into 0.0.
        "sum" => floats(&|summary| Some(summary.sum() + 0.0)),
        "mean" => floats(&Summary::mean),
        "min" => floats(&Summary::min),
        "max" => floats(&Summary::max),
        "var" => floats(&|summary| summary.variance_with_ddof(ddof)),
        "std" => floats(&|summary| summary.std_dev_with_ddof(ddof)),
        _ => return Err(invalid(format_args!("there is no statistic {name:?}"))),
    })
}
