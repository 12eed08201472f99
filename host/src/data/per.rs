//! The ways to divide jagged data into parts.

/// The parts of jagged data that each get a result, and what a position in a [`Summary`](crate::Summary) counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Per {
    /// Each row. A position is a column.
    Row,
    /// All values of each group. A position counts the group's values.
    Group,
    /// Each column, over the rows of all groups that have it. A position counts all rows.
    Column,
    /// Each column of each group, which has as many as its longest row. A position is a row of the group.
    GroupColumn,
    /// All values together. A position counts all values.
    All,
}
