//! The XOR/sum tree on the CPU.

use rayon::prelude::*;
use warpline_device::kernels::xor_sum::LevelSpan;

use crate::sys::{GRAIN, with_simd};

pub fn root(input: &[u8]) -> u8 {
    if input.len() <= GRAIN {
        return chunk_root(input);
    }
    input.par_chunks(GRAIN).map(chunk_root).reduce(|| 0, u8::wrapping_add)
}

fn chunk_root(chunk: &[u8]) -> u8 {
    with_simd(
        #[inline(always)]
        || {
            // The low byte of each 16-bit lane is the pair's XOR. What the high byte holds never carries down.
            let add = |sum: u16, pair: [u8; 2]| {
                let pair = u16::from_le_bytes(pair);
                sum.wrapping_add(pair ^ pair >> 8)
            };
            // Reading four places at once keeps more of the processor's prefetchers busy.
            let (lines, mut sums) = (chunk.as_chunks::<64>().0, [0; 32]);
            let quarter = lines.len() / 4;
            for at in 0..quarter {
                for part in 0..4 {
                    for (sum, &pair) in sums.iter_mut().zip(lines[part * quarter + at].as_chunks().0) {
                        *sum = add(*sum, pair);
                    }
                }
            }
            let rest = &chunk[4 * quarter * 64..];
            let (pairs, odd) = rest.as_chunks();
            let sum = pairs.iter().copied().fold(sums.into_iter().fold(0, u16::wrapping_add), add);
            (sum as u8).wrapping_add(odd.first().copied().unwrap_or(0))
        },
    )
}

/// Writes all `levels` of a non-empty input into `tree`.
pub fn levels(input: &[u8], tree: &mut [u8], levels: &[LevelSpan]) {
    halve(input, &mut tree[..levels[0].len], |a, b| a ^ b);
    for [below, level] in levels.array_windows() {
        let (done, rest) = tree.split_at_mut(level.start);
        halve(&done[below.start..][..below.len], &mut rest[..level.len], u8::wrapping_add);
    }
}

fn halve(from: &[u8], to: &mut [u8], join: impl Fn(u8, u8) -> u8 + Sync) {
    to.par_chunks_mut(GRAIN).zip(from.par_chunks(2 * GRAIN)).for_each(|(to, from)| {
        with_simd(
            #[inline(always)]
            || {
                let (pairs, odd) = from.as_chunks::<2>();
                for (out, &[a, b]) in to.iter_mut().zip(pairs) {
                    *out = join(a, b);
                }
                to[pairs.len()..].copy_from_slice(odd);
            },
        );
    });
}
