//! Which kernels of the table serve each built-in operator and type.

use super::operators::{ArgLeast, Everything, InColumns, Moment, Plus};
use super::table::with_kernel_table;
use super::{columns, rows, scan};
use crate::operator::engine::{self, OperatorKernel};
use crate::operator::ignore::BuiltIn;
use crate::operator::least::{Least, ascending, descending};
use crate::operator::{
    ArgMax, ArgMin, Count, Ignore, Ignoring, Max, Mean, Min, Number, PartialStats, Reduction, Stats, Sum,
    Variance, Xor,
};

/// An operator that the table lists for `T`.
trait Listed<T> {
    fn rows_kernel(self) -> OperatorKernel<engine::rows::Params>;
    fn columns_kernel(self) -> OperatorKernel<engine::columns::Params>;
    fn scan_kernel(self) -> OperatorKernel<engine::scan::Params>;
}

macro_rules! list {
    ($($operator:ident, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {$(
        impl Listed<$value> for Ignoring<$operator> {
            crate::__bind_kernels!(rows_kernel: rows, $value, rows::$rows);
            crate::__bind_kernels!(scan_kernel: scan, $value, scan::$scan);

            #[inline]
            fn columns_kernel(self) -> OperatorKernel<engine::columns::Params> {
                let operator: Ignoring<<$operator as InColumns<$value>>::Operator> = bytemuck::cast(self);
                // SAFETY: only warpline's launch plans get the handle.
                OperatorKernel::new::<$value, _>(operator, unsafe { columns::$columns() })
            }
        }
    )*};
}
with_kernel_table!(list);
// A sum that wraps has the same bits with and without a sign.
list! { Plus, i64 => sum_u64_rows, sum_u64_columns, sum_u64_scan; }

/// Has the kernels of a listed operator, on values of the type `$bits`, serve `$operator`.
macro_rules! serve {
    ($($operator:ident, $value:ty => $listed:expr, $bits:ty;)*) => {$(
        // SAFETY: the listed kernels take values and give outputs of the same sizes.
        unsafe impl Reduction<$value> for $operator {
            serve!(rows_kernel, rows, $listed, $bits);
            serve!(columns_kernel, columns, $listed, $bits);
            serve!(scan_kernel, scan, $listed, $bits);
        }
    )*};
    ($method:ident, $engine:ident, $listed:expr, $bits:ty) => {
        #[inline]
        fn $method(self) -> OperatorKernel<engine::$engine::Params> {
            let mut kernel = Listed::<$bits>::$method(Ignoring::new($listed, Ignore::Nothing));
            kernel.is_relative = true;
            kernel
        }
    };
}

macro_rules! ignoring {
    ($($method:ident: $engine:ident),*) => {$(
        #[inline]
        fn $method(self) -> OperatorKernel<engine::$engine::Params> {
            let mut kernel = self.operator.$method();
            kernel.settings[0] = self.limit;
            kernel
        }
    )*};
}

// SAFETY: these are the operator's own kernels, whose first setting is what to ignore.
unsafe impl<T: Number, O: BuiltIn + Reduction<T>> Reduction<T> for Ignoring<O> {
    ignoring!(rows_kernel: rows, columns_kernel: columns, scan_kernel: scan);
}

macro_rules! number {
    ($type:ident, $name:ident, $sum:ident, $bits:ident, $($other_columns:tt)*) => {
        serve! {
            Sum, $type => Plus, $type;
            Min, $type => Least(ascending::<$type>()), $bits;
            Max, $type => Least(descending::<$type>()), $bits;
            ArgMin, $type => ArgLeast(ascending::<$type>()), $bits;
            ArgMax, $type => ArgLeast(descending::<$type>()), $bits;
            Count, $type => Moment::COUNT, $type;
            Mean, $type => Moment::MEAN, $type;
            Variance, $type => Moment::VARIANCE, $type;
            Stats, $type => Everything, $type;
            PartialStats, $type => Everything, $type;
        }
    };
}
crate::__element_types!(numbers => number);

macro_rules! integer {
    ($type:ident, $name:ident, $sum:ident, $bits:ident, $($other_columns:tt)*) => {
        serve! { Xor, $type => Xor, $bits; }
    };
}
crate::__element_types!(integer_numbers => integer);
