//! Work on more data than a device holds: cutting it into chunks, overlapping them, and merging their results.

mod driver;
mod files;
mod quantiles;
mod summary;
mod xor_sum;

pub use driver::StreamTimes;
pub use files::{DeviceChunks, DeviceDataset, FileSummaries, Found, Request};
