//! Tournament selection.

use bytemuck::{Pod, Zeroable};

use super::PTX;
use crate::genetic::{Purpose, Random, Seed};
use crate::{Slice, SliceMut, thread};

/// How tournaments are held.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Rules {
    /// What the draws follow from.
    pub seed: Seed,
    /// The entrants in each, at least 1.
    pub size: u32,
    /// 1 if the lowest fitness wins, 0 if the highest does.
    pub lowest: u32,
}

impl Rules {
    /// The winner of one tournament among `rows` rows. NaN loses, and a tie goes to the earlier draw.
    #[inline(always)]
    pub fn winner<T: PartialOrd>(self, tournament: usize, rows: usize, fitness: impl Fn(usize) -> T) -> u64 {
        let mut random = Random::for_purpose(Purpose::Selection, self.seed, tournament);
        let is_nan = |value: &T| value.partial_cmp(value).is_none();
        let mut winner = random.below(rows);
        let mut best = fitness(winner);
        for _ in 1..self.size {
            let entrant = random.below(rows);
            let value = fitness(entrant);
            let better = if self.lowest == 0 { value > best } else { value < best };
            if better || (is_nan(&best) && !is_nan(&value)) {
                (winner, best) = (entrant, value);
            }
        }
        winner as u64
    }
}

/// A type of fitness that has a kernel.
#[cfg(not(target_os = "cuda"))]
pub trait Select: Sized {
    /// The kernel that holds tournaments by this type of fitness.
    fn kernel() -> crate::Kernel<(Slice<Self>, Rules, SliceMut<u64>)>;
}

macro_rules! kernels {
    ($($name:ident: $fitness:ty),*) => {$(
        family_kernel! {
            /// Holds a tournament for each of `winners`. `fitness` is not empty.
            pub fn $name(fitness: Slice<$fitness>, rules: Rules, winners: SliceMut<u64>) {
                let index = thread::index_1d();
                if index < winners.len() {
                    winners.write(index, rules.winner(index, fitness.len(), |row| fitness.read(row)));
                }
            }
        }

        #[cfg(not(target_os = "cuda"))]
        impl Select for $fitness {
            fn kernel() -> crate::Kernel<(Slice<Self>, Rules, SliceMut<u64>)> {
                $name()
            }
        }
    )*};
}

kernels!(select_u32: u32, select_i32: i32, select_f32: f32, select_u64: u64, select_i64: i64, select_f64: f64);
