//! The genetic kernels. The rules that turn draws into results are plain functions, which the CPU shares.

mod divisor;
pub mod mutation;
pub mod packed;
pub mod pairing;
pub mod strided;
pub mod tournament;

pub use divisor::Divisor;
