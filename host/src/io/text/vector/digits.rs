//! The digits of cells such as ` -12.345678` as integers, without a branch.
//!
//! A vector holds the last 16 bytes of two cells, or the last 32 of one *wide* cell. Every byte gets a weight by its
//! kind and place, and their sum is the cell's *shape*: it tells the sign, the place of the mark, and whether this is
//! such a number at all. Then the digits before the mark move up into its gap, and multiplications join them all.

use std::arch::x86_64::{__m128i, __m256i};
use std::hint::{black_box, cold_path};

use bytemuck::{Pod, Zeroable, cast, pod_read_unaligned};

use super::BATCH;
use crate::sys::Avx2;

/// The most bytes in a cell that is not wide.
pub(super) const NARROW: usize = 16;

/// The weights of a minus sign, and of a mark in the first of 32 places. A mark weighs one more for each later place.
pub(super) const MINUS: u8 = 32;
const MARK: u8 = 64;
/// The shape of every other cell.
pub(super) const ODD: u8 = 128;

/// The digits after the mark, in a shape below [`ODD`].
#[inline(always)]
pub(super) const fn decimals(shape: u64) -> u64 {
    if shape & MARK as u64 == 0 { 0 } else { 31 - shape % 32 }
}

/// A vector with this byte at each place. Both halves have the places from 16 on, unless the cell is wide.
macro_rules! by_place {
    (|$place:ident| $value:expr) => {
        cast::<_, __m256i>(
            const {
                let (mut bytes, mut index) = ([0_u8; 32], 0);
                while index < 32 {
                    let $place = if WIDE { index } else { index | 16 };
                    bytes[index as usize] = $value;
                    index += 1;
                }
                bytes
            },
        )
    };
}

/// The cells of a batch, in groups of four.
#[derive(Zeroable)]
pub(super) struct Digits {
    /// For each vector, the value of each digit, and the sum of the weights of each eight bytes. A vector of narrow
    /// cells holds the first and third of a group, or the second and fourth.
    weighed: [[[__m256i; 2]; 4]; BATCH / 4],
    /// The last 16 digits, and if the cells are wide, the 16 before them.
    pub low: [[u64; 4]; BATCH / 4],
    pub high: [[u64; 4]; BATCH / 4],
    pub shapes: [[u64; 4]; BATCH / 4],
}

impl Digits {
    /// Reads the cells that lie between each bound in `before` and each in `ends`.
    #[inline(never)]
    pub(super) fn read<const WIDE: bool>(
        &mut self,
        avx: Avx2,
        text: &[u8],
        [before, ends]: [&[u32]; 2],
        mark: u8,
    ) {
        let groups = ends.len().div_ceil(4);
        let ((before, last_before), (ends, last_ends)) = (before.as_chunks(), ends.as_chunks());
        weigh::<WIDE>(avx, text, [before, ends], mark, &mut self.weighed);
        if groups > ends.len() {
            let padded = |bounds: &[u32]| [std::array::from_fn(|cell| bounds[cell.min(bounds.len() - 1)])];
            weigh::<WIDE>(
                avx,
                text,
                [&padded(last_before), &padded(last_ends)],
                mark,
                &mut self.weighed[ends.len()..],
            );
        }
        avx.run(
            #[inline(always)]
            move || {
                (0..groups.min(BATCH / 4)).for_each(
                    #[inline(always)]
                    |group| self.join::<WIDE>(avx, group),
                )
            },
        );
    }

    #[inline(always)]
    fn join<const WIDE: bool>(&mut self, avx: Avx2, group: usize) {
        let [first, second, third, fourth] = &self.weighed[group];
        let (mut low, mut shapes) = join_two::<WIDE>(avx, first, second);
        if WIDE {
            let (later, later_shapes) = join_two::<WIDE>(avx, third, fourth);
            self.high[group] = cast(avx.first_128(low, later));
            (low, shapes) = (avx.second_128(low, later), avx.first_128(shapes, later_shapes));
        }
        (self.low[group], self.shapes[group]) =
            (cast(low), cast(avx.min_32(shapes, cast([u64::from(ODD); 4]))));
    }
}

#[inline(never)]
fn weigh<const WIDE: bool>(
    avx: Avx2,
    text: &[u8],
    [before, ends]: [&[[u32; 4]]; 2],
    mark: u8,
    weighed: &mut [[[__m256i; 2]; 4]],
) {
    avx.run(
        #[inline(always)]
        move || {
            // Each weight is taken from 255. A byte that does not fit, as any but a digit in the last place, gets 0.
            // If it knew these, the compiler would work on single bits, with twice the instructions.
            let [marks, minuses, paddings, ones, mark] = black_box([
                by_place!(|place| if place < 31 { !(MARK + place) } else { 0 }),
                by_place!(|place| if place < 31 { !MINUS } else { 0 }),
                by_place!(|place| if place < 31 { 255 } else { 0 }),
                all(255),
                all(mark),
            ]);
            let (vectors, width) = if WIDE { (4, 32) } else { (2, NARROW as u8) };
            for ((before, ends), weighed) in before.iter().zip(ends).zip(weighed) {
                // Each cell's length plus one.
                let steps = avx.min_32(avx.sub_32(cast([*ends; 2]), cast([*before; 2])), cast([34_u32; 8]));
                for cell in 0..vectors {
                    let other = if WIDE { cell } else { cell + 2 };
                    let bytes = match WIDE {
                        true => last_bytes(text, ends[cell]),
                        false => {
                            cast([last_bytes::<__m128i>(text, ends[cell]), last_bytes(text, ends[other])])
                        }
                    };
                    let step = avx.shuffle_8(steps, cast([[4 * cell as u8; 16], [4 * other as u8; 16]]));
                    let outside = avx.greater_8(by_place!(|place| 33 - place), step);
                    let bytes = avx.not_and(outside, bytes);
                    // Looked up by its low bits, only a byte of padding finds itself.
                    let table = by_place!(|place| if matches!(place % 16, b'\t' | b'\n' | b'\r') {
                        place % 16
                    } else {
                        b' '
                    });
                    let is_padding = avx.or(outside, avx.equal_8(avx.shuffle_8(table, bytes), bytes));
                    let is_digit = avx.greater_8(all(128 + 10), avx.add_8(bytes, all(128 - b'0')));

                    // Only padding comes before padding or a sign.
                    let opens = avx
                        .or(avx.and(is_padding, paddings), avx.and(avx.equal_8(bytes, all(b'-')), minuses));
                    let opens = avx.and(opens, moved_up::<WIDE>(avx, is_padding, ones));
                    let rests = avx.or(avx.or(is_digit, opens), avx.and(avx.equal_8(bytes, mark), marks));
                    let rests = avx.not_and(avx.greater_8(step, all(width + 1)), rests);
                    weighed[cell] =
                        [avx.saturating_sub_8(bytes, all(b'0')), avx.sum_distances_8(rests, ones)];
                }
            }
        },
    );
}

/// The 16 digits of each half of two vectors as an integer, the first halves first, and their shapes.
#[inline(always)]
fn join_two<const WIDE: bool>(avx: Avx2, first: &[__m256i; 2], second: &[__m256i; 2]) -> (__m256i, __m256i) {
    let mut both = [*first, *second];
    for [digits, shapes] in &mut both {
        *shapes = avx.add_64(*shapes, avx.swap_64(*shapes));
        if WIDE {
            *shapes = avx.add_64(*shapes, avx.swap_128(*shapes));
        }
        let mark_weight = avx.and(avx.shuffle_8(*shapes, all(0)), all(!MINUS));
        let moves = avx.greater_8(mark_weight, by_place!(|place| MARK - 1 + place));
        let closed = avx.blend_8(*digits, moved_up::<WIDE>(avx, *digits, all(0)), moves);
        *digits = avx.dot_16(avx.dot_8(closed, cast([[10_u8, 1]; 16])), cast([[100_i16, 1]; 8]));
    }
    let eights = avx.dot_16(avx.pack_32(both[0][0], both[1][0]), cast([[10_000_i16, 1]; 8]));
    let integers = avx.add_64(avx.mul_low_32(eights, cast([100_000_000_u64; 4])), avx.high_32(eights));
    (integers, avx.first_64(both[0][1], both[1][1]))
}

/// Each cell's bytes one place later, after a byte of `fill`.
#[inline(always)]
fn moved_up<const WIDE: bool>(avx: Avx2, bytes: __m256i, fill: __m256i) -> __m256i {
    avx.shift_in_8(bytes, if WIDE { avx.first_128(fill, bytes) } else { fill })
}

#[inline(always)]
fn all(byte: u8) -> __m256i {
    cast([byte; 32])
}

/// The bytes before `end`, or no number if there are too few.
#[inline(always)]
fn last_bytes<Vector: Pod>(text: &[u8], end: u32) -> Vector {
    let start = end.wrapping_sub(size_of::<Vector>() as u32) as usize;
    let Some(bytes) = text.get(start..start + size_of::<Vector>()) else {
        cold_path();
        return Vector::zeroed();
    };
    pod_read_unaligned(bytes)
}
