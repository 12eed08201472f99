//! The statistics that `--stats` names.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command, Error, ValueEnum};
use warpline::{Number, Summary};

use crate::output::Cell;

#[derive(Clone)]
pub enum Stat {
    Figure(Figure),
    Quantile { title: String, fraction: f64 },
}

/// What a [`Summary`] knows.
#[derive(Clone, Copy, ValueEnum)]
pub enum Figure {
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
    /// Reads a title in lower case.
    pub fn parse(title: &str) -> Option<Self> {
        let percent = match title.strip_prefix('p') {
            Some(number) if number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
                number.parse().ok()?
            }
            _ if title == "median" => 50.0,
            _ => return Figure::from_str(title, false).ok().map(Self::Figure),
        };
        (percent <= 100.0).then(|| Self::Quantile { title: title.into(), fraction: percent / 100.0 })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Figure(figure) => figure.to_possible_value().unwrap_or_default().get_name().into(),
            Self::Quantile { title, .. } => title.clone(),
        }
    }

    pub fn fraction(&self) -> Option<f64> {
        if let Self::Quantile { fraction, .. } = self { Some(*fraction) } else { None }
    }

    /// The statistic of a part. A quantile takes the next of `quantiles`.
    pub fn of<T: Number<Sum = T> + Into<Cell<'static>>>(
        &self,
        summary: &Summary<T>,
        ddof: u64,
        quantiles: &mut impl Iterator<Item = f64>,
    ) -> Cell<'static> {
        let Self::Figure(figure) = self else {
            return quantiles.next().filter(|_| summary.count() > 0).into();
        };
        let cell = match figure {
            Figure::Count => Some(summary.count().into()),
            Figure::Sum if summary.count() == 0 => Some(Cell::Count(0)),
            Figure::Sum => Some(summary.sum().into()),
            Figure::Mean => summary.mean().map(Cell::from),
            Figure::Min => summary.min().map(T::into),
            Figure::Max => summary.max().map(T::into),
            Figure::Argmin => summary.arg_min().map(Cell::from),
            Figure::Argmax => summary.arg_max().map(Cell::from),
            Figure::Var => summary.variance_with_ddof(ddof).map(Cell::from),
            Figure::Std => summary.std_dev_with_ddof(ddof).map(Cell::from),
        };
        cell.unwrap_or(Cell::Empty)
    }
}

/// Takes any percentile, and shows a few common ones in the help and to the shell.
#[derive(Clone)]
pub struct StatParser;

fn shown() -> impl Iterator<Item = PossibleValue> {
    let figures = Figure::value_variants().iter().filter_map(Figure::to_possible_value);
    figures.chain(["median", "p25", "p75"].map(PossibleValue::new))
}

impl TypedValueParser for StatParser {
    type Value = Stat;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<Stat, Error> {
        let title = value.to_string_lossy().to_lowercase();
        Stat::parse(&title).ok_or_else(|| {
            let is_percentile = title.strip_prefix('p').is_some_and(|number| number.parse::<f64>().is_ok());
            let message =
                format!("--stats has {title}, but a percentile is from p0 to p100, such as p25 or p99.9\n");
            let unknown = PossibleValuesParser::new(shown()).parse_ref(command, arg, value).err();
            unknown
                .filter(|_| !is_percentile)
                .unwrap_or_else(|| Error::raw(ErrorKind::ValueValidation, message))
        })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(shown()))
    }
}
