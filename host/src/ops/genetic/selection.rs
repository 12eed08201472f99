//! Tournament selection.

use bytemuck::Pod;
use warpline_device::kernels::genetic::tournament::{Rules, Select};
use warpline_device::{Kernel, Slice, SliceMut};

use super::Seed;
use super::cpu;
use crate::error::{Result, ensure};
use crate::ops::order::Order;
use crate::runtime::{Buffer, Device, View, ViewMut};

/// A type that fitness can have: `u32`, `i32`, `f32`, `u64`, `i64` or `f64`.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Fitness: Pod + PartialOrd + Send + Sync + Selectable {}

/// Stands in for the device crate's `Select` and for `Number`, which as public supertraits would give `Fitness`
/// their items.
pub(super) trait Selectable: Sized {
    /// The sign bit, and the bits of infinity. Each is 0 if the type has none.
    const SIGN: u64;
    const INFINITY: u64;

    fn kernel() -> Kernel<(Slice<Self>, Rules, SliceMut<u64>)>;

    /// Writes the first of `fitness` in this order, and their rows.
    fn top(fitness: View<Self>, order: Order, values: ViewMut<Self>, rows: ViewMut<u64>) -> Result<()>;
}

macro_rules! infinity {
    (f32) => {
        f32::INFINITY.to_bits() as u64
    };
    (f64) => {
        f64::INFINITY.to_bits()
    };
    ($integer:ident) => {
        0
    };
}

macro_rules! fitness {
    ($type:ident, $($other_columns:tt)*) => {
        impl Fitness for $type {}

        impl Selectable for $type {
            const SIGN: u64 = (((<$type>::MIN as f64) < 0.0) as u64) << (8 * size_of::<$type>() - 1);
            const INFINITY: u64 = infinity!($type);

            fn kernel() -> Kernel<(Slice<Self>, Rules, SliceMut<u64>)> {
                <$type as Select>::kernel()
            }

            #[inline]
            fn top(
                fitness: View<Self>,
                order: Order,
                values: ViewMut<Self>,
                rows: ViewMut<u64>,
            ) -> Result<()> {
                fitness.device().top_k_into(fitness, rows.len(), order, values, rows)
            }
        }
    };
}
warpline_device::__element_types!(wide => fitness);

/// How [`Device::select_winners`] picks a row: it draws some at random, with replacement, and keeps the best.
///
/// NaN loses to any number. Among equals the first drawn wins, so that no row is favoured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tournament {
    size: u32,
    lowest: bool,
}

impl Tournament {
    /// The highest fitness among `size` rows wins.
    pub const fn highest_of(size: u32) -> Self {
        Self { size, lowest: false }
    }

    /// The lowest among `size` rows wins: for a cost or an error.
    pub const fn lowest_of(size: u32) -> Self {
        Self { size, lowest: true }
    }
}

impl Device {
    /// Holds `count` tournaments, and returns each winner's index in `fitness`, for [`Parents::picked`].
    ///
    /// Fails if the tournament's size is 0, or if winners are wanted from an empty population.
    ///
    /// ```
    /// use warpline::{Device, Tournament};
    ///
    /// let device = Device::best()?;
    /// let fitness = device.upload(&[0.5, 9.0, f32::NAN])?;
    /// let winners = device.select_winners(&fitness, Tournament::highest_of(50), 42, 4)?;
    /// assert_eq!(winners.download()?, [1, 1, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    ///
    /// [`Parents::picked`]: crate::Parents::picked
    pub fn select_winners<'a, T: Fitness>(
        &self,
        fitness: impl Into<View<'a, T>>,
        tournament: Tournament,
        seed: impl Into<Seed>,
        count: usize,
    ) -> Result<Buffer<u64>> {
        let mut winners = self.uninit(count)?;
        self.select_winners_into(fitness.into(), tournament, seed, &mut winners).map(|()| winners)
    }

    /// [`select_winners`](Self::select_winners) with a tournament for each element of `winners`.
    ///
    /// ```
    /// use warpline::{Device, Seed, Tournament};
    ///
    /// let device = Device::best()?;
    /// let (cost, mut winners) = (device.upload(&[7, 8, -3])?, device.zeros(2)?);
    /// device.select_winners_into(&cost, Tournament::lowest_of(50), Seed::new(42).with_generation(3), &mut winners)?;
    /// assert_eq!(winners.download()?, [2, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn select_winners_into<'a, T: Fitness>(
        &self,
        fitness: impl Into<View<'a, T>>,
        tournament: Tournament,
        seed: impl Into<Seed>,
        winners: impl Into<ViewMut<'a, u64>>,
    ) -> Result<()> {
        let (fitness, winners) = (fitness.into(), winners.into());
        let count = winners.len();
        self.check_owns(fitness.device(), "the buffer of fitness values")?;
        self.check_owns(winners.device(), "the buffer of winners")?;
        ensure!(tournament.size > 0, "a tournament needs at least 1 entrant, not 0");
        ensure!(count == 0 || !fitness.is_empty(), "cannot select {count} winners from an empty population");
        let rules = Rules { seed: seed.into(), size: tournament.size, lowest: tournament.lowest.into() };
        if self.is_cpu() {
            cpu::select(fitness.host(), rules, winners.host());
            return Ok(());
        }
        self.launch(T::kernel(), count, (fitness, rules, winners))
    }
}
