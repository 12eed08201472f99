//! The table of the kernels behind the built-in operators.

/// Hands `$declare` every operator and type that has kernels, with the names of those. The kernels are
/// compiled for the operator inside an [`Ignoring`](crate::operator::Ignoring).
#[allow(unused_macros)] // A user's GPU build holds none of them.
macro_rules! with_kernel_table {
    ($declare:ident) => {
        $declare! {
            Plus, u8 => sum_u8_rows, sum_u8_columns, sum_u8_scan;
            Plus, i32 => sum_i32_rows, sum_i32_columns, sum_i32_scan;
            Plus, u32 => sum_u32_rows, sum_u32_columns, sum_u32_scan;
            Plus, u64 => sum_u64_rows, sum_u64_columns, sum_u64_scan;
            Plus, f32 => sum_f32_rows, sum_f32_columns, sum_f32_scan;
            Plus, f64 => sum_f64_rows, sum_f64_columns, sum_f64_scan;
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
            Everything, u8 => stats_u8_rows, stats_u8_columns, stats_u8_scan;
            Everything, i32 => stats_i32_rows, stats_i32_columns, stats_i32_scan;
            Everything, u32 => stats_u32_rows, stats_u32_columns, stats_u32_scan;
            Everything, i64 => stats_i64_rows, stats_i64_columns, stats_i64_scan;
            Everything, u64 => stats_u64_rows, stats_u64_columns, stats_u64_scan;
            Everything, f32 => stats_f32_rows, stats_f32_columns, stats_f32_scan;
            Everything, f64 => stats_f64_rows, stats_f64_columns, stats_f64_scan;
        }
    };
}
pub(super) use with_kernel_table;
