//! Scanning rows, groups and whole arrays with each built-in operator.

#![cfg(any(not(target_os = "cuda"), warpline_family = "scan"))]

use super::operators::{ArgLeast, Everything, Moment, Plus};
use super::table::with_kernel_table;
use crate::kernel::Ptx;
use crate::operator::engine::tuning::MARKED_ROWS;
use crate::operator::least::Least;
use crate::operator::{Ignoring, Xor};
use crate::{Slice, SliceMut, thread};

family_ptx!("scan.ptx");

macro_rules! declare {
    ($($operator:ty, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {
        $(crate::__operator_kernel!(scan [Ptx::Family(PTX)] $scan, Ignoring<$operator>, $value);)*
    };
}
with_kernel_table!(declare);

family_kernel! {
    /// Sets the bit of each value that starts a row. A thread takes [`MARKED_ROWS`] consecutive rows, and gathers the
    /// bits of each word before it writes them.
    pub fn mark_row_starts(offsets: Slice<u64>, starts: SliceMut<u32>) {
        let (first, mut own) = (thread::index_1d() * MARKED_ROWS, [0; MARKED_ROWS]);
        for (at, start) in own.iter_mut().enumerate() {
            *start = offsets.read((first + at).min(offsets.len() - 1));
        }
        // An empty row starts where the next does, or else after the last value, where a bit does no harm.
        let mut bits = 0;
        for (at, &start) in own.iter().enumerate() {
            bits |= 1 << (start % 32);
            let word = start as usize / 32;
            if own.get(at + 1).is_none_or(|&next| next as usize / 32 != word) {
                if word < starts.len() && first < offsets.len() {
                    starts.atomic_or(word, bits);
                }
                bits = 0;
            }
        }
    }
}
