//! Elitism: the fittest chromosomes pass unchanged into the next population.
//!
//! Top-k finds their rows. A crossover of those picks at a rate of 0 then copies them, at any alignment. On a GPU, one
//! kernel does both for a small population.

use bytemuck::Pod;
use warpline_device::kernels::genetic::elites::{Ranking, elites_32, elites_64};
use warpline_device::kernels::genetic::tuning::ELITE_ROW;

use super::{Cuts, Fitness, Parents};
use crate::error::{Result, ensure};
use crate::ops::order::Order;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, View};

impl Device {
    /// Copies the `k` fittest rows of `population` over the first `k` rows of `next`, the fittest first. It does not
    /// wait, and allocates only scratch memory that later calls reuse.
    ///
    /// [`Order::Descending`] keeps the highest fitness, and [`Order::Ascending`] the lowest. NaN comes last in both,
    /// and among equals the earlier row comes first.
    ///
    /// Fails unless each row of `population` has a fitness, the matrices are equally wide, and both have `k` rows or more.
    ///
    /// ```
    /// use warpline::{Device, Matrix, Order};
    ///
    /// let device = Device::best()?;
    /// let population = device.upload(Matrix::from_rows(&[[1_u8; 2], [2; 2], [3; 2]])?)?;
    /// let (cost, mut children) = (device.upload(&[0.5, f32::NAN, 0.25])?, device.zero_matrix(3, 2)?);
    /// device.keep_fittest(&population, &cost, 2, Order::Ascending, &mut children)?;
    /// assert_eq!(children.download()?.to_rows(), [[3, 3], [1, 1], [0, 0]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn keep_fittest<'a, T: Pod, F: Fitness>(
        &self,
        population: impl Into<MatrixView<'a, T>>,
        fitness: impl Into<View<'a, F>>,
        k: usize,
        order: Order,
        next: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (population, fitness, next) = (population.into(), fitness.into(), next.into());
        let (rows, genes, pitch) = (population.rows(), population.columns(), next.pitch());
        self.check_owns(population.device(), "the population")?;
        self.check_owns(fitness.device(), "the buffer of fitness values")?;
        self.check_owns(next.device(), "the next population")?;
        ensure!(
            fitness.len() == rows,
            "{rows} chromosomes need {rows} fitness values, not {}",
            fitness.len()
        );
        ensure!(k <= rows, "cannot keep the {k} fittest of {rows} chromosomes");
        ensure!(
            next.rows() >= k && next.columns() == genes,
            "the next population is {} x {}, but needs at least {k} rows of {genes} genes",
            next.rows(),
            next.columns()
        );
        if k == 0 || genes == 0 {
            return Ok(());
        }
        let elites = MatrixViewMut::new(k, genes, pitch, next.into_cells())?;
        if !self.is_cpu() && rows <= self.warps_at_once() && genes * size_of::<T>() <= ELITE_ROW {
            let ranking = Ranking::new(F::SIGN, F::INFINITY, order == Order::Descending);
            return self.rank_and_copy(ranking, fitness.bytes(), population.bytes(), elites.bytes());
        }
        let (mut values, mut picks) = (self.scratch::<F>(k)?, self.scratch::<u64>(k)?);
        F::top(fitness, order, values.view_mut(), picks.view_mut())?;
        self.crossover_into(Parents::picked(population, picks.view()), Cuts::random(0.0, 0), elites)
    }

    fn rank_and_copy(
        &self,
        ranking: Ranking,
        fitness: View<u8>,
        population: MatrixView<u8>,
        elites: MatrixViewMut<u8>,
    ) -> Result<()> {
        let threads = 32 * population.rows();
        match fitness.len() / population.rows() {
            4 => self.launch(elites_32(), threads, (ranking, fitness.cast()?, population, elites)),
            _ => self.launch(elites_64(), threads, (ranking, fitness.cast()?, population, elites)),
        }
    }
}
