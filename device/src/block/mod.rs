//! What all threads of a block do together, in a block of any shape.
//!
//! Every thread of the block must make the same call. Values are combined in the order of
//! [`thread::block_rank`](crate::thread::block_rank) and in a fixed grouping, so an operator must
//! be associative but need not commute, and float results repeat bit for bit.

mod scan;

pub use scan::{exclusive_scan, inclusive_scan, reduce};
