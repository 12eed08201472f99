//! Three levels: groups of rows of values.

use std::ops::{Index, Range};

use super::Jagged;
use super::offsets::Offsets;
use crate::error::Result;

/// Groups of rows of unequal length, such as the lines of many files, laid out as Arrow's
/// `LargeList<LargeList<T>>`. `jagged[(group, row)][column]` is a value.
///
/// ```text
/// groups          [[1 2] [3]]  []  [[4 5 6]]
/// values           1 2 3 4 5 6
/// row offsets      0 2 3 6       row r is values[row_offsets[r]..row_offsets[r + 1]]
/// group offsets    0 2 2 3       group g is rows group_offsets[g]..group_offsets[g + 1]
/// ```
///
/// ```
/// let jagged = warpline::Jagged3::from(vec![vec![vec![1, 2], vec![3]], vec![], vec![vec![4, 5, 6]]]);
/// assert_eq!(jagged[(2, 0)], [4, 5, 6]);
/// assert_eq!(jagged.row_offsets(), [0, 2, 3, 6]);
/// assert_eq!(jagged.group_offsets(), [0, 2, 2, 3]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jagged3<T> {
    rows: Jagged<T>,
    offsets: Offsets,
}

impl<T> Jagged3<T> {
    /// No groups.
    pub fn new() -> Self {
        Self { rows: Jagged::new(), offsets: Offsets::with_capacity(0) }
    }

    /// Takes flat values, the offsets that cut them into rows, and the offsets that cut the rows into
    /// groups, without a copy.
    ///
    /// Fails unless both sets of offsets start at 0, never decrease and cover all that they cut.
    pub fn from_parts(values: Vec<T>, row_offsets: Vec<u64>, group_offsets: Vec<u64>) -> Result<Self> {
        Self::from_jagged(Jagged::from_parts(values, row_offsets)?, group_offsets)
    }

    /// Cuts `rows` into groups, without a copy.
    ///
    /// Fails unless the offsets start at 0, never decrease and end at the number of rows.
    pub fn from_jagged(rows: Jagged<T>, group_offsets: Vec<u64>) -> Result<Self> {
        let offsets = Offsets::try_new(group_offsets, rows.rows(), "group", "rows")?;
        Ok(Self { rows, offsets })
    }

    /// The values, the row offsets and the group offsets, without a copy.
    pub fn into_parts(self) -> (Vec<T>, Vec<u64>, Vec<u64>) {
        let (values, row_offsets) = self.rows.into_parts();
        (values, row_offsets, self.offsets.into_vec())
    }

    /// The rows of all groups, one after another.
    pub fn as_jagged(&self) -> &Jagged<T> {
        &self.rows
    }

    /// The rows of all groups, one after another, without a copy.
    pub fn into_jagged(self) -> Jagged<T> {
        self.rows
    }

    /// The number of groups, empty ones included.
    pub fn groups(&self) -> usize {
        self.offsets.parts()
    }

    /// The number of rows in all groups together.
    pub fn rows(&self) -> usize {
        self.rows.rows()
    }

    /// All values, row after row.
    pub fn values(&self) -> &[T] {
        self.rows.values()
    }

    /// All values, row after row, for changing them.
    pub fn values_mut(&mut self) -> &mut [T] {
        self.rows.values_mut()
    }

    /// Where each row starts in [`values`](Self::values), and then where the last one ends.
    pub fn row_offsets(&self) -> &[u64] {
        self.rows.offsets()
    }

    /// The first row of each group, and then the number of rows.
    pub fn group_offsets(&self) -> &[u64] {
        self.offsets.as_slice()
    }

    /// One row, counted from the start of its group, or `None` if there is no such row.
    pub fn get(&self, group: usize, row: usize) -> Option<&[T]> {
        self.offsets.span(group)?.nth(row).map(|row| &self.rows[row])
    }

    /// The groups from the first to the last, each as an iterator over its rows.
    pub fn iter_groups(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = &[T]>> {
        self.offsets.spans().map(|rows: Range<usize>| rows.map(|row| &self.rows[row]))
    }

    /// The same groups and rows with `convert` applied to every value.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Jagged3<U> {
        Jagged3 { rows: self.rows.map(convert), offsets: self.offsets }
    }

    fn collect_into<R>(mut rows: Jagged<T>, groups: impl IntoIterator<Item: IntoIterator<Item = R>>) -> Self
    where
        R: IntoIterator<Item = T>,
    {
        let mut offsets = Offsets::with_capacity(0);
        for group in groups {
            rows.extend(group);
            offsets.push(rows.rows());
        }
        Self { rows, offsets }
    }
}

impl<T: Clone> Jagged3<T> {
    /// Copies groups such as those of a `Vec<Vec<Vec<T>>>`.
    pub fn from_groups<G: AsRef<[R]>, R: AsRef<[T]>>(groups: &[G]) -> Self {
        let rows = || groups.iter().flat_map(G::as_ref);
        let room = Jagged::with_capacity(rows().count(), rows().map(|row| row.as_ref().len()).sum());
        let groups = groups.iter().map(|group| group.as_ref().iter().map(|row| row.as_ref().iter().cloned()));
        Self::collect_into(room, groups)
    }

    /// Copies the values into a `Vec` per group of a `Vec` per row.
    pub fn to_groups(&self) -> Vec<Vec<Vec<T>>> {
        self.iter_groups().map(|rows| rows.map(<[T]>::to_vec).collect()).collect()
    }
}

impl<T> Default for Jagged3<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<Vec<Vec<Vec<T>>>> for Jagged3<T> {
    fn from(groups: Vec<Vec<Vec<T>>>) -> Self {
        let rows = || groups.iter().flatten();
        let room = Jagged::with_capacity(rows().count(), rows().map(Vec::len).sum());
        Self::collect_into(room, groups)
    }
}

impl<T> From<Jagged3<T>> for Vec<Vec<Vec<T>>> {
    fn from(jagged: Jagged3<T>) -> Self {
        let mut rows = Vec::from(jagged.rows).into_iter();
        jagged.offsets.spans().map(|span| rows.by_ref().take(span.len()).collect()).collect()
    }
}

impl<T, R: IntoIterator<Item = T>, G: IntoIterator<Item = R>> FromIterator<G> for Jagged3<T> {
    fn from_iter<I: IntoIterator<Item = G>>(groups: I) -> Self {
        Self::collect_into(Jagged::new(), groups)
    }
}

/// Panics if there is no such group or row.
impl<T> Index<(usize, usize)> for Jagged3<T> {
    type Output = [T];

    fn index(&self, (group, row): (usize, usize)) -> &[T] {
        self.get(group, row).unwrap_or_else(|| panic!("there is no row {row} in group {group}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_vecs_come_back_with_their_empty_groups_and_rows() {
        let groups = vec![vec![], vec![vec![1, 2], vec![]], vec![vec![]], vec![vec![3]], vec![]];
        let jagged = Jagged3::from(groups.clone());
        assert_eq!((jagged.groups(), jagged.rows()), (5, 4));
        assert_eq!((jagged.get(3, 0), jagged.get(1, 2), jagged.get(5, 0)), (Some(&[3][..]), None, None));
        assert_eq!(jagged, Jagged3::from_groups(&groups));
        assert_eq!(jagged, groups.clone().into_iter().collect());
        assert_eq!(jagged.to_groups(), groups);
        assert_eq!(Vec::from(jagged.clone()), groups);
        assert_eq!(jagged.into_parts(), (vec![1, 2, 3], vec![0, 2, 2, 2, 3], vec![0, 0, 2, 3, 4, 4]));
    }

    #[test]
    fn group_offsets_must_cover_the_rows() {
        let error = Jagged3::from_parts(vec![1], vec![0, 1], vec![0, 2]).unwrap_err();
        assert_eq!(error.to_string(), "the group offsets overrun: they end at 2, past the 1 rows");
    }
}
