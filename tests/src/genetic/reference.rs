//! Philox, and the draws that the documentation promises.

use warpline::Seed;
use warpline_device::genetic::{Random, philox};

use super::distribution;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: philox_gives_the_published_vectors, draws_follow_the_documented_counters, normal_draws_are_normal]
}

/// Counter, key and result: the known answers that Random123 publishes for Philox4x32-10.
pub const VECTORS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627_E8D5, 0xE169_C58D, 0xBC57_AC4C, 0x9B00_DBD8]),
    ([!0; 4], [!0; 2], [0x408F_276D, 0x41C8_3B0E, 0xA20B_C7C6, 0x6D54_51FD]),
    (
        [0x243F_6A88, 0x85A3_08D3, 0x1319_8A2E, 0x0370_7344],
        [0xA409_3822, 0x299F_31D0],
        [0xD16C_FE09, 0x94FD_CCEB, 0x5001_E420, 0x2412_6EA1],
    ),
];

pub const SELECTION: usize = 1 << 62;
pub const CROSSOVER: usize = 2 << 62;
pub const MUTATION: usize = 3 << 62;

const RUN: u64 = 0x0123_4567_89AB_CDEF;
const GENERATION: u32 = 7;
pub const SEED: Seed = Seed::new(RUN).with_generation(GENERATION);

/// Draw `n` of `item` under [`SEED`].
pub fn draw(item: usize, n: usize) -> u64 {
    let counter = [item as u32, (item >> 32) as u32, GENERATION, n as u32 / 2];
    let words = philox(counter, [RUN as u32, (RUN >> 32) as u32]);
    u64::from(words[n % 2 * 2]) + (u64::from(words[n % 2 * 2 + 1]) << 32)
}

/// That draw as a fraction of `limit`.
pub fn below(item: usize, n: usize, limit: usize) -> usize {
    (u128::from(draw(item, n)) * limit as u128 / (1 << 64)) as usize
}

/// The documented fraction of 32 bits, which is never 0 or 1.
pub fn fraction(bits: u32) -> f64 {
    (f64::from(bits >> 9) + 0.5) / 8_388_608.0
}

/// The Box-Muller transform of a draw.
pub fn normal(draw: u64) -> f64 {
    let chance = ((draw >> 24) as f64 + 0.5) / 2f64.powi(40);
    (-2.0 * chance.ln()).sqrt() * ((draw % (1 << 24)) as f64 / 2f64.powi(24) * std::f64::consts::TAU).cos()
}

fn normal_draws_are_normal() -> Outcome {
    let mut random = Random::new(SEED, 5);
    let sample: Vec<f64> = (0..30_000).map(|_| random.next_normal().into()).collect();
    for (n, found) in sample.iter().enumerate().take(1000) {
        assert!((found - normal(draw(5, n))).abs() < 1e-5, "draw {n} is {found}");
    }
    let far = sample.iter().filter(|value| value.abs() > 3.0).count();
    distribution::assert_count(far, sample.len(), 2.0 * distribution::normal(-3.0), "the tails");
    distribution::assert_follows(sample, &distribution::normal, "normal draws");
    Ok(())
}

fn philox_gives_the_published_vectors() -> Outcome {
    for (counter, key, expected) in VECTORS {
        assert_eq!(philox(counter, key), expected);
    }
    Ok(())
}

fn draws_follow_the_documented_counters() -> Outcome {
    for item in [0, 1, (1 << 40) + 5] {
        let mut random = Random::new(SEED, item);
        for n in [0, 3, 6] {
            assert_eq!(random.next_u64(), draw(item, n));
            assert_eq!(random.below(1000), below(item, n + 1, 1000));
            assert_eq!(random.next_f32() * 16_777_216.0, below(item, n + 2, 1 << 24) as f32);
        }
    }
    Ok(())
}
