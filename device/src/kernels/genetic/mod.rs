//! The genetic kernels. The rules that turn draws into results are plain functions, which the CPU shares.

#![cfg(any(not(target_os = "cuda"), warpline_family = "genetic"))]

mod divisor;
pub mod elites;
pub mod gathered;
pub mod mixing;
pub mod mutation;
pub mod packed;
pub mod pairing;
pub mod part;
pub mod perturbation;
mod real;
pub mod recombination;
pub mod strided;
pub mod tournament;
pub mod tuning;
pub mod unaligned;

pub use divisor::Divisor;

family_ptx!("genetic.ptx");
