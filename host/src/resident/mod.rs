//! Data with a shape that lives on a device: matrices, jagged rows and trees.

mod bands;
mod column_index;
mod jagged;
mod matrix;
mod parts;
mod tree;
mod upload;

pub(crate) use bands::{BandLevel, Bands};
pub(crate) use column_index::ColumnIndex;
pub use jagged::{DeviceJagged, DeviceJagged3, DeviceRows};
pub use matrix::{DeviceMatrix, MatrixView, MatrixViewMut};
pub(crate) use parts::{ByColumn, ByRow, Columns, EvenRows, Groups, Rows, first_columns, last_start};
pub use tree::DeviceTree;
pub(crate) use tree::Structure;
pub use upload::Upload;
