//! Jagged data on a device, and reduce and scan over it.

mod dispatch;
mod jagged;
mod reductions;
mod scans;

pub use jagged::{DeviceJagged, DeviceJagged3, DeviceRows};
pub use warpline_device::operator::{
    ArgMax, ArgMin, Count, Integer, Max, Mean, Min, NO_INDEX, Number, Operator, Reduction, Stats, Sum,
    Summary, Variance, Xor,
};
