//! The statistics that can be asked for, and their values for one result.

use warpline::{Number, Summary};

use crate::output::Cell;

/// A type that can be read, reduced and printed.
pub trait Value: warpline::io::Real + Number<Sum = Self> + Into<Cell<'static>> {
    fn nearest(value: f64) -> Self;
}

impl Value for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Value for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

/// The statistics of at least one value.
#[derive(Clone, Copy)]
pub struct Figures<T> {
    pub count: u64,
    pub sum: T,
    pub mean: f64,
    pub variance: f64,
    /// The least value and where it first occurs.
    pub min: (T, u64),
    pub max: (T, u64),
}

impl<T: Value> Figures<T> {
    pub fn of(summary: &Summary<T>) -> Option<Self> {
        Some(Self {
            count: summary.count(),
            sum: summary.sum(),
            mean: summary.mean()?,
            variance: summary.variance()?,
            min: (summary.min()?, summary.arg_min()?),
            max: (summary.max()?, summary.arg_max()?),
        })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Stat {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Argmin,
    Argmax,
    Var,
    Std,
}

impl Stat {
    /// The cell for some values, or for none.
    pub fn of<T: Value>(self, figures: Option<&Figures<T>>) -> Cell<'static> {
        let Some(figures) = figures else {
            return if matches!(self, Self::Count | Self::Sum) { Cell::Count(0) } else { Cell::Empty };
        };
        match self {
            Self::Count => figures.count.into(),
            Self::Sum => figures.sum.into(),
            Self::Mean => figures.mean.into(),
            Self::Min => figures.min.0.into(),
            Self::Max => figures.max.0.into(),
            Self::Argmin => figures.min.1.into(),
            Self::Argmax => figures.max.1.into(),
            Self::Var => figures.variance.into(),
            Self::Std => figures.variance.sqrt().into(),
        }
    }
}
