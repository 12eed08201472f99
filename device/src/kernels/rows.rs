//! Reducing rows, groups and whole arrays with each built-in operator.

use crate::operator::shared_kernels::{ArgLeast, Least, Moment};
use crate::operator::table::with_kernel_table;
use crate::operator::{Stats, Sum, Xor};

macro_rules! declare {
    ($($operator:ty, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {
        $(crate::__operator_kernel!(rows $rows, $operator, $value);)*
    };
}
with_kernel_table!(declare);
