//! The kernels of the built-in operators, and which of them serves each operator and type.

/// Hands `$declare` every operator and type that has kernels, with the names of those.
#[allow(unused_macros)] // A user's GPU build holds none of them.
macro_rules! with_kernel_table {
    ($declare:ident) => {
        $declare! {
            Sum, u8 => sum_u8_rows, sum_u8_columns, sum_u8_scan;
            Sum, i32 => sum_i32_rows, sum_i32_columns, sum_i32_scan;
            Sum, u32 => sum_u32_rows, sum_u32_columns, sum_u32_scan;
            Sum, u64 => sum_u64_rows, sum_u64_columns, sum_u64_scan;
            Sum, f32 => sum_f32_rows, sum_f32_columns, sum_f32_scan;
            Sum, f64 => sum_f64_rows, sum_f64_columns, sum_f64_scan;
            Xor, u8 => xor_u8_rows, xor_u8_columns, xor_u8_scan;
            Xor, u32 => xor_u32_rows, xor_u32_columns, xor_u32_scan;
            Xor, u64 => xor_u64_rows, xor_u64_columns, xor_u64_scan;
            Least, u8 => least_u8_rows, least_u8_columns, least_u8_scan;
            Least, u32 => least_u32_rows, least_u32_columns, least_u32_scan;
            Least, u64 => least_u64_rows, least_u64_columns, least_u64_scan;
            Least, f32 => least_f32_rows, least_f32_columns, least_f32_scan;
            Least, f64 => least_f64_rows, least_f64_columns, least_f64_scan;
            ArgLeast, u8 => arg_least_u8_rows, arg_least_u8_columns, arg_least_u8_scan;
            ArgLeast, u32 => arg_least_u32_rows, arg_least_u32_columns, arg_least_u32_scan;
            ArgLeast, u64 => arg_least_u64_rows, arg_least_u64_columns, arg_least_u64_scan;
            ArgLeast, f32 => arg_least_f32_rows, arg_least_f32_columns, arg_least_f32_scan;
            ArgLeast, f64 => arg_least_f64_rows, arg_least_f64_columns, arg_least_f64_scan;
            Moment, u8 => moment_u8_rows, moment_u8_columns, moment_u8_scan;
            Moment, i32 => moment_i32_rows, moment_i32_columns, moment_i32_scan;
            Moment, u32 => moment_u32_rows, moment_u32_columns, moment_u32_scan;
            Moment, i64 => moment_i64_rows, moment_i64_columns, moment_i64_scan;
            Moment, u64 => moment_u64_rows, moment_u64_columns, moment_u64_scan;
            Moment, f32 => moment_f32_rows, moment_f32_columns, moment_f32_scan;
            Moment, f64 => moment_f64_rows, moment_f64_columns, moment_f64_scan;
            Stats, u8 => stats_u8_rows, stats_u8_columns, stats_u8_scan;
            Stats, i32 => stats_i32_rows, stats_i32_columns, stats_i32_scan;
            Stats, u32 => stats_u32_rows, stats_u32_columns, stats_u32_scan;
            Stats, i64 => stats_i64_rows, stats_i64_columns, stats_i64_scan;
            Stats, u64 => stats_u64_rows, stats_u64_columns, stats_u64_scan;
            Stats, f32 => stats_f32_rows, stats_f32_columns, stats_f32_scan;
            Stats, f64 => stats_f64_rows, stats_f64_columns, stats_f64_scan;
        }
    };
}
#[allow(unused_imports)]
pub(crate) use with_kernel_table;

#[cfg(not(target_os = "cuda"))]
mod host {
    use crate::kernels::{columns, rows, scan};
    use crate::operator::engine::Kernels;
    use crate::operator::shared_kernels::{ArgLeast, Least, Moment};
    use crate::operator::{ArgMax, ArgMin, Count, Max, Mean, Min, Reduction, Stats, Sum, Variance, Xor};

    /// An operator of the table. All of this is inlined, so a program compiles only what it uses.
    trait Listed<T> {
        fn listed(self) -> Kernels;
    }

    macro_rules! list {
        ($($operator:ident, $value:ty => $rows:ident, $columns:ident, $scan:ident;)*) => {$(
            impl Listed<$value> for $operator {
                #[inline]
                fn listed(self) -> Kernels {
                    // SAFETY: only the launch plans get the handles.
                    unsafe { Kernels::new::<$value, Self>(self, rows::$rows(), columns::$columns(), scan::$scan()) }
                }
            }
        )*};
    }
    with_kernel_table!(list);

    macro_rules! serve {
        ($($operator:ident, $value:ty => $listed:expr, $bits:ty;)*) => {$(
            // SAFETY: the listed kernels take values and give outputs of the same sizes.
            unsafe impl Reduction<$value> for $operator {
                #[inline]
                fn kernels(self) -> Kernels {
                    Listed::<$bits>::listed($listed)
                }
            }
        )*};
    }

    macro_rules! numbers {
        ($($value:ty: summed as $summed:ty, ordered as $ordered:ty, $ascending:expr, $descending:expr;)*) => {$(
            serve! {
                Sum, $value => Sum, $summed;
                Min, $value => Least($ascending), $ordered;
                Max, $value => Least($descending), $ordered;
                ArgMin, $value => ArgLeast($ascending), $ordered;
                ArgMax, $value => ArgLeast($descending), $ordered;
                Count, $value => Moment::COUNT, $value;
                Mean, $value => Moment::MEAN, $value;
                Variance, $value => Moment::VARIANCE, $value;
                Stats, $value => Stats, $value;
            }
        )*};
    }

    numbers! {
        u8: summed as u8, ordered as u8, 0, !0;
        i32: summed as i32, ordered as u32, 1 << 31, !(1 << 31);
        u32: summed as u32, ordered as u32, 0, !0;
        i64: summed as u64, ordered as u64, 1 << 63, !(1 << 63);
        u64: summed as u64, ordered as u64, 0, !0;
        f32: summed as f32, ordered as f32, 0, 1 << 31;
        f64: summed as f64, ordered as f64, 0, 1 << 63;
    }

    serve! {
        Xor, u8 => Xor, u8;
        Xor, i32 => Xor, u32;
        Xor, u32 => Xor, u32;
        Xor, i64 => Xor, u64;
        Xor, u64 => Xor, u64;
    }
}
