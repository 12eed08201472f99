//! Softmax, log-sum-exp and standardizing.

mod binding;
mod cpu;
mod methods;
mod plan;
mod real;

pub use real::ToFloat;
