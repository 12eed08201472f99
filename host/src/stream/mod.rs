//! Work on more data than a device holds: cutting it into chunks, overlapping them, and merging their results.

mod driver;
mod quantiles;
mod summary;
mod xor_sum;

pub use driver::StreamTimes;
