//! Reductions and scans.

use pyo3::prelude::*;
use warpline::{ArgMax, ArgMin, Count, Device, Max, Mean, Min, Per, Pod, Reduction, Sum, Variance};

use crate::error::{Result, invalid};
use crate::layout::Layout;
use crate::names;
use crate::stream::Stream;
use crate::tensor::Tensor;

/// The arrays of one call, and the parts that it folds.
struct Fold<'a> {
    device: &'a Device,
    values: &'a Tensor,
    out: &'a mut Tensor,
    layout: &'a Layout,
    per: Per,
}

/// Defines a method that calls the library's operation for its `per`.
macro_rules! fold {
    ($name:ident: $all:ident, $rows:ident, $columns:ident, $files:ident, $file_columns:ident) => {
        fn $name<T: Pod + Sync, O: Reduction<T>>(self, operator: O) -> Result<()> {
            let Self { device, values, out, layout, per } = self;
            let out = out.view_mut(device)?;
            match per {
                Per::Group => layout.with_files(device, values, |files| Ok(files.$files(operator, out)?)),
                Per::GroupColumn => {
                    layout.with_files(device, values, |files| Ok(files.$file_columns(operator, out)?))
                }
                _ => layout.with_rows(device, values, |rows| {
                    Ok(match per {
                        Per::Row => device.$rows(rows, operator, out),
                        Per::Column => device.$columns(rows, operator, out),
                        _ => device.$all(rows.values(), operator, out),
                    }?)
                }),
            }
        }
    };
}

impl Fold<'_> {
    fold!(reduce: reduce_into, reduce_rows_into, reduce_columns_into, reduce_groups_into, reduce_group_columns_into);
    fold!(scan: scan_into, scan_rows_into, scan_columns_into, scan_groups_into, scan_group_columns_into);
}

/// Defines a function that takes these operators by name.
macro_rules! by_name {
    ($method:ident: $($name:literal => $operator:ident),*) => {
        #[pyfunction]
        pub fn $method(
            py: Python,
            stream: &Stream,
            values: Tensor,
            mut out: Tensor,
            layout: &Layout,
            operator: &str,
            per: &str,
            skip_nan: bool,
        ) -> Result<()> {
            let (per, ignore) = (names::per(per)?, names::ignore(skip_nan));
            stream.run(py, |device| {
                let fold = Fold { device, values: &values, out: &mut out, layout, per };
                with_type!(numbers, values.dtype, T => match operator {
                    $($name => fold.$method::<T, _>($operator.ignoring(ignore)),)*
                    _ => Err(invalid(format_args!("there is no operator {operator:?}"))),
                })
            })
        }
    };
}

by_name!(
    reduce: "sum" => Sum, "min" => Min, "max" => Max, "argmin" => ArgMin, "argmax" => ArgMax, "count" => Count,
    "mean" => Mean, "var" => Variance
);
by_name!(scan: "sum" => Sum, "min" => Min, "max" => Max);
