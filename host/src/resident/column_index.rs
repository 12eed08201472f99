//! The index through which the columns of jagged rows are reduced.

pub(crate) type ColumnIndex = super::bands::Bands;
