//! Flatten once, move once, compute at memory bandwidth.
//!
//! A [`Device`] is a GPU, the CPU or an emulated GPU. Upload data to it, run operations on it, and
//! download the results. The same program runs on all three.
//!
//! ```
//! use warpline::{Device, Matrix};
//!
//! let device = Device::best()?;
//! assert_eq!(device.xor_sum(&device.upload(b"abcde")?)?, 111);
//!
//! let matrix = device.upload(&Matrix::from_rows(&[[1.0f32, 2.0], [3.0, 4.0]])?)?;
//! let result = device.stencil(&matrix)?.download()?;
//! assert_eq!(result.to_rows(), [[4.0, 10.0], [10.0, 16.0]]);
//! # Ok::<(), warpline::Error>(())
//! ```
//!
//! To run kernels of your own beside these, see [`Device::launch`].

#![deny(unsafe_code)]

// The layers. Each imports only those above it here, which `xtask/src/layers.rs` checks.
#[allow(unsafe_code)]
mod sys;

mod error;

mod data;
pub mod io;

#[allow(unsafe_code)]
mod runtime;

mod resident;

mod ops;
pub mod ptx;

mod stream;

pub use bytemuck::Pod;
#[cfg(feature = "arrow")]
pub use data::ArrowValue;
pub use data::{Jagged, Jagged3, Matrix, NO_NODE, NodeHandle, Per, StencilValue, Tree, TreeBuilder};
pub use error::{Error, MemoryKind, Result};
pub use ops::batch::CopyRange;
pub use ops::genetic::{Cuts, Fitness, Gene, Mutation, Parents, Recombination, Seed, Tournament};
pub use ops::layout::DeviceIntegers;
pub use ops::map::{
    Binary, Cast, Compare, Function, MapReduction, Mapping, Operand, PerColumn, PerRow, Position, Unary,
};
pub use ops::normalize::ToFloat;
pub use ops::order::{Order, Quantiles};
pub use ops::reduce::{
    ArgMax, ArgMin, Count, Ignore, Ignoring, Integer, Max, Mean, Min, NO_INDEX, Number, Operator,
    PartialStats, PartialSummary, Reduction, Stats, Sum, Summary, Variance, Xor,
};
pub use ops::select::Filterable;
pub use ops::tree::{TreeReduction, TreeValue};
pub use ops::xor_sum::XorSumTree;
pub use resident::{
    DeviceJagged, DeviceJagged3, DeviceMatrix, DeviceRows, DeviceTree, GroupLayout, Jagged3View, JaggedView,
    MatrixView, MatrixViewMut, RowLayout, Shaped, Upload,
};
pub use runtime::{
    Arg, Args, Buffer, Counters, Device, DeviceKind, Graph, Launch, PinnedBuffer, RawPointer, Replay, View,
    ViewMut,
};
#[cfg(feature = "cudarc")]
pub use runtime::{CudarcMut, CudarcRef};
#[doc(hidden)]
pub use stream::StreamTimes;
pub use stream::{DeviceChunks, DeviceDataset, FileSummaries};

/// What the command line, the Python package and the fuzz targets need beyond the public API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::io::text::{first_inexact_integer, first_row_of_words, looks_like_a_table};
    pub use crate::io::whole_file::WholeFile;
    pub use crate::runtime::Mark;
    pub use crate::stream::{Found, Request};
    pub use crate::sys::address_space_is_free;
    #[cfg(feature = "cli")]
    pub use crate::sys::allocator::ending::{EndingAllocator, end_process};
    #[cfg(all(feature = "cli", target_os = "linux"))]
    pub use crate::sys::signal::{is_ignored as is_signal_ignored, on_abort_for_memory};
}
