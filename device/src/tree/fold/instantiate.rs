//! Turning an operator into kernels for trees.

#[cfg(not(target_os = "cuda"))]
use {
    super::{paths, subtrees},
    crate::operator::Operator,
    crate::operator::engine::OperatorKernel,
};

/// An [`Operator`] that has kernels for a tree's values of type `T`: [`Sum`](crate::operator::Sum),
/// [`Min`](crate::operator::Min) or [`Max`](crate::operator::Max) of any [`Number`](crate::operator::Number), or one of
/// [`tree_kernels!`](crate::tree_kernels).
///
/// # Safety
/// Only warpline and that macro implement this trait.
#[cfg(not(target_os = "cuda"))]
#[diagnostic::on_unimplemented(note = "`tree_kernels!` declares an operator's kernels for trees")]
pub unsafe trait TreeReduction<T>: Operator<T> {
    #[doc(hidden)]
    fn __subtrees_kernel(self) -> OperatorKernel<subtrees::Params>;
    #[doc(hidden)]
    fn __paths_kernel(self) -> OperatorKernel<paths::Params>;

    /// The operator with which the CPU gets the results of those kernels.
    #[doc(hidden)]
    #[inline]
    fn __for_cpu(self) -> impl Operator<T, Output = Self::Output> {
        self
    }
}

/// Declares the kernels with which an [`Operator`](crate::operator::Operator) folds the subtrees and the root paths of
/// a tree, for one type of value and on every device.
///
/// `tree_kernels!(Operator, Value => subtrees, paths)` ends in names for the two kernels, which must be unique in the
/// crate. It may stand beside the operator's [`operator_kernels!`](crate::operator_kernels), or alone.
///
/// The `index` of a value is its node's number, and the `origin` is 0. In a fold of paths, a state holds a stretch of
/// one path. In a fold of subtrees it holds any consecutive nodes, which may belong to several trees of the forest.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
/// use warpline::{NO_NODE, Tree};
/// use warpline_device::{operator::Operator, tree_kernels};
///
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// #[repr(C)]
/// pub struct Product;
///
/// impl Operator<f32> for Product {
///     type State = f32;
///     type Output = f32;
///
///     fn identity(self) -> f32 { 1.0 }
///     fn lift(self, value: f32, _node: u64) -> f32 { value }
///     fn combine(self, left: f32, right: f32) -> f32 { left * right }
///     fn finish(self, product: f32, _origin: u64) -> f32 { product }
/// }
///
/// tree_kernels!(Product, f32 => product_subtrees, product_paths);
///
/// let device = warpline::Device::emulator();
/// let shares = device.upload(Tree::from_parents(&[NO_NODE, 0, 1], &[1.0, 0.5, 0.25])?)?;
/// assert_eq!(device.reduce_root_paths(&shares, shares.values(), Product)?.download()?, [1.0, 0.5, 0.125]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[macro_export]
macro_rules! tree_kernels {
    ($operator:ty, $value:ty => $subtrees:ident, $paths:ident $(,)?) => {
        $crate::__tree_kernel!(subtrees [$crate::__embedded_ptx!()] [inline] $subtrees, $operator, $value);
        $crate::__tree_kernel!(paths [$crate::__embedded_ptx!()] [inline] $paths, $operator, $value);

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the two kernels were made for this operator and this type.
        unsafe impl $crate::TreeReduction<$value> for $operator {
            $crate::__bind_tree_kernels!($value => $subtrees, $paths);
        }
    };
}

/// The methods that give an operator's two kernels.
#[doc(hidden)]
#[macro_export]
macro_rules! __bind_tree_kernels {
    ($value:ty => $subtrees:path, $paths:path) => {
        $crate::__bind_tree_kernels!(__subtrees_kernel: subtrees, $value, $subtrees);
        $crate::__bind_tree_kernels!(__paths_kernel: paths, $value, $paths);
    };
    ($method:ident: $engine:ident, $value:ty, $kernel:path) => {
        #[inline]
        fn $method(self) -> $crate::operator::engine::OperatorKernel<$crate::__tree_fold::$engine::Params> {
            // SAFETY: only warpline's launch plans get the handle.
            $crate::operator::engine::OperatorKernel::new::<$value, Self>(self, unsafe { $kernel() })
        }
    };
}

/// One kernel. The second list has attributes for its handle on the host.
#[doc(hidden)]
#[macro_export]
macro_rules! __tree_kernel {
    (subtrees $($rest:tt)*) => {
        $crate::__tree_kernel!(@ subtrees(
            ends: $crate::Slice<::core::primitive::u32>, values: $crate::Slice<::core::primitive::u8>,
            prefixes: $crate::SliceMut<::core::primitive::u8>, pyramid: $crate::SliceMut<::core::primitive::u8>
        ) $($rest)*);
    };
    (paths $($rest:tt)*) => {
        $crate::__tree_kernel!(@ paths(
            zero_roots: ::core::primitive::u32, parents: $crate::Slice<::core::primitive::u32>,
            ends: $crate::Slice<::core::primitive::u32>, marks: $crate::Slice<::core::primitive::u16>,
            values: $crate::Slice<::core::primitive::u8>, spines: $crate::SliceMut<::core::primitive::u8>,
            links: $crate::SliceMut<::core::primitive::u32>, exits: $crate::SliceMut<::core::primitive::u32>,
            in_group: $crate::SliceMut<::core::primitive::u8>, carries: $crate::SliceMut<::core::primitive::u8>
        ) $($rest)*);
    };
    (@ $engine:ident($($param:ident: $type:ty),*) $ptx:tt [$($on_host:meta)?] $name:ident, $operator:ty, $value:ty) => {
        $crate::__kernel! {
            $ptx
            /// # Safety
            /// Only warpline's launch plans may launch this.
            #[doc(hidden)]
            $(#[cfg_attr(not(target_os = "cuda"), $on_host)])?
            pub [unsafe] [
                $value,
                $operator,
                <$operator as $crate::operator::Operator<$value>>::State,
                <$operator as $crate::operator::Operator<$value>>::Output
            ] $name(
                settings: $crate::operator::engine::Settings,
                pass: ::core::primitive::u32,
                $($param: $type,)*
                out: $crate::SliceMut<::core::primitive::u8>,
            ) {
                const __STATE_BYTES: ::core::primitive::usize =
                    ::core::mem::size_of::<<$operator as $crate::operator::Operator<$value>>::State>();
                $crate::thread::launch_bounds::<
                    { $crate::__tree_fold::tuning::threads(__STATE_BYTES) },
                    { $crate::__tree_fold::tuning::blocks_at_once(__STATE_BYTES) },
                >();
                // SAFETY: the launch plans keep to the body's rules.
                unsafe {
                    $crate::__tree_fold::$engine::run::<$value, $operator>((settings, pass, $($param,)* out))
                }
            }
        }
    };
}
