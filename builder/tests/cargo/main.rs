//! Builds small packages with cargo, as a user would.
//!
//! The ignored tests need the PTX tools: `WARPLINE_TOOLCHAIN=DIR cargo test -p warpline-builder -- --ignored`.
#![cfg(target_os = "linux")]

mod errors;
mod options;
mod sandbox;
mod sources;
mod staleness;
mod toolchains;
