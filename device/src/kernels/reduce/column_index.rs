//! Builds the index through which columns are reduced: the entries, the panels and the jobs of
//! [`engine::columns`](crate::operator::engine::columns).
//!
//! Each table is built in three steps: a kernel counts what each thread or warp will write, the host has those counts
//! scanned, and a kernel writes. `starts` is always the result of such a scan, with a 0 in front.

#![cfg(any(not(target_os = "cuda"), warpline_family = "column_index"))]

use crate::mailbox::write_result;
use crate::operator::engine::columns::{Entry, Panel, Teams, Tiers};
use crate::operator::engine::tuning::{HEAD_SAMPLES, LEAST_HEAD, THREADS, TIER_COST};
use crate::{Slice, SliceMut, block, shared_array, thread, warp};

family_ptx!("column_index.ptx");

/// The number of elements of `sorted` that are at most `value`.
fn count_up_to(sorted: Slice<u64>, value: u64) -> usize {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if sorted.read(middle) <= value { (middle + 1, high) } else { (low, middle) };
    }
    low
}

family_kernel! {
    /// Chooses the width of the first tier from a sample of the rows, in one block. Thread `i` works out what a width
    /// of `i + 1` would cost: the panels' areas, and more for each further entry, which is a further trip to memory.
    pub fn choose_head(offsets: Slice<u64>, longest: u64, head: SliceMut<u64>) {
        let (counts, own) = (shared_array![u32; THREADS as usize], thread::thread_idx_x());
        let rows = offsets.len() as u64 - 1;
        counts.write(own as usize, 0);
        thread::sync_threads();
        let mut sample = u64::from(own);
        while sample < rows.min(HEAD_SAMPLES) {
            // Steps of the golden ratio follow no period that the lengths may have.
            let scattered = (u128::from(sample.wrapping_mul(0x9E37_79B9_7F4A_7C15)) * u128::from(rows)) >> 64;
            let row = if rows <= HEAD_SAMPLES { sample as usize } else { scattered as usize };
            if let Some(last) = (offsets.read(row + 1) - offsets.read(row)).checked_sub(1) {
                counts.atomic_add(last.min(u64::from(THREADS) - 1) as usize, 1);
            }
            sample += u64::from(THREADS);
        }
        thread::sync_threads();
        // From here on, the number of rows that have each column.
        let reversed = (THREADS - 1 - own) as usize;
        counts.write(reversed, block::inclusive_scan(counts.read(reversed), |a, b| a + b));
        thread::sync_threads();

        let (tiers, end) = (Tiers { head: u64::from(own + 1).max(LEAST_HEAD) }, longest.min(THREADS.into()));
        let (mut cost, mut tier) = (0, 0);
        while tiers.start(tier) < end {
            let width = tiers.start(tier + 1).min(end) - tiers.start(tier);
            cost += u64::from(counts.read(tiers.start(tier) as usize)) * (width + TIER_COST);
            tier += 1;
        }
        let cheapest = block::reduce(cost << 16 | tiers.head, u64::min);
        if own == 0 {
            write_result(head, 0, cheapest % (1 << 16));
        }
    }

    /// Lists the rows that reach each tier, tier after tier. If there is no room for entries, counts them instead,
    /// into `starts` for each tier and each of the `chunks` into which the rows are cut.
    ///
    /// A warp takes one chunk and 32 tiers, and each lane keeps the count of one of those.
    pub fn list_entries(
        offsets: Slice<u64>,
        head: u64,
        chunks: usize,
        starts: SliceMut<u64>,
        entries: SliceMut<Entry>,
        entry_rows: SliceMut<u64>,
    ) {
        let (tiers, rows, lane) = (Tiers { head }, offsets.len() - 1, warp::lane_id());
        let (index, chunks) = ((thread::index_1d() / 32) as u32, chunks.max(1) as u32);
        let (first_tier, chunk) = (index / chunks * 32, (index % chunks) as usize);
        let (slot, height) = ((first_tier + lane) as usize * chunks as usize + chunk, rows.div_ceil(chunks as usize));
        let mut count = if entries.is_empty() { 0 } else { starts.get(slot).unwrap_or(0) };
        let (mut first, end) = (chunk * height, rows.min((chunk + 1) * height));
        while first < end {
            let row = first + lane as usize;
            let start = offsets.read(row.min(end));
            let (len, mut tier) = (offsets.read((row + 1).min(end)) - start, 0);
            while tier < 32 {
                let from = tiers.start(first_tier + tier);
                let reaching = warp::ballot(len > from);
                if reaching == 0 {
                    break;
                }
                let at = warp::shuffle(count, tier) as usize + (reaching & ((1 << lane) - 1)).count_ones() as usize;
                if len > from && !entries.is_empty() {
                    entries.write(at, Entry::new(start + from, len.min(tiers.start(first_tier + tier + 1)) - from));
                    entry_rows.write(at, row as u64);
                }
                count += u64::from(if lane == tier { reaching.count_ones() } else { 0 });
                tier += 1;
            }
            first += 32;
        }
        if entries.is_empty() && slot < starts.len() {
            starts.write(slot, count);
        }
    }

    /// Counts the panels of each group. A `head` of 0 stands for even rows.
    pub fn count_panels(first_columns: Slice<u64>, head: u64, counts: SliceMut<u64>) {
        let group = thread::index_1d();
        if group < counts.len() {
            let width = first_columns.read(group + 1) - first_columns.read(group);
            counts.write(group, if head == 0 { width.min(1) } else { Tiers { head }.reached(width).into() });
        }
    }

    /// Writes and cuts the panels of values, and after them those of their states. `counts` gets the jobs of all those
    /// panels, and then the states of each panel of values. A thread takes a panel.
    ///
    /// `groups` is the first row, column and panel of each group. Without them, `whole` is the only group.
    pub fn cut_panels(
        first_rows: Slice<u64>,
        first_columns: Slice<u64>,
        first_panels: Slice<u64>,
        whole: [u64; 2],
        head: u64,
        chunks: usize,
        entry_starts: Slice<u64>,
        entry_rows: Slice<u64>,
        teams: Teams,
        panels: SliceMut<Panel>,
        counts: SliceMut<u64>,
    ) {
        let (own, count) = (thread::index_1d(), panels.len() / 2);
        if own >= count {
            return;
        }
        let ([mut end_row, mut end_column], mut tier, mut panel) = (whole, own, Panel::default());
        if !first_panels.is_empty() {
            let group = count_up_to(first_panels, own as u64) - 1;
            (panel.origin, end_row) = (first_rows.read(group), first_rows.read(group + 1));
            (panel.first_result, end_column) = (first_columns.read(group), first_columns.read(group + 1));
            tier -= first_panels.read(group) as usize;
        }
        let mut rows = [panel.origin, end_row];
        if head > 0 {
            let tiers = Tiers { head };
            end_column = end_column.min(panel.first_result + tiers.start(tier as u32 + 1));
            panel.first_result += tiers.start(tier as u32);
            let (first, end) = (entry_starts.read(tier * chunks), entry_starts.read((tier + 1) * chunks));
            let listed = entry_rows.slice(first as usize..end as usize);
            let entry = |row: u64| first + row.checked_sub(1).map_or(0, |last| count_up_to(listed, last) as u64);
            rows = [entry(rows[0]), entry(rows[1])];
        }
        let width = end_column - panel.first_result;
        let panel = Panel { first_row: rows[0], height: rows[1] - rows[0], width, ..panel }.cut(teams);
        panels.write(own, panel);
        panels.write(count + own, panel.of_states());
        counts.write(own, panel.jobs());
        counts.write(count + own, panel.of_states().jobs());
        counts.write(2 * count + own, panel.states());
    }

    /// Writes the panel of each job, and tells each panel where its jobs and its states start. A thread takes a job.
    pub fn list_jobs(starts: Slice<u64>, panels: SliceMut<Panel>, jobs: SliceMut<u32>) {
        let (job, count) = (thread::index_1d(), panels.len() / 2);
        if job >= jobs.len() {
            return;
        }
        let index = count_up_to(starts.slice(..2 * count), job as u64) - 1;
        jobs.write(job, index as u32);
        if starts.read(index) == job as u64 {
            let first = if index < count { 0 } else { count };
            let first_job = job as u64 - starts.read(first);
            let first_state = starts.read(2 * count + index - first) - starts.read(2 * count);
            panels.write(index, Panel { first_job, first_state, ..panels.read(index) });
        }
    }
}
