//! One-point crossover of a population.

use bytemuck::Pod;

use super::{Seed, check_rate};
use crate::backend::{Device, DeviceMatrix, MatrixView, MatrixViewMut, View, cpu, plan};
use crate::error::{Result, ensure};

/// The rows that [`Device::crossover`] pairs up.
///
/// A matrix converts to its rows side by side: 0 and 1, 2 and 3, and so on.
#[derive(Clone, Copy, Debug)]
pub struct Parents<'a, T> {
    population: MatrixView<'a, T>,
    picks: Option<View<'a, u64>>,
}

impl<'a, T: Pod> Parents<'a, T> {
    /// The rows `picks[0]` and `picks[1]`, `picks[2]` and `picks[3]`, and so on, read where they lie.
    ///
    /// There is a child for each pick, and a row may be picked any number of times. An index outside
    /// the population is an error at the next download or wait.
    pub fn picked(population: impl Into<MatrixView<'a, T>>, picks: impl Into<View<'a, u64>>) -> Self {
        Self { population: population.into(), picks: Some(picks.into()) }
    }

    fn len(&self) -> usize {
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

/// Where [`Device::crossover`] cuts each pair. A cut is the number of genes before it.
#[derive(Clone, Copy, Debug)]
pub struct Cuts<'a>(CutSource<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum CutSource<'a> {
    Given(View<'a, u64>),
    Draws(f32, View<'a, [f32; 2]>),
    Seed(f32, Seed),
}

impl<'a> Cuts<'a> {
    /// A cut for each pair, from 0 to the length of a chromosome. A larger one is an error at the
    /// next download or wait.
    pub fn at(cuts: impl Into<View<'a, u64>>) -> Self {
        Self(CutSource::Given(cuts.into()))
    }

    /// Two draws `[r1, r2]` for each pair. If `r1 < rate`, chromosomes of `L` genes are cut at
    /// `min(⌊r2 · L⌋, L)`, with the product taken in `f64`. Otherwise the children are copies.
    ///
    /// A draw outside 0 to 1, both included, is an error at the next download or wait.
    pub fn from_draws(rate: f32, draws: impl Into<View<'a, [f32; 2]>>) -> Self {
        Self(CutSource::Draws(rate, draws.into()))
    }

    /// As [`from_draws`](Self::from_draws), with draws that follow from `seed` alike on every device.
    ///
    /// ```
    /// use warpline::{Cuts, Device, Matrix, Seed};
    ///
    /// let children_on = |device: Device| {
    ///     let parents = device.upload(Matrix::from_rows(&[[0_u8; 100], [1; 100]])?)?;
    ///     device.crossover(&parents, Cuts::random(0.9, Seed::new(42).with_generation(3)))?.download()
    /// };
    /// let children = children_on(Device::best()?)?;
    /// assert!(children[0].is_sorted());
    /// assert_eq!(children, children_on(Device::emulator())?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn random(rate: f32, seed: impl Into<Seed>) -> Self {
        Self(CutSource::Seed(rate, seed.into()))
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
        self.check_owns(population.device(), "the population")?;
        self.check_owns(children.device(), "the matrix of children")?;
        picks.map_or(Ok(()), |picks| self.check_owns(picks.device(), "the buffer of picks"))?;
        ensure!(
            (children.rows(), children.columns()) == (rows, genes),
            "{rows} parents of {genes} genes need a {rows} x {genes} matrix of children, not {} x {}",
            children.rows(),
            children.columns()
        );
        self.check_cuts(cuts.0, rows)?;
        ensure!(rows == 0 || population.rows() > 0, "cannot pick {rows} parents from an empty population");
        // Without genes there is nothing to write, but there may be picks and cuts to check.
        if rows == 0 || (genes == 0 && picks.is_none() && matches!(cuts.0, CutSource::Seed(..))) {
            return Ok(());
        }

        let size = size_of::<T>();
        let from = MatrixView::new(
            population.rows(),
            genes * size,
            population.pitch() * size,
            population.cells().bytes(),
        )?;
        let pitch = children.pitch() * size;
        let to = MatrixViewMut::new(rows, genes * size, pitch, children.into_cells().bytes())?;
        if self.is_cpu() {
            cpu::genetic::crossover(self, from, picks, cuts.0, size, to);
            return Ok(());
        }
        plan::genetic::crossover(self, from, picks, cuts.0, size, to)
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

impl CutSource<'_> {
    /// The message for a bad pick.
    pub const BAD_PICK: &'static str = "crossover: the parent index at position {} is outside the population";

    /// The message for a pair that gets no cut.
    pub fn fault(self) -> &'static str {
        match self {
            Self::Draws(..) => "crossover: a draw of pair {} is not from 0 to 1",
            _ => "crossover: the cut of pair {} is past the end of the chromosomes",
        }
    }
}
