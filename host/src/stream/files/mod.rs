//! From files to a device, and on to their statistics, without holding more than a window of them.

#[cfg(feature = "cli")]
mod benchmark;
mod chunks;
mod dataset;
mod gathered;
mod joined;
mod merger;
mod pipeline;
mod summaries;
mod summarize;

pub use chunks::DeviceChunks;
pub use dataset::DeviceDataset;
pub use summaries::FileSummaries;
pub use summarize::{Found, Request};
