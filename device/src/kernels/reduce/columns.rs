//! Reducing and scanning columns with each built-in operator.

#![cfg(any(not(target_os = "cuda"), warpline_family = "columns"))]

use super::operators::{ArgLeast, Everything, InColumns, Moment, Plus};
use super::table::with_kernel_table;
use crate::kernel::Ptx;
use crate::operator::least::Least;
use crate::operator::{Ignoring, Xor};

family_ptx!("columns.ptx");

macro_rules! declare {
    ($($operator:ty, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {
        $(crate::__operator_kernel!(columns [Ptx::Family(PTX)] $columns, Ignoring<<$operator as InColumns<$value>>::Operator>, $value);)*
    };
}
with_kernel_table!(declare);
