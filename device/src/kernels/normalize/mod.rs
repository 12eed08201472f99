//! Softmax, log-sum-exp and standardizing of rows. Each needs a few sums of a row before it can give any result.
//!
//! The values are cut into tiles of equal length, without regard to the rows. A block holds a tile on the chip, so a
//! row that lies within one is read once. See `all_reduce.rs`. Even rows that fit get tiles of whole rows, and that is
//! all.
//!
//! A row that crosses into another tile is read twice. Before the tiles run, its *part* in each tile is summed, and the
//! parts are merged in a fixed order. See `parts.rs`. So a giant row is spread over the whole GPU, and results repeat
//! bit for bit.

#![cfg(any(not(target_os = "cuda"), warpline_family = "normalize"))]

mod all_reduce;
mod gradient;
mod memory;
mod parts;
mod rows;
mod sums;
mod tile;
pub mod tuning;

pub use sums::{Method, Sums, finite, reciprocal};

pub use crate::function::exponential::INVERSE_FACTORIALS;

use crate::function::engine::{Cuts, typed};
use crate::{Slice, SliceMut, thread};

family_ptx!("normalize.ptx");

macro_rules! of_float {
    ($($float:ty: $parts:ident, $merge:ident, $softmax:ident, $standardize:ident, $empty:ident, $products:ident, $gradient:ident;)*) => {$(
        family_kernel! {
            /// Sums the parts of the rows that cross from one tile into another.
            ///
            /// # Safety
            /// As for `parts::sum`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $parts(method: Method, values: Slice<u8>, cuts: Cuts, parts: SliceMut<Sums>) {
                // SAFETY: passed on to the caller.
                unsafe { parts::sum::<$float>(method, values, cuts, parts) }
            }

            /// Merges the parts that lie `stride` tiles apart.
            ///
            /// # Safety
            /// As for `parts::merge`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $merge(method: Method, cuts: Cuts, stride: usize, parts: SliceMut<Sums>, out: SliceMut<u8>) {
                // SAFETY: passed on to the caller.
                unsafe { parts::merge::<$float>(method, cuts, stride, parts, out) }
            }

            /// Writes the softmax of each value, or the log-sum-exp of each row that lies within a tile.
            ///
            /// # Safety
            /// As for `rows::softmax`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $softmax(
                method: Method,
                values: Slice<u8>,
                cuts: Cuts,
                parts: Slice<Sums>,
                out: SliceMut<u8>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { rows::softmax::<$float>(method, values, cuts, parts, out) }
            }

            /// Writes the standard score of each value.
            ///
            /// # Safety
            /// As for `rows::standardize`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $standardize(
                _method: Method,
                values: Slice<u8>,
                cuts: Cuts,
                parts: Slice<Sums>,
                out: SliceMut<u8>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { rows::standardize::<$float>(values, cuts, parts, out) }
            }

            /// Sums the products in the parts of the rows that cross from one tile into another.
            ///
            /// # Safety
            /// As for `parts::sum_products`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $products(results: Slice<u8>, gradients: Slice<u8>, cuts: Cuts, parts: SliceMut<Sums>) {
                // SAFETY: passed on to the caller.
                unsafe { parts::sum_products::<$float>([results, gradients], cuts, parts) }
            }

            /// Writes the gradient of a softmax's input.
            ///
            /// # Safety
            /// As for `gradient::of_softmax`.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $gradient(
                results: Slice<u8>,
                gradients: Slice<u8>,
                cuts: Cuts,
                parts: Slice<Sums>,
                out: SliceMut<u8>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { gradient::of_softmax::<$float>([results, gradients], cuts, parts, out) }
            }

            /// Writes the log-sum-exp of each empty row from `first` on, with a thread for each row.
            ///
            /// # Safety
            /// `out` is aligned.
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub unsafe fn $empty(cuts: Cuts, first: usize, out: SliceMut<u8>) {
                // SAFETY: passed on to the caller.
                let (row, out) = (first + thread::index_1d(), unsafe { typed::<$float, _>(out) });
                if row < out.len() && cuts.start(row) == cuts.start(row + 1) {
                    out.write(row, <$float>::NEG_INFINITY);
                }
            }
        }
    )*};
}

of_float! {
    f32: sum_parts_f32, merge_parts_f32, softmax_f32, standardize_f32, empty_rows_f32, sum_products_f32, softmax_gradient_f32;
    f64: sum_parts_f64, merge_parts_f64, softmax_f64, standardize_f64, empty_rows_f64, sum_products_f64, softmax_gradient_f64;
}
