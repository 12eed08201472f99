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

pub use batch::CopyRange;
pub(crate) use genetic::CutSource;
pub use genetic::{Cuts, Fitness, Gene, Mutation, Parents, Seed, Tournament};
pub use reduce::{
    ArgMax, ArgMin, Count, DeviceJagged, DeviceJagged3, DeviceRows, Integer, Max, Mean, Min, NO_INDEX,
    Number, Operator, Reduction, Stats, Sum, Summary, Variance, Xor,
};
pub use stencil::StencilValue;
pub(crate) use tree::Structure;
pub use tree::{DeviceTree, TreeValue};
pub use upload::Upload;
pub use xor_sum::XorSumTree;
#[doc(hidden)]
pub use xor_sum_stream::StreamTimes;
