//! What a reduce or scan computes: the built-in operators, and the trait for your own.
//!
//! The [`State`](Operator::State) of a built-in operator is its own affair: the type, its size and its
//! layout may change in any release.

pub(crate) mod builtin;
mod definition;
#[doc(hidden)]
pub mod engine;
pub(crate) mod ignore;
mod instantiate;
pub(crate) mod least;
pub(crate) mod moments;
pub(crate) mod number;
#[cfg(not(target_os = "cuda"))]
#[doc(hidden)]
pub mod on_cpu;
pub(crate) mod run;
mod stats;
pub(crate) mod summary;

pub use builtin::{ArgMax, ArgMin, Max, Min, NO_INDEX, Sum, Xor};
pub use definition::Operator;
pub use ignore::{Ignore, Ignoring};
#[cfg(not(target_os = "cuda"))]
pub use instantiate::Reduction;
pub use number::{Integer, Number};
pub use stats::{Count, Mean, PartialStats, Stats, Variance};
pub use summary::{PartialSummary, Summary};
