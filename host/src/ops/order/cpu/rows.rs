//! The rows as the CPU's tasks see them, and the output that those tasks share.

use std::marker::PhantomData;
use std::ops::Range;

use warpline_device::kernels::order::key::{Codec, Word};

use crate::ops::order::job::Input;
use crate::ops::reduce::CpuLayout;
use crate::sys::parallel;

/// The longest row that one core sorts in its cache.
pub const LONGEST_CACHED: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct HostRows<'a> {
    pub codec: Codec,
    values: &'a [u8],
    pub layout: CpuLayout<'a>,
    longest: usize,
}

impl<'a> HostRows<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let values = input.values.host();
        let layout = CpuLayout::new(input.rows.host(), values.len() / input.size());
        Self { codec: input.codec, values, layout, longest: input.longest }
    }

    /// The bytes of one value.
    pub fn size(&self) -> usize {
        self.codec.bytes as usize
    }

    /// Where a row lies among the results.
    #[inline(always)]
    pub fn places(&self, row: usize) -> Range<usize> {
        self.span(row..row + 1)
    }

    /// Where some rows lie among the results.
    #[inline(always)]
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        self.layout.start(rows.start)..self.layout.start(rows.end)
    }

    /// The bytes of the values at `places`, which start in `row` and span no gap.
    pub fn source(&self, row: usize, places: Range<usize>) -> &'a [u8] {
        if places.is_empty() {
            return &self.values[..0];
        }
        &self.values[self.layout.place(row, places.start) * self.size()..][..places.len() * self.size()]
    }

    /// The bytes of a row.
    pub fn row(&self, row: usize) -> &'a [u8] {
        self.source(row, self.places(row))
    }

    /// The rows of more than [`LONGEST_CACHED`] values. Only ranges with that many values are searched.
    pub fn long(&self) -> Vec<usize> {
        let (mut long, mut waiting) =
            (Vec::new(), Vec::from_iter((self.longest > LONGEST_CACHED).then_some(0..self.layout.count)));
        while let Some(rows) = waiting.pop() {
            if self.span(rows.clone()).len() <= LONGEST_CACHED {
                continue;
            }
            match rows.start.midpoint(rows.end) {
                row if rows.len() == 1 => long.push(row),
                middle => waiting.extend([middle..rows.end, rows.start..middle]),
            }
        }
        long
    }
}

/// Runs `work` for each of `numbers`, on all cores.
pub fn for_each(numbers: &[usize], work: &(dyn Fn(usize) + Sync)) {
    parallel::for_chunks(&mut vec![(); numbers.len()], 1, &|index, _| work(numbers[index]));
}

/// Calls `work` with `size` as a constant if it is a common one, so that a copy of that size is one instruction.
#[inline(always)]
pub fn by_size(size: usize, mut work: impl FnMut(usize)) {
    match size {
        4 => work(4),
        8 => work(8),
        1 => work(1),
        _ => work(size),
    }
}

/// Calls `work` with each value of `bytes` and the element of `out` that has its index.
#[inline(always)]
pub fn zip_values<K: Word, E>(codec: &Codec, bytes: &[u8], out: &mut [E], mut work: impl FnMut(K, &mut E)) {
    if codec.is_narrow::<K>() {
        bytes.iter().zip(out).for_each(|(&byte, element)| work(K::from(byte.into()), element));
    } else {
        bytemuck::cast_slice(bytes).iter().zip(out).for_each(|(&value, element)| work(value, element));
    }
}

/// An output of which each task writes its own elements.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    start: *mut u8,
    len: usize,
    marker: PhantomData<&'a mut [u8]>,
}

// SAFETY: the only way to the bytes is `elements`, whose callers keep their ranges apart.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), marker: PhantomData }
    }

    /// The bytes of some elements of `size` bytes. Panics if they are out of bounds.
    ///
    /// # Safety
    /// Nothing else uses these elements while the result lives.
    #[inline(always)]
    pub unsafe fn elements(&self, range: Range<usize>, size: usize) -> &'a mut [u8] {
        assert!(range.start <= range.end && range.end * size <= self.len);
        // SAFETY: the range was checked, and the caller vouches that it is theirs alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start * size), range.len() * size) }
    }
}
