//! Uniform, two-point, blend and simulated binary crossover, of 16 bytes of a pair at a time.
//!
//! A pair's random bits come in numbered blocks of 128. Block 0 decides whether the pair is crossed. The genes of a
//! vector need only one further block, whose number follows from their place. So vectors can be mixed in any order.
//!
//! Uniform and two-point crossover make a mask of the genes that change sides. The other two put a gene's children on
//! both sides of its parents' mean, at a random multiple of the parents' distance from it: the spread.

use core::hint::{assert_unchecked, select_unpredictable};

use bytemuck::{Pod, Zeroable, cast};

use super::real::{clamp, fold, fraction, power};
use crate::Float;
use crate::bytes::Vector;
use crate::genetic::{Purpose, Random, Seed, scale};

/// How the genes of two parents are mixed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Each gene changes sides with a chance of a half.
    Uniform,
    /// The genes between two cuts change sides.
    TwoPoint,
    /// A uniform spread, with alpha and the bounds.
    Blend(f32, [f64; 2]),
    /// A spread near 1, with the distribution index and the bounds.
    SimulatedBinary(f32, [f64; 2]),
}

const UNIFORM: u32 = 0;
const TWO_POINT: u32 = 1;
const BLEND: u32 = 2;
const SIMULATED_BINARY: u32 = 3;

/// The random bits of one pair.
pub struct PairDraws(Random);

impl PairDraws {
    /// The bits of `pair`, if it is crossed. That is decided as for one-point crossover.
    #[inline(always)]
    pub fn if_crossed(seed: Seed, pair: usize, rate: f32) -> Option<Self> {
        let mut random = Random::for_purpose(Purpose::Crossover, seed, pair);
        (random.next_f32() < rate).then_some(Self(random))
    }

    /// One block of them.
    #[inline(always)]
    pub fn block(&self, number: u32) -> [u32; 4] {
        self.0.block(number)
    }
}

/// A method, prepared for chromosomes of one length and type.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mixer {
    bounds: [f64; 2],
    narrow_bounds: [f32; 2],
    genes: usize,
    kind: u32,
    /// The logarithm of the bytes in a gene.
    gene_shift: u32,
    /// The logarithm of the genes that share a block of bits.
    block_shift: u32,
    /// The greatest spread of a blend, or the exponent of a simulated binary spread.
    shape: f32,
}

impl Mixer {
    /// Genes have 1, 2, 4 or 8 bytes, and are floats if the method has bounds.
    #[inline]
    pub fn new(method: Method, genes: usize, gene_bytes: usize) -> Self {
        let (kind, block_shift, shape, bounds) = match method {
            Method::Uniform => (UNIFORM, 7, 0.0, [0.0; 2]),
            Method::TwoPoint => (TWO_POINT, usize::BITS - 1, 0.0, [0.0; 2]),
            Method::Blend(alpha, bounds) => (BLEND, 2, (1.0 + 2.0 * alpha).min(f32::MAX), bounds),
            Method::SimulatedBinary(eta, bounds) => (SIMULATED_BINARY, 2, 1.0 / (eta + 1.0), bounds),
        };
        let (narrow_bounds, gene_shift) = (bounds.map(|bound| bound as f32), gene_bytes.ilog2());
        Self { bounds, narrow_bounds, genes, kind, gene_shift, block_shift, shape }
    }

    /// The block of bits for the vector that starts at the byte `column` of a row.
    #[inline(always)]
    pub fn block_number(&self, column: usize) -> u32 {
        ((column >> self.gene_shift >> self.block_shift) as u32).wrapping_add(1)
    }

    /// The children's vectors at `column`, from the parents' and that block of bits.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub fn mix(&self, column: usize, [a, b, c, d]: [u32; 4], parents: [Vector; 2]) -> [Vector; 2] {
        let gene = column >> self.gene_shift;
        if self.kind == UNIFORM {
            let [low, high] = select_unpredictable(gene & 64 == 0, [a, b], [c, d]);
            return self.exchange(select_unpredictable(gene & 32 == 0, low, high) >> (gene % 32), parents);
        }
        if self.kind == TWO_POINT {
            let before_cut = |low: u32, high: u32| {
                let cut = scale(self.genes as u64 + 1, u64::from(high) << 32 | u64::from(low)) as usize;
                (1 << cut.saturating_sub(gene).min(16)) - 1
            };
            return self.exchange(before_cut(a, b) ^ before_cut(c, d), parents);
        }
        if self.gene_shift == 3 {
            let bits = select_unpredictable(gene & 2 == 0, [a, b], [c, d]);
            cast(spread_out(cast(parents), self.spreads(bits), self.bounds))
        } else {
            cast(spread_out(cast(parents), self.spreads([a, b, c, d]), self.narrow_bounds))
        }
    }

    /// Exchanges the genes whose bits are set.
    #[inline(always)]
    fn exchange(&self, genes: u32, [mut first, mut second]: [Vector; 2]) -> [Vector; 2] {
        for lane in 0..4 {
            let bits = genes >> ((4 * lane) >> self.gene_shift);
            // The first product moves each bit to the start of its gene, and the second fills the gene.
            let mask = match self.gene_shift {
                0 => (((bits & 15) * 0x20_4081) & 0x101_0101) * 0xFF,
                1 => (((bits & 3) * 0x8001) & 0x1_0001) * 0xFFFF,
                _ => (bits & 1) * u32::MAX,
            };
            let change = (first[lane] ^ second[lane]) & mask;
            (first[lane], second[lane]) = (first[lane] ^ change, second[lane] ^ change);
        }
        [first, second]
    }

    #[inline(always)]
    fn spreads<const N: usize>(&self, bits: [u32; N]) -> [f32; N] {
        let mut spreads = [0.0; N];
        if self.kind == BLEND {
            for gene in 0..N {
                spreads[gene] = (2.0 * fraction(bits[gene]) - 1.0) * self.shape;
            }
        } else {
            for gene in 0..N {
                let (contracts, chance) = fold(fraction(bits[gene]));
                // SAFETY: the chance is from 2⁻²³ to 1. Knowing that, the logarithm needs no special cases.
                unsafe {
                    assert_unchecked(chance >= f32::MIN_POSITIVE);
                    assert_unchecked(chance < f32::INFINITY);
                }
                spreads[gene] = power(chance, if contracts { self.shape } else { -self.shape });
            }
        }
        spreads
    }
}

/// The children of `N` real-valued genes. Halving first keeps the sum and the difference finite.
#[inline(always)]
fn spread_out<T: Float, const N: usize>(
    [mut first, mut second]: [[T; N]; 2],
    spreads: [f32; N],
    bounds: [T; 2],
) -> [[T; N]; 2] {
    for gene in 0..N {
        let (a, b) = (first[gene] * T::from(0.5), second[gene] * T::from(0.5));
        let (mean, offset) = (a + b, (a - b) * T::from(spreads[gene]));
        (first[gene], second[gene]) = (clamp(mean + offset, bounds), clamp(mean - offset, bounds));
    }
    [first, second]
}
