//! Gaussian and polynomial mutation, which move a real-valued gene by a random step and keep it within bounds.
//!
//! A [`Mutator`] finds the genes that mutate, and has a draw for each. The draw becomes an `f32` factor, and the step
//! is taken in `f64` for either type of gene.

use bytemuck::{Pod, Zeroable};

use super::PTX;
use super::mutation::Mutator;
use super::real::{clamp, fold, fraction, power};
use crate::genetic::normal;
use crate::{MatrixMut, thread};

/// How a gene moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    bounds: [f64; 2],
    /// The standard deviation, or for a polynomial step half the distance between the bounds, which cannot overflow.
    scale: f64,
    inverse_scale: f64,
    /// The distribution index plus 1, or 0 for a Gaussian step.
    exponent: f32,
    inverse_exponent: f32,
}

impl Step {
    /// A normal step with the standard deviation `sigma`.
    #[inline]
    pub fn gaussian(sigma: f64, bounds: [f64; 2]) -> Self {
        Self { bounds, scale: sigma, ..Self::zeroed() }
    }

    /// Deb's bounded polynomial step, with the distribution index `eta`.
    #[inline]
    pub fn polynomial(eta: f32, bounds: [f64; 2]) -> Self {
        let (scale, exponent) = (0.5 * bounds[1] - 0.5 * bounds[0], eta + 1.0);
        Self { bounds, scale, inverse_scale: 1.0 / scale, exponent, inverse_exponent: 1.0 / exponent }
    }

    /// Where `draw` moves `gene`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    pub fn take(&self, gene: f64, draw: u64) -> f64 {
        if self.exponent == 0.0 {
            return clamp(gene + self.scale * f64::from(normal(draw)), self.bounds);
        }
        let (downwards, chance) = fold(fraction((draw >> 32) as u32));
        let (gene, [low, high]) = (clamp(gene, self.bounds), self.bounds);
        // The share of the range that lies behind the gene shortens the step, so that it ends within the bounds.
        let behind = if downwards { 0.5 * high - 0.5 * gene } else { 0.5 * gene - 0.5 * low };
        let behind = clamp((behind * self.inverse_scale) as f32, [0.0, 1.0]);
        let base = chance + (1.0 - chance) * power(behind, self.exponent);
        let share = 1.0 - power(base, self.inverse_exponent);
        let half = self.scale * f64::from(if downwards { -share } else { share });
        clamp(gene + half + half, self.bounds)
    }
}

macro_rules! kernels {
    ($($name:ident: $gene:ty),*) => {$(
        family_kernel! {
            /// Moves the mutating genes of a segment in each thread or warp.
            pub fn $name(mutator: Mutator, step: Step, population: MatrixMut<$gene>) {
                let cells = population.cells();
                mutator.for_genes(thread::index_1d(), population.pitch(), |cell, draw| {
                    cells.write(cell, step.take(cells.read(cell).into(), draw) as $gene);
                });
            }
        }
    )*};
}

kernels!(perturb_f32: f32, perturb_f64: f64);
