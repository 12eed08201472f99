//! Data with a shape that lives on a device: matrices, jagged rows and trees.

mod column_index;
mod device_rows;
mod jagged;
mod jagged_view;
mod layout;
mod matrix;
mod parts;
mod shaped;
mod tree;
mod upload;

pub(crate) use column_index::ColumnIndex;
pub use device_rows::DeviceRows;
pub use jagged::{DeviceJagged, DeviceJagged3};
pub use jagged_view::{Jagged3View, JaggedView};
pub(crate) use layout::GroupTables;
pub use layout::{GroupLayout, RowLayout};
pub use matrix::{DeviceMatrix, MatrixView, MatrixViewMut};
pub(crate) use parts::{ByColumn, ByRow, Columns, EvenRows, Groups, Rows, first_columns, last_start};
pub use shaped::Shaped;
pub(crate) use shaped::{AsShaped, ShapedParts};
pub use tree::DeviceTree;
pub(crate) use tree::Structure;
pub use upload::Upload;
