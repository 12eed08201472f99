//! Builds a [`ColumnIndex`] on the device. The host learns only the sizes of its tables.

use warpline_device::kernels::reduce::column_index::{
    choose_head, count_panels, cut_panels, list_entries, list_jobs,
};
use warpline_device::operator::engine::columns::{Entry, Panel, Teams, Tiers};
use warpline_device::operator::engine::tuning::{COLUMN_JOBS, LEAST_DEPTH, LEAST_HEAD, LEAST_TEAM, THREADS};

use super::rows::scan_words;
use crate::error::{Result, ensure};
use crate::ops::layout::Integers;
use crate::resident::{ColumnIndex, Columns, Rows};
use crate::runtime::{Buffer, Device, Launch, View};

/// The fewest rows that a warp lists, and the most warps that list them.
const CHUNK: usize = 256;
const CHUNKS: usize = 8192;

/// The teams for this many values in this many panels.
pub fn teams(values: usize, panels: usize) -> Teams {
    let threads = (values / panels / LEAST_DEPTH as usize).clamp(LEAST_TEAM as usize, THREADS as usize);
    let depth = (values / (COLUMN_JOBS * THREADS as usize)).clamp(LEAST_DEPTH as usize, 1 << 20);
    Teams { threads: threads.next_power_of_two() as u32, depth: depth as u32 }
}

/// The number of parts into which the rows are cut to list them.
pub fn chunks(rows: usize) -> usize {
    rows.div_ceil(CHUNK).min(CHUNKS)
}

/// The entries of uneven rows.
struct Listing {
    tiers: Tiers,
    chunks: usize,
    /// The first entry of each chunk in each tier, and then the number of entries.
    starts: Buffer<u64>,
    entries: Buffer<Entry>,
    rows: Buffer<u64>,
}

impl Listing {
    fn new(device: &Device, offsets: View<u64>, longest: u64) -> Result<Self> {
        let head = if longest <= LEAST_HEAD {
            LEAST_HEAD
        } else {
            device.fetch(|head| {
                device.launch(choose_head(), Launch::blocks(1, THREADS), (offsets, longest, head))
            })?
        };
        let (tiers, chunks) = (Tiers { head }, chunks(offsets.len() - 1));
        let count = tiers.reached(longest) as usize;
        let list = |starts: &mut Buffer<u64>, entries: &mut Buffer<Entry>, rows: &mut Buffer<u64>| {
            let launch = Launch::blocks(count.div_ceil(32) * chunks, 32);
            device.launch(list_entries(), launch, (offsets, head, chunks, starts, entries, rows))
        };
        let mut counts = device.uninit(count * chunks)?;
        list(&mut counts, &mut device.uninit(0)?, &mut device.uninit(0)?)?;
        let mut starts = starts_of(device, counts)?;
        let len = word(&starts, count * chunks)?;
        let (mut entries, mut rows) = (device.uninit(len)?, device.uninit(len)?);
        list(&mut starts, &mut entries, &mut rows)?;
        Ok(Self { tiers, chunks, starts, entries, rows })
    }
}

/// Builds the index of some columns, of which there is at least one, among this many values.
pub fn build(device: &Device, columns: Columns, values: usize) -> Result<ColumnIndex> {
    ensure!(
        values as u64 <= Entry::MOST_VALUES,
        "{values} values are too many for columns: reduce them in parts"
    );
    let listing = match columns.rows {
        Rows::Offsets(offsets) => Some(Listing::new(device, offsets, columns.longest as u64)?),
        Rows::Even(_) => None,
    };
    let nothing = device.uninit::<u64>(0)?;
    let (head, chunks, entry_starts, entry_rows) = match &listing {
        Some(listing) => (listing.tiers.head, listing.chunks, &listing.starts, &listing.rows),
        None => (0, 0, &nothing, &nothing),
    };

    let mut count =
        listing.as_ref().map_or(1, |listing| listing.tiers.reached(columns.longest as u64) as usize);
    let (mut groups, first_panels) = ([nothing.view(); 3], &mut None);
    if let Some(own) = columns.groups {
        let mut counts = device.uninit(own.first_rows.len() - 1)?;
        device.launch(count_panels(), counts.len(), (own.first_columns, head, &mut counts))?;
        let starts = first_panels.insert(starts_of(device, counts)?);
        count = word(starts, starts.len() - 1)?;
        groups = [own.first_rows, own.first_columns, starts.view()];
    }
    ensure!(count < 1 << 31, "there are too many groups for columns: reduce them in parts");

    let area = values.max(entry_rows.len() * columns.longest.min(head as usize));
    let (teams, whole) = (teams(area, count), [columns.rows.count() as u64, columns.count as u64]);
    let (mut panels, mut counts) = (device.uninit::<Panel>(2 * count)?, device.uninit(3 * count)?);
    let [first_rows, first_columns, first_panels] = groups;
    device.launch(
        cut_panels(),
        count,
        (
            first_rows,
            first_columns,
            first_panels,
            whole,
            head,
            chunks,
            entry_starts,
            entry_rows,
            teams,
            &mut panels,
            &mut counts,
        ),
    )?;
    let starts = starts_of(device, counts)?;
    let (jobs_of_values, all_jobs) = (word(&starts, count)?, word(&starts, 2 * count)?);
    let (states, mut jobs) = (word(&starts, 3 * count)? - all_jobs, device.uninit(all_jobs)?);
    device.launch(list_jobs(), all_jobs, (&starts, &mut panels, &mut jobs))?;
    let entries = listing.map(|listing| (listing.entries, listing.rows));
    Ok(ColumnIndex { entries, panels, jobs, jobs_of_values, states, team: teams.threads })
}

/// Where each of some parts starts, and then their total, from the size of each.
fn starts_of(device: &Device, counts: Buffer<u64>) -> Result<Buffer<u64>> {
    let mut starts = device.uninit(counts.len() + 1)?;
    Integers::of(counts.view()).running_totals(starts.view_mut())?;
    Ok(starts)
}

/// No less than the bytes that [`starts_of`] takes for this many counts, with those.
pub fn starts_bytes(counts: usize) -> usize {
    (2 * counts + 1 + scan_words(counts)) * size_of::<u64>()
}

fn word(words: &Buffer<u64>, index: usize) -> Result<usize> {
    Ok(words.slice(index..=index)?.download()?[0] as usize)
}
