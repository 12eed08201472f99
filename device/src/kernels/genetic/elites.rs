//! Elitism for a small population, in one launch.
//!
//! Top-k and a copy take several launches, and in a small generation each costs more than its work. Here a warp takes a
//! chromosome and counts those that are fitter. It stops once there are k, which for most is after the first round.
//! If there are fewer, their number is its chromosome's place among the elites, and it copies the chromosome there.

use bytemuck::{Pod, Zeroable};

use super::PTX;
use super::tuning::RIVALS;
use crate::{MatrixMut, MatrixRef, Slice, copy, thread, warp};

/// How the bits of a fitness become a key, which is less for a fitter chromosome.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ranking {
    /// The sign bit, or 0 for an unsigned integer.
    sign: u64,
    /// The bits of infinity, or 0 for an integer.
    infinity: u64,
    /// All ones if the highest fitness is the fittest, and else 0.
    reversal: u64,
}

impl Ranking {
    /// For a type with this sign bit and these bits of infinity, each 0 if it has none.
    #[inline]
    pub fn new(sign: u64, infinity: u64, highest: bool) -> Self {
        Self { sign, infinity, reversal: if highest { u64::MAX } else { 0 } }
    }

    /// NaN comes last in both directions, and -0.0 equals 0.0.
    #[inline(always)]
    fn key(self, bits: u64) -> u64 {
        let size = bits & !self.sign;
        if self.infinity == 0 {
            bits ^ self.sign ^ self.reversal
        } else if size > self.infinity {
            u64::MAX
        } else {
            (if size == bits { self.sign + size } else { self.sign - size }) ^ self.reversal
        }
    }

    /// The number of chromosomes that come before `row`, if it is less than `k`. The whole warp calls this.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn place<T: Pod + Into<u64>>(self, fitness: Slice<T>, row: usize, k: usize) -> Option<usize> {
        let (own, mut place, mut start) = (self.key(fitness.read(row).into()), 0, 0);
        while start < fitness.len() && place < k {
            let rival = |round: usize| start + 32 * round + warp::lane_id() as usize;
            let values: [T; RIVALS] =
                core::array::from_fn(|round| fitness.read(rival(round).min(fitness.len() - 1)));
            let mut fitter = 0;
            for (round, &value) in values.iter().enumerate() {
                let key = self.key(value.into());
                fitter += u32::from(
                    (rival(round) < fitness.len()) & ((key < own) | (key == own) & (rival(round) < row)),
                );
            }
            place += warp::reduce(fitter, |a, b| a + b) as usize;
            start += 32 * RIVALS;
        }
        (place < k).then_some(place)
    }
}

macro_rules! kernels {
    ($($name:ident: $bits:ty),*) => {$(
        family_kernel! {
            /// Fills `elites` with the fittest rows of `population`. A warp takes a row.
            pub fn $name(ranking: Ranking, fitness: Slice<$bits>, population: MatrixRef<u8>, elites: MatrixMut<u8>) {
                let row = thread::index_1d() / 32;
                if row < fitness.len() && let Some(place) = ranking.place(fitness, row, elites.rows()) {
                    copy::warp(population.row(row), elites.row(place));
                }
            }
        }
    )*};
}

kernels!(elites_32: u32, elites_64: u64);
