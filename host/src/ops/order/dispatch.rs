//! Choosing between the CPU's code and the launch plans, and the steps that both have in common.

use super::job::{Input, Sorted, Top};
use super::{cpu, plan};
use crate::data::Per;
use crate::error::Result;
use crate::resident::{Columns, EvenRows, GroupLayout, Rows};
use crate::runtime::ViewMut;

pub fn sort(input: Input, out: Sorted) -> Result<()> {
    match input.held() {
        0 => Ok(()),
        _ if input.device().is_cpu() => cpu::sort(input, out),
        _ => plan::sort(input, out),
    }
}

/// Writes each row's quantiles. The input's codec is ascending.
pub fn quantiles(input: Input, fractions: &[f64], out: ViewMut<f64>) -> Result<()> {
    if out.is_empty() {
        Ok(())
    } else if input.device().is_cpu() {
        cpu::quantiles(input, fractions, out.host());
        Ok(())
    } else {
        plan::quantiles(input, fractions, out)
    }
}

/// The parts of some data that each get quantiles.
#[derive(Clone, Copy)]
pub enum Parts<'a> {
    Rows(Input<'a>),
    /// All values of the rows together.
    All(Input<'a>),
    Columns(Input<'a>, Columns<'a>),
}

impl<'a> Parts<'a> {
    /// Data without `groups` is one group.
    pub fn new(input: Input<'a>, per: Per, columns: Columns<'a>, groups: Option<&'a GroupLayout>) -> Self {
        match (per, groups.filter(|groups| groups.groups() != 1)) {
            (Per::Row, _) => Self::Rows(input),
            (Per::Group, Some(groups)) => {
                let longest = input.held();
                Self::Rows(Input { rows: Rows::Offsets(groups.first_values()), longest, ..input })
            }
            (Per::GroupColumn, Some(groups)) => Self::Columns(
                Input { rows: Rows::Offsets(groups.row_layout().offsets()), ..input },
                groups.group_columns(),
            ),
            (Per::Column | Per::GroupColumn, _) => Self::Columns(input, columns),
            (Per::Group | Per::All, _) => Self::All(input),
        }
    }

    pub fn count(self) -> usize {
        match self {
            Self::Rows(input) => input.rows.count(),
            Self::All(_) => 1,
            Self::Columns(_, columns) => columns.count,
        }
    }

    pub fn quantiles(self, fractions: &[f64], out: ViewMut<f64>) -> Result<()> {
        match self {
            _ if out.is_empty() => Ok(()),
            Self::Rows(input) => quantiles(input, fractions, out),
            Self::All(input) => plan::without_gaps(input, |input| {
                let len = input.held();
                let rows = Rows::Even(EvenRows { count: 1, len, pitch: len });
                quantiles(Input { rows, longest: len, ..input }, fractions, out)
            }),
            Self::Columns(input, columns) => {
                let device = input.device();
                let mut values = device.scratch::<u8>(input.held() * input.size())?;
                let mut offsets = device.scratch::<u64>(columns.count + 1)?;
                if input.held() == 0 {
                    offsets.view_mut().fill_zero()?;
                } else if device.is_cpu() {
                    let groups = columns.groups.map(|of| [of.first_rows.host(), of.first_columns.host()]);
                    cpu::transpose(input, groups, values.view_mut().host(), offsets.view_mut().host())?;
                } else {
                    plan::transpose(input, columns.groups, values.view_mut(), offsets.view_mut())?;
                }
                let (rows, longest) = (Rows::Offsets(offsets.view()), input.rows.count());
                quantiles(Input { values: values.view(), rows, longest, ..input }, fractions, out)
            }
        }
    }
}

pub fn top(input: Input, out: Top) -> Result<()> {
    let (device, Top { k, rows, .. }) = (input.device(), &out);
    let pick = |out: Top| match device.is_cpu() {
        true => {
            cpu::top(input, out);
            Ok(())
        }
        false => plan::top(input, out),
    };
    if out.columns.is_empty() {
        return Ok(());
    }
    if input.longest
        <= if device.is_cpu() { cpu::LONGEST_CACHED } else { plan::longest_on_chip(input.size(), true) }
    {
        return pick(out);
    }
    // The first values of a long row come in the order of their columns, so a stable sort of them follows.
    let (mut values, mut columns) = (device.scratch(out.values.len())?, device.scratch(out.columns.len())?);
    pick(Top { k: *k, rows: *rows, values: values.view_mut(), columns: columns.view_mut() })?;
    let picked = Input { values: values.view(), rows: *rows, longest: *k, ..input };
    let (source, target) = (columns.view().bytes(), out.columns.bytes());
    sort(picked, Sorted::Pairs { keys: out.values, source, target, size: size_of::<u64>() })
}

/// Writes each row's length, or `limit` if that is less.
pub fn lengths(input: Input, limit: usize, out: ViewMut<u64>) -> Result<()> {
    if input.device().is_cpu() {
        cpu::lengths(input, limit, out.host());
        return Ok(());
    }
    plan::lengths(input, limit, size_of::<u64>(), out.bytes())
}
