//! Softmax, log-sum-exp and standardizing.

mod cpu;
mod methods;
mod plan;
mod real;

pub use real::ToFloat;
