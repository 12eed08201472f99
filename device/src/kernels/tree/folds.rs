//! The kernels of the built-in folds, and which of them serve each operator and type.

use super::PTX;
use super::sums::{Leaves, Steps, Terms};
use crate::kernel::Ptx;
use crate::operator::least::Least;

macro_rules! declare {
    ($($operator:ty, $value:ident => $subtrees:ident, $paths:ident;)*) => {$(
        crate::__tree_kernel!(subtrees [Ptx::Family(PTX)] [] $subtrees, $operator, $value);
        crate::__tree_kernel!(paths [Ptx::Family(PTX)] [] $paths, $operator, $value);

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the two kernels were made for this operator and this type.
        unsafe impl crate::TreeReduction<$value> for $operator {
            crate::__bind_tree_kernels!($value => $subtrees, $paths);
        }
    )*};
}

declare! {
    Terms, u8 => sum_u8_subtrees, sum_u8_paths;
    Terms, i32 => sum_i32_subtrees, sum_i32_paths;
    Terms, u32 => sum_u32_subtrees, sum_u32_paths;
    Terms, u64 => sum_u64_subtrees, sum_u64_paths;
    Terms, f32 => sum_f32_subtrees, sum_f32_paths;
    Terms, f64 => sum_f64_subtrees, sum_f64_paths;
    Least, u8 => least_u8_subtrees, least_u8_paths;
    Least, u32 => least_u32_subtrees, least_u32_paths;
    Least, u64 => least_u64_subtrees, least_u64_paths;
    Least, f32 => least_f32_subtrees, least_f32_paths;
    Least, f64 => least_f64_subtrees, least_f64_paths;
}

crate::__tree_kernel!(paths [Ptx::Family(PTX)] [] depths, Steps, u32);
crate::__tree_kernel!(subtrees [Ptx::Family(PTX)] [] leaves, Leaves, u32);

#[cfg(not(target_os = "cuda"))]
mod reductions {
    use super::{Terms, sum_u64_paths, sum_u64_subtrees};
    use crate::TreeReduction;
    use crate::operator::engine::OperatorKernel;
    use crate::operator::least::{Least, ascending, descending};
    use crate::operator::{Max, Min, Operator, Sum};
    use crate::tree::fold::{paths, subtrees};

    // SAFETY: a sum that wraps has the same bits with and without a sign.
    unsafe impl TreeReduction<i64> for Terms {
        crate::__bind_tree_kernels!(i64 => sum_u64_subtrees, sum_u64_paths);
    }

    /// Has the kernels of `$compiled`, on values of the type `$bits`, serve `$operator`.
    macro_rules! serve {
        ($($operator:ident, $value:ty => $compiled:expr, $bits:ty, $for_cpu:expr;)*) => {$(
            // SAFETY: those kernels take values and give outputs of the same sizes.
            unsafe impl TreeReduction<$value> for $operator {
                #[inline]
                fn __subtrees_kernel(self) -> OperatorKernel<subtrees::Params> {
                    TreeReduction::<$bits>::__subtrees_kernel($compiled)
                }
                #[inline]
                fn __paths_kernel(self) -> OperatorKernel<paths::Params> {
                    TreeReduction::<$bits>::__paths_kernel($compiled)
                }
                #[inline]
                fn __for_cpu(self) -> impl Operator<$value, Output = Self::Output> {
                    $for_cpu
                }
            }
        )*};
    }

    macro_rules! number {
        ($type:ident, $name:ident, $sum:ident, $bits:ident, $($other_columns:tt)*) => {
            serve! {
                Sum, $type => Terms, $type, Terms;
                Min, $type => Least(ascending::<$type>()), $bits, Min;
                Max, $type => Least(descending::<$type>()), $bits, Max;
            }
        };
    }
    crate::__element_types!(numbers => number);
}
