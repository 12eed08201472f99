//! Scanning rows, groups and whole arrays with each built-in operator.

#![cfg(any(not(target_os = "cuda"), warpline_family = "scan"))]

use super::operators::{ArgLeast, Everything, Least, Moment, Plus};
use super::table::with_kernel_table;
use crate::kernel::Ptx;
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
    /// Sets the bit of each value that starts a row. A thread takes a row.
    pub fn mark_row_starts(offsets: Slice<u64>, starts: SliceMut<u32>) {
        let row = thread::index_1d();
        if let (Some(start), Some(end)) = (offsets.get(row), offsets.get(row + 1)) && start < end {
            starts.atomic_or(start as usize / 32, 1 << (start % 32));
        }
    }

    /// The same for rows of `len` values. A thread takes a word.
    pub fn mark_even_starts(len: usize, starts: SliceMut<u32>) {
        let word = thread::index_1d();
        if word < starts.len() {
            let (mut bit, mut bits) = ((32 * word).next_multiple_of(len) - 32 * word, 0);
            while bit < 32 {
                (bit, bits) = (bit + len, bits | 1 << bit);
            }
            starts.write(word, bits);
        }
    }
}
