//! Mapping: a result for each value, alone or fused with a reduction of each row.

mod apply;
mod binding;
mod cpu;
mod input;
mod operand;
mod plan;
mod reduce;

pub(crate) use apply::run as map_rows;
pub(crate) use cpu::pieces;
pub(crate) use input::{Input, check_output};
pub(crate) use operand::AsOperand;
pub use operand::{Operand, PerColumn, PerRow};
pub(crate) use operand::{Operands, Supply};
pub(crate) use plan::DeviceCuts;
pub use warpline_device::function::{
    Binary, Cast, Compare, Function, MapReduction, Mapping, Position, Unary,
};
