//! The entries of the kernels that work in tiles, which take blocks of [`THREADS`].

use super::PTX;
use super::operators::{Max, Min, Sum};
use super::runs::{self, Run};
use super::tuning::{RUN, THREADS, blocks_at_once};
use super::{paths, subtrees};
#[cfg(not(target_os = "cuda"))]
use crate::Kernel;
use crate::{Pod, Slice, SliceMut, thread};

/// The three kernels of sums along paths, with values from a `V`.
#[cfg(not(target_os = "cuda"))]
#[allow(clippy::type_complexity, reason = "these are the kernels' parameters")]
pub struct PathKernels<T, V> {
    /// Takes parents, ends and values; gives spines and links.
    pub spines: Kernel<(Slice<u32>, Slice<u32>, V, SliceMut<T>, SliceMut<u32>)>,
    /// Takes spines and links; gives carries.
    pub join: Kernel<(Slice<T>, Slice<u32>, SliceMut<T>)>,
    /// Takes parents, values, spines and carries; gives the results.
    pub finish: Kernel<(Slice<u32>, V, Slice<T>, Slice<T>, SliceMut<T>)>,
}

/// The three kernels of a reduction over subtrees.
#[cfg(not(target_os = "cuda"))]
#[allow(clippy::type_complexity, reason = "these are the kernels' parameters")]
pub struct SubtreeKernels<T> {
    /// Takes values; gives prefixes and the pyramid's first level.
    pub totals: Kernel<(Slice<T>, SliceMut<T>, SliceMut<T>)>,
    /// Completes the pyramid.
    pub pyramid: Kernel<(SliceMut<T>,)>,
    /// Takes ends, values, prefixes and the pyramid; gives the results.
    pub finish: Kernel<(Slice<u32>, Slice<T>, Slice<T>, Slice<T>, SliceMut<T>)>,
}

macro_rules! path_entries {
    ($($operation:ident($type:ty, $source:ty, $read:expr): $spines:ident $join:ident $finish:ident;)*) => {$(
        family_kernel! {
            fn $spines(parents: Slice<u32>, ends: Slice<u32>, values: $source, spines: SliceMut<$type>, links: SliceMut<u32>) {
                thread::launch_bounds::<THREADS, 4>();
                paths::spines(parents, ends, #[inline(always)] |first| $read(values, first), spines, links);
            }

            fn $join(spines: Slice<$type>, links: Slice<u32>, carries: SliceMut<$type>) {
                thread::launch_bounds::<THREADS, 1>();
                paths::join(spines, links, carries);
            }

            fn $finish(parents: Slice<u32>, values: $source, spines: Slice<$type>, carries: Slice<$type>, results: SliceMut<$type>) {
                thread::launch_bounds::<THREADS, { blocks_at_once::<$type>() }>();
                paths::finish(parents, #[inline(always)] |first| $read(values, first), spines, carries, results);
            }
        }

        /// The kernels of this sum along paths.
        #[cfg(not(target_os = "cuda"))]
        pub fn $operation() -> PathKernels<$type, $source> {
            PathKernels { spines: $spines(), join: $join(), finish: $finish() }
        }
    )*};
}

macro_rules! subtree_entries {
    ($($operation:ident($type:ty, $operator:ty, $read:expr, $result:expr): $totals:ident $pyramid:ident $finish:ident;)*) => {$(
        family_kernel! {
            fn $totals(values: Slice<$type>, prefixes: SliceMut<$type>, pyramid: SliceMut<$type>) {
                thread::launch_bounds::<THREADS, 4>();
                subtrees::totals::<$type, $operator>(#[inline(always)] |first| $read(values, first), prefixes, pyramid);
            }

            fn $pyramid(pyramid: SliceMut<$type>) {
                subtrees::pyramid::<$type, $operator>(pyramid);
            }

            fn $finish(ends: Slice<u32>, values: Slice<$type>, prefixes: Slice<$type>, pyramid: Slice<$type>, results: SliceMut<$type>) {
                thread::launch_bounds::<THREADS, { blocks_at_once::<$type>() }>();
                subtrees::finish::<$type, $operator>(ends, #[inline(always)] |first| $read(values, first), prefixes, pyramid, $result, results);
            }
        }

        /// The kernels of this reduction over subtrees.
        #[cfg(not(target_os = "cuda"))]
        pub fn $operation() -> SubtreeKernels<$type> {
            SubtreeKernels { totals: $totals(), pyramid: $pyramid(), finish: $finish() }
        }
    )*};
}

path_entries! {
    depths(u32, u32, each): depths_spines depths_join depths_finish;
    distances_f32(f32, Slice<f32>, stored): distances_f32_spines distances_f32_join distances_f32_finish;
    distances_f64(f64, Slice<f64>, stored): distances_f64_spines distances_f64_join distances_f64_finish;
    distances_u64(u64, Slice<u64>, stored): distances_u64_spines distances_u64_join distances_u64_finish;
}

subtree_entries! {
    leaves(u32, Sum, is_leaf, total): leaves_totals leaves_pyramid leaves_finish;
    heights(u32, Max, stored, u32::wrapping_sub): heights_totals heights_pyramid heights_finish;
    sum_f32(f32, Sum, stored, total): sum_f32_totals sum_f32_pyramid sum_f32_finish;
    min_f32(f32, Min, stored, total): min_f32_totals min_f32_pyramid min_f32_finish;
    max_f32(f32, Max, stored, total): max_f32_totals max_f32_pyramid max_f32_finish;
    sum_f64(f64, Sum, stored, total): sum_f64_totals sum_f64_pyramid sum_f64_finish;
    min_f64(f64, Min, stored, total): min_f64_totals min_f64_pyramid min_f64_finish;
    max_f64(f64, Max, stored, total): max_f64_totals max_f64_pyramid max_f64_finish;
    sum_u64(u64, Sum, stored, total): sum_u64_totals sum_u64_pyramid sum_u64_finish;
    min_u64(u64, Min, stored, total): min_u64_totals min_u64_pyramid min_u64_finish;
    max_u64(u64, Max, stored, total): max_u64_totals max_u64_pyramid max_u64_finish;
    min_i64(i64, Min, stored, total): min_i64_totals min_i64_pyramid min_i64_finish;
    max_i64(i64, Max, stored, total): max_i64_totals max_i64_pyramid max_i64_finish;
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn stored<T: Pod>(values: Slice<T>, first: u32) -> Run<T> {
    runs::read(values, first, T::zeroed())
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn each(value: u32, _: u32) -> Run<u32> {
    [value; RUN]
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn is_leaf(ends: Slice<u32>, first: u32) -> Run<u32> {
    let mut run = runs::read(ends, first, 0);
    for item in 0..RUN {
        run[item] = u32::from(run[item] == first + item as u32 + 1);
    }
    run
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn total<T>(total: T, _own: T) -> T {
    total
}
