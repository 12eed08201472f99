//! What a map computes for each value: the built-in functions, and the trait for your own.

mod builtin;
mod definition;
#[doc(hidden)]
pub mod engine;
pub(crate) mod exponential;
mod instantiate;

pub use builtin::{Binary, Cast, Compare, Unary};
pub use definition::{Function, Position};
#[cfg(not(target_os = "cuda"))]
pub use instantiate::{MapReduction, Mapping};
