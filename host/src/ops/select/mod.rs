//! Moving values without changing them: filter, take, pad and unpad.

mod cpu;
mod filter;
mod gather;
mod kept;
mod plan;

pub use kept::Filterable;
