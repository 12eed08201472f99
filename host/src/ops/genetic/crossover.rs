//! One-point crossover of a population.

use bytemuck::Pod;

use super::checks::check_rate;
use super::cuts::{CutSource, Cuts};
use super::{cpu, plan};
use crate::error::{Result, ensure};
use crate::resident::{DeviceMatrix, MatrixView, MatrixViewMut};
use crate::runtime::{Device, View};

/// The rows that [`Device::crossover`] and [`Device::recombine`] pair up.
///
/// A matrix converts to its rows side by side: 0 and 1, 2 and 3, and so on.
#[derive(Clone, Copy, Debug)]
pub struct Parents<'a, T> {
    pub(super) population: MatrixView<'a, T>,
    pub(super) picks: Option<View<'a, u64>>,
}

impl<'a, T: Pod> Parents<'a, T> {
    /// The rows `picks[0]` and `picks[1]`, `picks[2]` and `picks[3]`, and so on, read where they lie.
    ///
    /// There is a child for each pick, and a row may be picked any number of times. An index outside
    /// the population is an error at the next download or wait.
    pub fn picked(population: impl Into<MatrixView<'a, T>>, picks: impl Into<View<'a, u64>>) -> Self {
        Self { population: population.into(), picks: Some(picks.into()) }
    }

    pub(super) fn len(&self) -> usize {
        self.picks.map_or(self.population.rows(), View::len)
    }
}

impl<'a, T: Pod> From<MatrixView<'a, T>> for Parents<'a, T> {
    fn from(population: MatrixView<'a, T>) -> Self {
        Self { population, picks: None }
    }
}

impl<'a, T: Pod> From<&'a DeviceMatrix<T>> for Parents<'a, T> {
    fn from(population: &'a DeviceMatrix<T>) -> Self {
        population.view().into()
    }
}

impl Device {
    /// Crosses pairs of parents at one point, and returns a child for each parent.
    ///
    /// A pair's first child has the first parent's genes before the cut and the second parent's from
    /// it on. The second child has the rest. An odd last parent is copied.
    ///
    /// Fails if a rate is not from 0 to 1, if the given cuts or draws are not one for each pair, or if
    /// parents are picked from an empty population.
    ///
    /// ```
    /// use warpline::{Cuts, Device, Matrix};
    ///
    /// let device = Device::best()?;
    /// let parents = device.upload(&Matrix::from_rows(&[b"AAAAA", b"BBBBB", b"CCCCC"])?)?;
    /// let children = device.crossover(&parents, Cuts::at(&device.upload(&[2])?))?;
    /// assert_eq!(children.download()?.to_rows(), [b"AABBB", b"BBAAA", b"CCCCC"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn crossover<'a, T: Pod>(
        &self,
        parents: impl Into<Parents<'a, T>>,
        cuts: Cuts,
    ) -> Result<DeviceMatrix<T>> {
        let parents = parents.into();
        let mut children = self.uninit_matrix(parents.len(), parents.population.columns())?;
        self.crossover_into(parents, cuts, &mut children).map(|()| children)
    }

    /// [`crossover`](Self::crossover) into a matrix with a row for each parent. The pitches may differ.
    ///
    /// ```
    /// use warpline::{Cuts, Device, Matrix, Parents};
    ///
    /// let device = Device::best()?;
    /// let population = device.upload(&Matrix::from_rows(&[[1u32; 4], [2; 4], [3; 4]])?)?;
    /// let (picks, draws) = (device.upload(&[2, 0])?, device.upload(&[[0.5, 0.25]])?);
    /// let mut children = device.zero_matrix(2, 4)?;
    /// let parents = Parents::picked(&population, &picks);
    /// device.crossover_into(parents, Cuts::from_draws(0.7, &draws), &mut children)?;
    /// assert_eq!(children.download()?.to_rows(), [[3, 1, 1, 1], [1, 3, 3, 3]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn crossover_into<'a, T: Pod>(
        &self,
        parents: impl Into<Parents<'a, T>>,
        cuts: Cuts,
        children: impl Into<MatrixViewMut<'a, T>>,
    ) -> Result<()> {
        let (parents, children) = (parents.into(), children.into());
        let Parents { population, picks } = parents;
        let (rows, genes) = (parents.len(), population.columns());
        self.check_parents(parents, children.view())?;
        self.check_cuts(cuts.0, rows)?;
        // Without genes there is nothing to write, but there may be picks and cuts to check.
        if rows == 0 || (genes == 0 && picks.is_none() && matches!(cuts.0, CutSource::Seed(..))) {
            return Ok(());
        }

        let (from, to, size) = (population.bytes(), children.bytes(), size_of::<T>());
        if self.is_cpu() {
            cpu::crossover(self, from, picks, cuts.0, size, to);
            return Ok(());
        }
        plan::crossover(self, from, picks, cuts.0, size, to)
    }

    pub(super) fn check_parents<T: Pod>(&self, parents: Parents<T>, children: MatrixView<T>) -> Result<()> {
        let Parents { population, picks } = parents;
        let (rows, genes) = (parents.len(), population.columns());
        self.check_owns(population.device(), "the population")?;
        self.check_owns(children.device(), "the matrix of children")?;
        picks.map_or(Ok(()), |picks| self.check_owns(picks.device(), "the buffer of picks"))?;
        ensure!(
            (children.rows(), children.columns()) == (rows, genes),
            "{rows} parents of {genes} genes need a {rows} x {genes} matrix of children, not {} x {}",
            children.rows(),
            children.columns()
        );
        ensure!(rows == 0 || population.rows() > 0, "cannot pick {rows} parents from an empty population");
        Ok(())
    }

    fn check_cuts(&self, cuts: CutSource, parents: usize) -> Result<()> {
        let (what, owner, count) = match cuts {
            CutSource::Given(cuts) => ("the buffer of cuts", cuts.device(), cuts.len()),
            CutSource::Draws(rate, draws) => {
                check_rate("crossover", rate)?;
                ("the buffer of draws", draws.device(), draws.len())
            }
            CutSource::Seed(rate, _) => return check_rate("crossover", rate),
        };
        let pairs = parents / 2;
        ensure!(count == pairs, "{parents} parents make {pairs} pairs, but {what} has {count} entries");
        self.check_owns(owner, what)
    }
}
