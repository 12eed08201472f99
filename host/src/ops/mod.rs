//! The public operations. Each checks its arguments, then runs native code or a launch plan.

mod batch;
mod copy;
mod genetic;
mod reduce;
mod stencil;
mod tree;
mod upload;
mod xor_sum;
mod xor_sum_stream;

pub use batch::*;
pub use genetic::*;
pub use reduce::*;
pub use stencil::Float;
pub use tree::*;
pub use upload::Upload;
pub use xor_sum::XorSumTree;
