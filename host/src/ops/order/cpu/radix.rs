//! A radix pass over long rows on all cores.
//!
//! A row is cut into bands. Each band counts its digits, and the sums of those counts tell it where its keys of each
//! digit go. Then each band moves its keys and their load, a block at a time.

use std::ops::Range;

use warpline_device::kernels::order::key::{Codec, DIGITS, Word};

use super::rows::{HostRows, Shared, by_size, for_each, zip_values};
use crate::error::Result;
use crate::ops::order::passes::{Load, Runner, Step};
use crate::runtime::{View, ViewMut};
use crate::sys::{parallel, with_simd};

const BAND: usize = 1 << 17;
const BLOCK: usize = 2048;

pub struct Passes<'a> {
    pub rows: HostRows<'a>,
    pub long: &'a [usize],
}

/// Calls `visit` with each block of the columns of a band, and the digits of its keys.
fn for_digits(codec: Codec, shift: u32, row: &[u8], band: usize, visit: &mut dyn FnMut(Range<usize>, &[u8])) {
    let (size, mut digits) = (codec.bytes as usize, [0; BLOCK]);
    let end = (row.len() / size).min((band + 1) * BAND);
    for start in (band * BAND..end).step_by(BLOCK) {
        let block = start..end.min(start + BLOCK);
        let bytes = &row[block.start * size..block.end * size];
        with_simd(
            #[inline(always)]
            || match size {
                8 => zip_values(&codec, bytes, &mut digits, move |value: u64, digit| {
                    *digit = (codec.key(value) >> shift) as u8
                }),
                _ => zip_values(&codec, bytes, &mut digits, move |value: u32, digit| {
                    *digit = (codec.key(value) >> shift) as u8
                }),
            },
        );
        visit(block.clone(), &digits[..block.len()]);
    }
}

/// Copies each element of `source`, which have `size` bytes, to the next place of its digit.
///
/// # Safety
/// Nothing else uses those places.
#[inline(never)]
unsafe fn scatter(
    source: &[u8],
    size: usize,
    digits: &[u8],
    mut next: [usize; DIGITS],
    target: Shared,
) -> [usize; DIGITS] {
    by_size(
        size,
        #[inline(always)]
        |size| {
            for (element, &digit) in source.chunks_exact(size).zip(digits) {
                let place = &mut next[usize::from(digit)];
                // SAFETY: passed on to the caller.
                unsafe { target.elements(*place..*place + 1, size) }.copy_from_slice(element);
                *place += 1;
            }
        },
    );
    next
}

impl Runner for Passes<'_> {
    fn pass(&mut self, step: Step) -> Result<()> {
        let (rows, Step { codec, shift, reads_input, .. }) = (self.rows, &step);
        let (codec, shift, reads_input, key_size) = (*codec, *shift, *reads_input, codec.bytes as usize);
        let (keys, sorted) = (step.keys.host(), step.sorted.map(|sorted| Shared::new(sorted.host())));
        let load = match step.load {
            Load::Nothing => None,
            Load::Columns { target, size } => Some((None, Shared::new(target.host()), size, false)),
            Load::Elements { source, target, size, widens } => {
                Some((Some(source.host()), Shared::new(target.host()), size, widens))
            }
        };
        for_each(self.long, &|row| {
            let places = rows.places(row);
            let keys = if reads_input {
                rows.row(row)
            } else {
                &keys[places.start * key_size..places.end * key_size]
            };
            let mut starts = vec![[0; DIGITS]; places.len().div_ceil(BAND)];
            parallel::for_chunks(&mut starts, 1, &|band, counts| {
                let counts = &mut counts[0];
                for_digits(codec, shift, keys, band, &mut |_, digits| {
                    digits.iter().for_each(|&digit| counts[usize::from(digit)] += 1)
                });
            });
            let mut start = places.start;
            for digit in 0..DIGITS {
                starts.iter_mut().for_each(|band| start += std::mem::replace(&mut band[digit], start));
            }
            parallel::for_chunks(&mut starts, 1, &|band, next| {
                let mut numbers = Vec::new();
                for_digits(codec, shift, keys, band, &mut |block, digits| {
                    let starts = next[0];
                    let mut send = |source: &[u8], size, target| {
                        // SAFETY: the counts give each band and digit places of their own.
                        next[0] = unsafe { scatter(source, size, digits, starts, target) }
                    };
                    if let Some(sorted) = sorted {
                        send(&keys[block.start * key_size..], key_size, sorted);
                    }
                    let Some((source, target, size, widens)) = load else { return };
                    let source = source
                        .map(|source| &source[(places.start + block.start) * size..][..block.len() * size]);
                    numbers.clear();
                    match source {
                        Some(source) if !widens => return send(source, size, target),
                        Some(source) => numbers.extend(
                            bytemuck::cast_slice::<u8, u32>(source).iter().flat_map(|&column| [column, 0]),
                        ),
                        None if size == 4 => numbers.extend(block.map(|column| column as u32)),
                        None => numbers
                            .extend(block.flat_map(|column| bytemuck::cast::<u64, [u32; 2]>(column as u64))),
                    }
                    send(bytemuck::cast_slice(&numbers), if widens { 8 } else { size }, target);
                });
            });
        });
        Ok(())
    }

    fn halves(&mut self, columns: Option<(View<u8>, usize)>, halves: ViewMut<u8>) -> Result<()> {
        let (rows, halves) = (self.rows, halves.cast::<u32>()?.host());
        let columns =
            columns.map(|(columns, size)| (bytemuck::cast_slice::<u8, u32>(columns.host()), size / 4));
        for &row in self.long {
            let (places, values) = (rows.places(row), bytemuck::cast_slice::<u8, u64>(rows.row(row)));
            parallel::for_chunks(&mut halves[places.clone()], BAND / 8, &|chunk, halves| {
                for (index, half) in (chunk * BAND / 8..).zip(halves) {
                    *half = match columns {
                        None => u32::of(rows.codec.key(values[index])),
                        Some((columns, words)) => {
                            let words = columns[(places.start + index) * words..][..words].iter();
                            u32::of(
                                rows.codec
                                    .key(values[words.rfold(0, |high, &low| high << 32 | low as usize)])
                                    >> 32,
                            )
                        }
                    };
                }
            });
        }
        Ok(())
    }
}
