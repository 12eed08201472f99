//! The genetic kernels. The rules that turn draws into results are plain functions, which the CPU shares.

mod divisor;
pub mod mutation;
pub mod packed;
pub mod pairing;
pub mod part;
pub mod strided;
pub mod tournament;
pub mod unaligned;

pub use divisor::Divisor;
