//! Which rows a pair's parents are, and where they are cut.

use crate::Slice;
use crate::genetic::{self, Purpose, Random, Seed};
use crate::kernel::{Param, Region};
use crate::mailbox::Faults;
use crate::signature::Footprint;

/// What a pair is given.
pub type PairInput = [u32; 2];

/// Where cuts come from.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Source {
    /// Each entry is a `u64`.
    Cuts,
    /// Each entry is two `f32` draws, for the rate.
    Draws,
    /// The seed and the rate.
    Seed,
}

/// All that decides a crossover, apart from the genes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Pairing {
    /// Each child's own parent, or nothing if that is the row with the child's index.
    pub picks: Slice<u64>,
    /// Each pair's cut or draws, or nothing if they come from the seed.
    pub entries: Slice<PairInput>,
    /// Takes the position of a pick outside the population.
    pub bad_pick: Faults,
    /// Takes the pair of a cut or draw that is out of range.
    pub bad_cut: Faults,
    /// The number of children.
    pub children: usize,
    /// The genes in a chromosome.
    pub genes: usize,
    /// The bytes in a gene.
    pub gene_bytes: usize,
    /// Where cuts come from.
    pub source: Source,
    /// The chance that a pair is crossed.
    pub rate: f32,
    /// What the draws follow from.
    pub seed: Seed,
}

// SAFETY: the layout is C's, and every field that holds memory is visited.
unsafe impl Param for Pairing {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("pairing");

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.picks.regions(visit);
        self.entries.regions(visit);
        self.bad_pick.regions(visit);
        self.bad_cut.regions(visit);
    }
}

impl Pairing {
    /// The row of a child's own parent among `rows`. A bad pick is reported, and gives row 0.
    #[inline(always)]
    pub fn parent(&self, child: usize, rows: usize) -> usize {
        let row = self.picks.get(child).map_or(child, |pick| pick as usize);
        if row < rows {
            return row;
        }
        self.bad_pick.report(child);
        0
    }

    /// Loads a pair's entry. It is apart from [`cut`](Self::cut), so that the load can start early.
    #[inline(always)]
    pub fn entry(&self, pair: usize) -> PairInput {
        self.entries.get(pair).unwrap_or_default()
    }

    /// A pair's cut in bytes. A bad one is reported. It, and an odd last row, get the whole length.
    #[inline(always)]
    pub fn cut(&self, pair: usize, [low, high]: PairInput) -> usize {
        let cut = match self.source {
            _ if pair >= self.children / 2 => Some(self.genes),
            Source::Cuts => given_cut(u64::from(high) << 32 | u64::from(low), self.genes),
            Source::Draws => drawn_cut([f32::from_bits(low), f32::from_bits(high)], self.rate, self.genes),
            Source::Seed => Some(seeded_cut(self.seed, pair, self.rate, self.genes)),
        };
        if cut.is_none() {
            self.bad_cut.report(pair);
        }
        cut.unwrap_or(self.genes) * self.gene_bytes
    }
}

/// `cut`, unless it is past the end.
#[inline(always)]
pub fn given_cut(cut: u64, genes: usize) -> Option<usize> {
    (cut as usize <= genes).then_some(cut as usize)
}

/// The cut that two draws make, unless one is outside 0 to 1.
#[inline(always)]
pub fn drawn_cut(draws: [f32; 2], rate: f32, genes: usize) -> Option<usize> {
    let valid = |draw| (0.0..=1.0).contains(draw);
    (valid(&draws[0]) && valid(&draws[1])).then(|| genetic::cut(draws, rate, genes))
}

/// The cut that a seed makes. The second draw has 64 bits, so that it reaches every gene.
#[inline(always)]
pub fn seeded_cut(seed: Seed, pair: usize, rate: f32, genes: usize) -> usize {
    let mut random = Random::for_purpose(Purpose::Crossover, seed, pair);
    if random.next_f32() < rate { random.below(genes) } else { genes }
}
