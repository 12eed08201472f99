//! Mutation, in time that follows the number of mutations and not that of genes.
//!
//! The genes, counted row by row, are split into segments that expect a few mutations each. A thread
//! walks one segment, drawing the geometric gap to the next site that mutates. Gaps come from
//! integer arithmetic alone, so every device finds the same ones.
//!
//! With few segments the GPU would idle while each thread takes its steps one by one. Then a warp walks a segment: each
//! lane draws one of the next 32 gaps, and a scan turns those into sites.

use bytemuck::{Pod, Zeroable};

use super::Divisor;
use super::PTX;
use crate::genetic::{Purpose, Random, Seed, scale};
use crate::{MatrixMut, thread, warp};

/// The bits in a gap, which may be as long as a segment.
const GAP_BITS: usize = 16;
/// The mutations that a segment expects. It decides which draws fall where, so it is no tuning constant.
const MUTATIONS_PER_SEGMENT: f64 = 4.0;

/// What a mutation does.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// Flips one bit. Each of this many low bits of a gene is a site.
    Flip(u32),
    /// Draws an integer between two, both included and extended to 64 bits.
    Integer(u64, u64),
    /// Draws a float of the gene's size between two finite ones.
    Float(f64, f64),
}

const FLIP: u32 = 0;
const INTEGER: u32 = 1;
const FLOAT: u32 = 2;

/// One call's mutations.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mutator {
    /// The chance, out of 2⁶⁴, that 1, 2, 4, 8, ... sites in a row are all spared.
    spared: [u64; GAP_BITS],
    bounds: [u64; 2],
    columns: Divisor,
    genes: usize,
    /// The threads that walk a segment together: 1 or 32.
    team: usize,
    seed: Seed,
    kind: u32,
    sites_per_gene: u32,
    genes_per_segment: u32,
}

impl Mutator {
    /// Prepares to mutate `rows` rows of `columns` genes, unless nothing can change. `rate` is 0 to 1.
    #[inline]
    pub fn new(change: Change, rate: f32, seed: Seed, rows: usize, columns: usize) -> Option<Self> {
        let (kind, sites_per_gene, bounds) = match change {
            Change::Flip(bits) => (FLIP, bits, [0; 2]),
            Change::Integer(low, high) => (INTEGER, 1, [low, high]),
            Change::Float(low, high) => (FLOAT, 1, [low.to_bits(), high.to_bits()]),
        };
        let (rate, genes) = (f64::from(rate), rows * columns);
        let chance = (rate * (1u128 << 64) as f64) as u128;
        if chance == 0 || genes == 0 {
            return None;
        }
        let mut spared = [((1 << 64) - chance) as u64; GAP_BITS];
        for bit in 1..GAP_BITS {
            spared[bit] = scale(spared[bit - 1], spared[bit - 1]);
        }
        let sites = ((MUTATIONS_PER_SEGMENT / rate) as u32).min((1 << GAP_BITS) - 1);
        let (columns, genes_per_segment) = (Divisor::new(columns), (sites / sites_per_gene).max(1));
        Some(Self { spared, bounds, columns, genes, team: 1, seed, kind, sites_per_gene, genes_per_segment })
    }

    /// The number of segments.
    #[inline]
    pub fn segments(&self) -> usize {
        self.genes.div_ceil(self.genes_per_segment as usize)
    }

    /// Gives each segment a warp if there are at most `warps`, and returns the threads to launch.
    #[inline]
    pub fn spread(&mut self, warps: usize) -> usize {
        // Two lanes must not flip bits of one gene at once.
        if self.segments() <= warps && self.sites_per_gene == 1 {
            self.team = 32;
        }
        self.segments() * self.team
    }

    /// Where a segment starts among the cells of a matrix with this pitch.
    #[inline(always)]
    pub fn start(&self, segment: usize, pitch: usize) -> usize {
        self.cell(segment * self.genes_per_segment as usize, pitch)
    }

    /// Calls `apply(cell, flip, bits)` for each of a thread's mutations, in genes of `BYTES` bytes.
    /// If `flip` is set, those bits of the gene flip. Otherwise they replace it.
    #[inline(always)]
    pub fn walk<const BYTES: usize>(
        &self,
        thread: usize,
        pitch: usize,
        mut apply: impl FnMut(usize, bool, u64),
    ) {
        self.for_sites(thread, |first, site, draw| {
            let (gene, bits) = match self.kind {
                FLIP => (site / self.sites_per_gene, 1 << (site % self.sites_per_gene)),
                INTEGER => (site, self.integer(draw)),
                _ if BYTES == 4 => (site, (self.float(draw) as f32).to_bits().into()),
                _ => (site, self.float(draw).to_bits()),
            };
            apply(self.cell(first + gene as usize, pitch), self.kind == FLIP, bits);
        });
    }

    /// Calls `apply(cell, draw)` for each gene that a thread mutates. The change is no flip.
    #[inline(always)]
    pub fn for_genes(&self, thread: usize, pitch: usize, mut apply: impl FnMut(usize, u64)) {
        self.for_sites(thread, |first, gene, draw| apply(self.cell(first + gene as usize, pitch), draw));
    }

    /// Calls `apply` with the segment's first gene, and each site that mutates with the draw for its value.
    #[inline(always)]
    fn for_sites(&self, thread: usize, mut apply: impl FnMut(usize, u32, u64)) {
        let is_alone = self.team == 1;
        let (segment, mut number) = if is_alone { (thread, 0) } else { (thread / 32, thread as u32 % 32) };
        let first = segment * self.genes_per_segment as usize;
        let genes = self.genes.saturating_sub(first).min(self.genes_per_segment as usize) as u32;
        let sites = genes * self.sites_per_gene;
        let random = Random::for_purpose(Purpose::Mutation, self.seed, segment);
        let mut passed = 0;
        while passed < sites {
            let [a, b, c, d] = random.block(number).map(u64::from);
            let mut ends = [self.gap(b << 32 | a, sites) + 1; 2];
            if !is_alone {
                ends = join_steps(ends[0]);
            }
            if passed + ends[0] <= sites {
                apply(first, passed + ends[0] - 1, d << 32 | c);
            }
            (passed, number) = (passed + ends[1], number + self.team as u32);
        }
    }

    #[inline(always)]
    fn cell(&self, gene: usize, pitch: usize) -> usize {
        let (row, column) = self.columns.divide(gene);
        row * pitch + column
    }

    /// The most sites in a row whose chance of being spared exceeds `draw`. Exact up to `limit`.
    #[inline(always)]
    fn gap(&self, draw: u64, limit: u32) -> u32 {
        let (mut gap, mut chance) = (0, u64::MAX);
        for bit in (0..GAP_BITS).rev() {
            if 1 << bit <= limit {
                let longer = scale(chance, self.spared[bit]);
                (gap, chance) =
                    core::hint::select_unpredictable(longer > draw, (gap | 1 << bit, longer), (gap, chance));
            }
        }
        gap
    }

    #[inline(always)]
    fn integer(&self, draw: u64) -> u64 {
        let [low, high] = self.bounds;
        high.wrapping_sub(low).checked_add(1).map_or(draw, |count| low.wrapping_add(scale(count, draw)))
    }

    #[inline(always)]
    fn float(&self, draw: u64) -> f64 {
        let (low, high) = (f64::from_bits(self.bounds[0]), f64::from_bits(self.bounds[1]));
        let share = (draw >> 11) as f64 / (1u64 << 53) as f64;
        let value = low * (1.0 - share) + high * share;
        // Comparisons, because `min` and `max` may give either zero.
        if value < low {
            low
        } else if value > high {
            high
        } else {
            value
        }
    }
}

/// The steps of the lanes up to this one together, and those of the whole warp.
#[cfg_attr(target_os = "cuda", inline(always))]
#[cfg_attr(not(target_os = "cuda"), inline(never))]
fn join_steps(step: u32) -> [u32; 2] {
    let own = warp::inclusive_scan(step, |a, b| a + b);
    [own, warp::shuffle(own, 31)]
}

macro_rules! kernels {
    ($($name:ident: $gene:ty),*) => {$(
        family_kernel! {
            /// Mutates a segment in each thread or warp.
            pub fn $name(mutator: Mutator, population: MatrixMut<$gene>) {
                let cells = population.cells();
                let (thread, pitch) = (thread::index_1d(), population.pitch());
                mutator.walk::<{ size_of::<$gene>() }>(thread, pitch, |cell, flip, bits| {
                    cells.write(cell, if flip { cells.read(cell) ^ bits as $gene } else { bits as $gene });
                });
            }
        }
    )*};
}

kernels!(mutate_u8: u8, mutate_u16: u16, mutate_u32: u32, mutate_u64: u64);
