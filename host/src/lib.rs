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

#[allow(unsafe_code)]
mod backend;
mod data;
mod error;
pub mod io;
mod ops;
pub mod ptx;

pub use backend::{
    Arg, Args, Buffer, Counters, Device, DeviceKind, DeviceMatrix, Launch, MatrixView, MatrixViewMut,
    PinnedBuffer, View, ViewMut,
};
#[cfg(feature = "cudarc")]
pub use backend::{CudarcMut, CudarcRef};
pub use bytemuck::Pod;
#[cfg(feature = "arrow")]
pub use data::ArrowValue;
pub use data::{Jagged, Jagged3, Matrix, NO_NODE, NodeHandle, Tree, TreeBuilder};
pub use error::{Error, Result};
#[doc(hidden)]
pub use ops::StreamTimes;
pub use ops::{
    ArgMax, ArgMin, CopyRange, Count, Cuts, DeviceJagged, DeviceJagged3, DeviceRows, DeviceTree, Fitness,
    Gene, Integer, Max, Mean, Min, Mutation, NO_INDEX, Number, Operator, Parents, Reduction, Seed, Stats,
    StencilValue, Sum, Summary, Tournament, TreeValue, Upload, Variance, Xor, XorSumTree,
};
