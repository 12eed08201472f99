//! Data with a shape that lives on a device: matrices, jagged rows and trees.

mod bands;
mod jagged;
mod matrix;
mod tree;
mod upload;

pub(crate) use bands::{BandCounts, Bands, count_cells};
pub(crate) use jagged::{ByColumn, ByRow};
pub use jagged::{DeviceJagged, DeviceJagged3, DeviceRows};
pub use matrix::{DeviceMatrix, MatrixView, MatrixViewMut};
pub use tree::DeviceTree;
pub(crate) use tree::Structure;
pub use upload::Upload;
