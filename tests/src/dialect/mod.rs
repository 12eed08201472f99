//! Kernels in rust-cuda's dialect: on the host's two devices, and on a GPU through warpline and through cust.

#[macro_use]
pub mod runner;

mod memory;
mod numbers;
mod reports;
mod threads;

pub fn tests() -> Vec<crate::harness::Trial> {
    [memory::tests(), numbers::tests(), reports::tests(), threads::tests()].into_iter().flatten().collect()
}
