//! Reducing rows, groups and whole arrays with each built-in operator.

#![cfg(any(not(target_os = "cuda"), warpline_family = "rows"))]

use super::operators::{ArgLeast, Everything, Moment, Plus};
use super::table::with_kernel_table;
use crate::kernel::Ptx;
use crate::operator::least::Least;
use crate::operator::{Ignoring, Xor};

family_ptx!("rows.ptx");

macro_rules! declare {
    ($($operator:ty, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {
        $(crate::__operator_kernel!(rows [Ptx::Family(PTX)] $rows, Ignoring<$operator>, $value);)*
    };
}
with_kernel_table!(declare);
