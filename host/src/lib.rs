//! Flatten once, move once, compute at memory bandwidth.

#![deny(unsafe_code)]

mod data;
mod error;
pub mod io;

pub use bytemuck::Pod;
pub use data::*;
pub use error::{Error, Result};
