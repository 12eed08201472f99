//! Turning an operator into kernels.

#[cfg(not(target_os = "cuda"))]
use super::Operator;
#[cfg(not(target_os = "cuda"))]
use super::engine::{OperatorKernel, columns, rows, scan};

/// An [`Operator`] that has kernels for `T`: a built-in one, or one of
/// [`operator_kernels!`](crate::operator_kernels).
///
/// # Safety
/// Only warpline and that macro implement this trait.
#[cfg(not(target_os = "cuda"))]
#[diagnostic::on_unimplemented(note = "`operator_kernels!` declares the kernels of an operator")]
pub unsafe trait Reduction<T>: Operator<T> {
    #[doc(hidden)]
    fn rows_kernel(self) -> OperatorKernel<rows::Params>;
    #[doc(hidden)]
    fn columns_kernel(self) -> OperatorKernel<columns::Params>;
    #[doc(hidden)]
    fn scan_kernel(self) -> OperatorKernel<scan::Params>;
}

/// Declares the kernels of an [`Operator`](crate::operator::Operator) for one type of value, so
/// that every reduce and scan of warpline takes it, on every device.
///
/// `operator_kernels!(Operator, Value => rows, columns, scan)` ends in names for the three kernels,
/// which must be unique in the crate. Deriving `Pod` needs `bytemuck` with its `derive` feature.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
/// use warpline_device::{operator::Operator, operator_kernels};
///
/// /// Counts the values above a limit.
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// #[repr(C)]
/// pub struct Above(pub f32);
///
/// impl Operator<f32> for Above {
///     type State = u64;
///     type Output = u64;
///
///     fn identity(self) -> u64 { 0 }
///     fn lift(self, value: f32, _index: u64) -> u64 { (value > self.0).into() }
///     fn combine(self, left: u64, right: u64) -> u64 { left + right }
///     fn finish(self, count: u64, _origin: u64) -> u64 { count }
/// }
///
/// operator_kernels!(Above, f32 => above_rows, above_columns, above_scan);
///
/// let device = warpline::Device::emulator();
/// assert_eq!(device.reduce(&device.upload(&[0.5, 2.0, 3.0])?, Above(1.0))?, 2);
/// # Ok::<(), warpline::Error>(())
/// ```
#[macro_export]
macro_rules! operator_kernels {
    ($operator:ty, $value:ty => $rows:ident, $columns:ident, $scan:ident $(,)?) => {
        $crate::__operator_kernel!(rows [$crate::__embedded_ptx!()] $rows, $operator, $value);
        $crate::__operator_kernel!(columns [$crate::__embedded_ptx!()] $columns, $operator, $value);
        $crate::__operator_kernel!(scan [$crate::__embedded_ptx!()] $scan, $operator, $value);

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the three kernels were made for this operator and this type.
        unsafe impl $crate::operator::Reduction<$value> for $operator {
            $crate::__bind_kernels!($value => $rows, $columns, $scan);
        }
    };
}

/// The methods that give an operator's three kernels. They are separate and inlined, so that a program
/// compiles and links only the kernels that it uses.
#[doc(hidden)]
#[macro_export]
macro_rules! __bind_kernels {
    ($value:ty => $rows:path, $columns:path, $scan:path) => {
        $crate::__bind_kernels!(rows_kernel: rows, $value, $rows);
        $crate::__bind_kernels!(columns_kernel: columns, $value, $columns);
        $crate::__bind_kernels!(scan_kernel: scan, $value, $scan);
    };
    ($method:ident: $engine:ident, $value:ty, $kernel:path) => {
        #[inline]
        fn $method(self) -> $crate::operator::engine::OperatorKernel<$crate::operator::engine::$engine::Params> {
            // SAFETY: only warpline's launch plans get the handle.
            $crate::operator::engine::OperatorKernel::new::<$value, Self>(self, unsafe { $kernel() })
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __operator_kernel {
    (rows $($rest:tt)*) => {
        $crate::__operator_kernel!(@ rows(
            offsets: $crate::Slice<::core::primitive::u64>, shape: $crate::operator::engine::rows::RowShape,
            scratch: $crate::SliceMut<::core::primitive::u8>, tally: $crate::SliceMut<::core::primitive::u64>
        ) $($rest)*);
    };
    (columns $($rest:tt)*) => {
        $crate::__operator_kernel!(@ columns(
            entries: $crate::Slice<$crate::operator::engine::columns::Entry>,
            rows: $crate::Slice<::core::primitive::u64>,
            panels: $crate::Slice<$crate::operator::engine::columns::Panel>,
            jobs: $crate::Slice<::core::primitive::u32>, pass: $crate::operator::engine::columns::Pass,
            states: $crate::SliceMut<::core::primitive::u8>
        ) $($rest)*);
    };
    (scan $($rest:tt)*) => {
        $crate::__operator_kernel!(@ scan(
            starts: $crate::Slice<::core::primitive::u32>, even: ::core::primitive::u64,
            board: $crate::SliceMut<::core::primitive::u64>
        ) $($rest)*);
    };
    (@ $engine:ident($($param:ident: $type:ty),*) $ptx:tt $name:ident, $operator:ty, $value:ty) => {
        $crate::__kernel! {
            $ptx
            /// # Safety
            /// Only warpline's launch plans may launch this.
            #[doc(hidden)]
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub [unsafe] [
                $value,
                $operator,
                <$operator as $crate::operator::Operator<$value>>::State,
                <$operator as $crate::operator::Operator<$value>>::Output
            ] $name(
                settings: $crate::operator::engine::Settings,
                values: $crate::Slice<::core::primitive::u8>,
                $($param: $type,)*
                out: $crate::SliceMut<::core::primitive::u8>,
            ) {
                // SAFETY: the launch plans keep to the body's rules.
                unsafe {
                    $crate::operator::engine::$engine::run::<$value, $operator>((settings, values, $($param,)* out))
                }
            }
        }
    };
}
