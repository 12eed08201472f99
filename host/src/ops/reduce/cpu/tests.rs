//! Every layout, with an operator that shows any value which is lost, doubled, out of order or at a wrong index.

use bytemuck::{Pod, Zeroable};
use warpline_device::operator::{ArgMax, NO_INDEX, Operator};

use super::layout::TASK;
use crate::error::Result;
use crate::resident::{Columns, EvenRows, Groups, Rows, first_columns};
use crate::runtime::Device;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Reads the values and their indices as the digits of a number.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Digits;

impl Operator<u32> for Digits {
    /// The number, and the base to the power of its digits.
    type State = [u64; 2];
    /// The number, and the origin.
    type Output = [u64; 2];

    fn identity(self) -> [u64; 2] {
        [0, 1]
    }
    fn lift(self, value: u32, index: u64) -> [u64; 2] {
        [index << 32 | u64::from(value), BASE]
    }
    fn combine(self, [left, left_power]: [u64; 2], [right, power]: [u64; 2]) -> [u64; 2] {
        [left.wrapping_mul(power).wrapping_add(right), left_power.wrapping_mul(power)]
    }
    fn finish(self, [number, _]: [u64; 2], origin: u64) -> [u64; 2] {
        [number, origin]
    }
}

fn offsets(lengths: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut offsets = vec![0];
    lengths.into_iter().for_each(|len| offsets.push(offsets[offsets.len() - 1] + len as u64));
    offsets
}

/// Compares the rows and columns of `len` values with plain loops. `groups` has the first row of each and the end.
fn check<O: Operator<u32, Output: PartialEq>>(
    operator: O,
    rows: Rows<&[u64]>,
    len: usize,
    groups: &[u64],
) -> Result<()> {
    let values: Vec<u32> = (0..len as u64).map(|at| (at.wrapping_mul(BASE) >> 44) as u32).collect();
    let row = |row: u64| &values[rows.range(row as usize, len)];
    let starts = offsets((0..groups[groups.len() - 1]).map(|at| row(at).len()));
    let (mut by_row, mut along_rows, mut by_column, mut down_columns) = (vec![], vec![], vec![], vec![]);
    for &[first, end] in groups.array_windows() {
        let mut columns = Vec::new();
        for at in first..end {
            let (start, mut state) = (starts[at as usize], operator.identity());
            columns.resize(columns.len().max(row(at).len()), operator.identity());
            for ((index, &value), column) in (start..).zip(row(at)).zip(&mut columns) {
                (state, *column) = (operator.push(state, value, index), operator.push(*column, value, at));
                along_rows.push(operator.finish(state, start));
                down_columns.push(operator.finish(*column, first));
            }
            by_row.push(operator.finish(state, start));
        }
        by_column.extend(columns.into_iter().map(|state| operator.finish(state, first)));
    }

    let device = Device::cpu();
    let (first_rows, first_columns) =
        (device.upload(groups)?, device.upload(first_columns(&starts, groups))?);
    let longest = starts.array_windows().map(|[start, end]| end - start).max().unwrap_or(0) as usize;
    let starts = device.upload(starts)?;
    let columns = Columns {
        rows: if let Rows::Even(even) = rows { Rows::Even(even) } else { Rows::Offsets(starts.view()) },
        longest,
        groups: (groups.len() > 2)
            .then(|| Groups { first_rows: first_rows.view(), first_columns: first_columns.view() }),
        count: by_column.len(),
        index: None,
    };
    let mut found =
        [&by_row, &along_rows, &by_column, &down_columns].map(|of| vec![Zeroable::zeroed(); of.len()]);
    super::rows(operator, &values, rows, &mut found[0]);
    super::scan_rows(&device, operator, &values, rows, &mut found[1])?;
    super::columns(&device, operator, &values, columns, &mut found[2])?;
    super::scan_columns(&device, operator, &values, columns, &mut found[3])?;
    for (way, (found, expected)) in
        found.iter().zip([by_row, along_rows, by_column, down_columns]).enumerate()
    {
        let wrong = found.iter().zip(&expected).position(|(found, expected)| found != expected);
        assert_eq!(wrong, None, "way {way} of {len} values in {} rows", starts.len() - 1);
    }
    Ok(())
}

/// `ArgMax` takes the loops of the built-in operators.
fn check_both(rows: Rows<&[u64]>, len: usize, groups: &[u64]) -> Result<()> {
    check(Digits, rows, len, groups).and_then(|()| check(ArgMax, rows, len, groups))
}

#[test]
fn even_rows_skip_their_gaps() -> Result<()> {
    let shapes =
        [(1, 1), (5, 3), (50_000, 3), (9000, 50), (129, 512), (700, 513), (130, 1025), (3, 2 * TASK + 7)];
    for (count, len) in shapes {
        for pitch in [len, len + 1, len + 40] {
            check_both(
                Rows::Even(EvenRows { count, len, pitch }),
                (count - 1) * pitch + len,
                &[0, count as u64],
            )?;
        }
    }
    Ok(())
}

#[test]
fn the_last_even_row_may_be_short() -> Result<()> {
    for (count, len) in [(2, 3), (5000, 50), (300, 1100)] {
        for last in [0, 1, len / 2] {
            let rows = Rows::Even(EvenRows { count, len, pitch: len });
            check_both(rows, (count - 1) * len + last, &[0, count as u64])?;
            check_both(rows, (count - 1) * len + last, &[0, 0, 1, count as u64 - 1, count as u64])?;
        }
    }
    Ok(())
}

#[test]
fn even_rows_may_hold_nothing() -> Result<()> {
    check_both(Rows::Even(EvenRows { count: 0, len: 0, pitch: 0 }), 0, &[0, 0])?;
    check_both(Rows::Even(EvenRows { count: 300, len: 0, pitch: 8 }), 0, &[0, 300])?;
    let mut places = [0; 2];
    super::rows(ArgMax, &[0u32; 0], Rows::Even(EvenRows { count: 2, len: 0, pitch: 8 }), &mut places);
    assert_eq!(places, [NO_INDEX; 2]);
    Ok(())
}

#[test]
fn uneven_rows_keep_their_order_in_every_strip() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let pareto: Vec<usize> = (0..40_000).map(|_| (2.0 / random.f64()).min(30_000.0) as usize).collect();
    let wide: Vec<usize> = (0..1500).map(|_| random.usize(..1700)).collect();
    let giant = [vec![2; 9000], vec![5 * TASK + 3], vec![0; 70_000], vec![513, 1, 1024, 1025]].concat();
    for lengths in [pareto, wide, giant] {
        let (offsets, rows) = (offsets(lengths.iter().copied()), lengths.len() as u64);
        let small_groups: Vec<u64> = (0..rows).step_by(7).chain([rows, rows]).collect();
        for groups in [&[0, rows][..], &[0, 0, rows / 3, rows - 2, rows], &small_groups] {
            check_both(Rows::Offsets(&offsets), offsets[lengths.len()] as usize, groups)?;
        }
    }
    Ok(())
}

/// The lists get no more room than the bound, and these rows fill it.
#[test]
fn the_lists_of_long_rows_fit_in_their_bound() -> Result<()> {
    for (len, lists) in [(512, 0), (513, 1), (1024, 1), (1025, 2), (2049, 3)] {
        let offsets = offsets([len; 40]);
        assert_eq!(super::columns_scratch_bytes(40 * len, 40, len), 40 * lists * size_of::<usize>());
        check(Digits, Rows::Offsets(&offsets), 40 * len, &[0, 40])?;
    }
    Ok(())
}
