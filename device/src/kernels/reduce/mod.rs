//! The kernels of the built-in operators.
//!
//! Their bodies and their tuning are in [`operator::engine`](crate::operator::engine), which users' operators
//! share. Each of the three engines is a family of its own, because most programs use only one.

pub mod column_index;
pub mod columns;
mod narrow;
mod operators;
#[cfg(not(target_os = "cuda"))]
mod reductions;
pub mod rows;
pub mod scan;
mod table;
