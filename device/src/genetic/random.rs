//! Counter-based random numbers, which depend on neither the device nor the order of its threads.

use bytemuck::{Pod, Zeroable};

use crate::Float;

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each counter and key.
///
/// ```
/// let bits = warpline_device::genetic::philox([0; 4], [0; 2]);
/// assert_eq!(bits, [0x6627_E8D5, 0xE169_C58D, 0xBC57_AC4C, 0x9B00_DBD8]);
/// ```
#[inline(always)]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let ([mut a, mut b, mut c, mut d], [mut key_a, mut key_c]) = (counter, key);
    for _ in 0..10 {
        let (from_a, from_c) = (u64::from(a) * 0xD251_1F53, u64::from(c) * 0xCD9E_8D57);
        (a, b) = ((from_c >> 32) as u32 ^ b ^ key_a, from_c as u32);
        (c, d) = ((from_a >> 32) as u32 ^ d ^ key_c, from_a as u32);
        (key_a, key_c) = (key_a.wrapping_add(0x9E37_79B9), key_c.wrapping_add(0xBB67_AE85));
    }
    [a, b, c, d]
}

/// What fixes the random draws of one generation of one run. A `u64` converts to its generation 0.
///
/// Selection, crossover, mutation and [`Random`] draw independently from the same seed, so one
/// serves a whole generation. A kernel can take it as a parameter. Its size and layout may change in
/// any release.
///
/// ```
/// use warpline_device::genetic::Seed;
///
/// let run = Seed::new(42);
/// assert_ne!(run.with_generation(1), run.with_generation(2));
/// assert_eq!(run.with_generation(0), 42.into());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Seed {
    key: [u32; 2],
    generation: u32,
}

impl Seed {
    /// Generation 0 of the run with this number.
    #[inline(always)]
    pub const fn new(run: u64) -> Self {
        Self { key: [run as u32, (run >> 32) as u32], generation: 0 }
    }

    /// The given generation of the same run.
    #[inline(always)]
    #[must_use]
    pub const fn with_generation(self, generation: u32) -> Self {
        Self { generation, ..self }
    }
}

impl From<u64> for Seed {
    #[inline(always)]
    fn from(run: u64) -> Self {
        Self::new(run)
    }
}

/// Which of warpline's operations draws: the top two bits of an item. Users' kernels have 0.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Selection = 1,
    Crossover = 2,
    Mutation = 3,
}

/// The random numbers of one item, such as a thread or a chromosome. It lives in registers.
///
/// Its draws are the halves of [`philox`] at the counters `[item's low word, item's high word,
/// generation, n]` for n = 0, 1, 2 and so on, so they repeat after 2³³ draws.
///
/// ```
/// use warpline_device::genetic::{Random, Seed};
/// use warpline_device::{SliceMut, kernel, thread};
///
/// kernel! {
///     /// Throws a die for each element.
///     pub fn dice(seed: Seed, throws: SliceMut<u8>) {
///         let i = thread::index_1d();
///         if i < throws.len() {
///             throws.write(i, 1 + Random::new(seed, i).below(6) as u8);
///         }
///     }
/// }
///
/// // The host draws the same numbers.
/// assert_eq!(Random::new(Seed::new(0), 0).next_u64(), 0xE169_C58D_6627_E8D5);
/// ```
#[derive(Clone, Debug)]
pub struct Random {
    counter: [u32; 4],
    key: [u32; 2],
    spare: Option<u64>,
}

impl Random {
    /// The draws of `item`. Items from 2⁶² on are those of warpline's own operations.
    #[inline(always)]
    pub fn new(seed: Seed, item: usize) -> Self {
        Self { counter: [item as u32, (item >> 32) as u32, seed.generation, 0], key: seed.key, spare: None }
    }

    #[inline(always)]
    pub(crate) fn for_purpose(purpose: Purpose, seed: Seed, item: usize) -> Self {
        Self::new(seed, (purpose as usize) << 62 | item)
    }

    /// The 128 bits at the counter `n`, whatever has been drawn.
    #[inline(always)]
    pub(crate) fn block(&self, n: u32) -> [u32; 4] {
        philox([self.counter[0], self.counter[1], self.counter[2], n], self.key)
    }

    /// Draws 64 random bits.
    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        let [a, b, c, d] = philox(self.counter, self.key);
        self.counter[3] = self.counter[3].wrapping_add(1);
        self.spare = Some(u64::from(d) << 32 | u64::from(c));
        u64::from(b) << 32 | u64::from(a)
    }

    /// Draws a multiple of 2⁻²⁴ that is at least 0 and below 1.
    #[inline(always)]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u64() >> 40) as u32 as f32 / (1 << 24) as f32
    }

    /// Draws from the normal distribution with mean 0 and standard deviation 1, using up one draw of 64 bits.
    ///
    /// The result's size is below 7.6. Every device gives the same bits, unless the kernel is built with fast roots.
    ///
    /// ```
    /// use warpline_device::genetic::{Random, Seed};
    ///
    /// let mut random = Random::new(Seed::new(1), 0);
    /// let within_one = (0..10_000).filter(|_| random.next_normal().abs() < 1.0).count();
    /// assert!((6650..7000).contains(&within_one));
    /// ```
    #[inline(always)]
    pub fn next_normal(&mut self) -> f32 {
        normal(self.next_u64())
    }

    /// Draws a number below `limit`, or 0 if that is 0. No chance is off by more than 2⁻⁶⁴.
    #[inline(always)]
    pub fn below(&mut self, limit: usize) -> usize {
        scale(limit as u64, self.next_u64()) as usize
    }
}

/// The Box-Muller transform, with the radius from the top 40 bits and the angle from the other 24.
#[inline]
pub(crate) fn normal(draw: u64) -> f32 {
    let chance = (draw >> 23 | 1) as f32 * (1.0 / (1u64 << 41) as f32);
    let angle = (draw as u32 & 0xFF_FFFF) as f32 * (core::f32::consts::TAU / (1 << 24) as f32);
    Float::sqrt(-2.0 * Float::ln(chance)) * Float::cos(angle)
}

/// `value` times the fraction `fraction / 2⁶⁴`, rounded down.
#[inline(always)]
pub(crate) fn scale(value: u64, fraction: u64) -> u64 {
    ((u128::from(value) * u128::from(fraction)) >> 64) as u64
}
