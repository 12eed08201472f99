//! Turning an operator into kernels.

#[cfg(not(target_os = "cuda"))]
pub use host::{Kernels, Reduction};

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
        $crate::__operator_kernel!(rows $rows, $operator, $value);
        $crate::__operator_kernel!(columns $columns, $operator, $value);
        $crate::__operator_kernel!(scan $scan, $operator, $value);

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the three kernels were made for this operator and this type.
        unsafe impl $crate::operator::Reduction<$value> for $operator {
            fn kernels(self) -> $crate::operator::engine::Kernels {
                // SAFETY: only warpline's launch plans get the handles.
                unsafe { $crate::operator::engine::Kernels::new::<$value, Self>(self, $rows(), $columns(), $scan()) }
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __operator_kernel {
    (rows $($rest:tt)*) => {
        $crate::__operator_kernel!(@ rows(
            offsets: $crate::Slice<::core::primitive::u64>, share: ::core::primitive::u64,
            scratch: $crate::SliceMut<::core::primitive::u8>, tally: $crate::SliceMut<::core::primitive::u64>
        ) $($rest)*);
    };
    (columns $($rest:tt)*) => {
        $crate::__operator_kernel!(@ columns(
            offsets: $crate::Slice<::core::primitive::u64>, index: $crate::Slice<::core::primitive::u64>,
            level: $crate::operator::engine::columns::Level, pass: $crate::operator::engine::columns::Pass,
            states: $crate::SliceMut<::core::primitive::u8>
        ) $($rest)*);
    };
    (scan $($rest:tt)*) => {
        $crate::__operator_kernel!(@ scan(
            starts: $crate::Slice<::core::primitive::u32>, board: $crate::SliceMut<::core::primitive::u64>
        ) $($rest)*);
    };
    (@ $engine:ident($($param:ident: $type:ty),*) $name:ident, $operator:ty, $value:ty) => {
        $crate::__kernel! {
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

#[cfg(not(target_os = "cuda"))]
mod host {
    use crate::Kernel;
    use crate::operator::Operator;
    use crate::operator::engine::{Settings, columns, rows, scan};

    /// An [`Operator`] that has kernels for `T`: a built-in one, or one of
    /// [`operator_kernels!`](crate::operator_kernels).
    ///
    /// # Safety
    /// Only warpline and that macro implement this trait.
    #[diagnostic::on_unimplemented(note = "`operator_kernels!` declares the kernels of an operator")]
    pub unsafe trait Reduction<T>: Operator<T> {
        #[doc(hidden)]
        fn kernels(self) -> Kernels;
    }

    /// An operator's kernels, and what a launch plan must know about it.
    #[derive(Clone, Copy)]
    #[doc(hidden)]
    #[non_exhaustive]
    pub struct Kernels {
        handles: Handles,
        pub settings: Settings,
        pub value_bytes: usize,
        pub state_bytes: usize,
        pub output_bytes: usize,
        pub scan_tile: usize,
    }

    /// The kernels themselves, which check nothing.
    #[derive(Clone, Copy)]
    pub struct Handles {
        pub rows: Kernel<rows::Params>,
        pub columns: Kernel<columns::Params>,
        pub scan: Kernel<scan::Params>,
    }

    impl Kernels {
        /// ```compile_fail,E0133
        /// use warpline_device::operator::{Reduction, Sum};
        /// Reduction::<f32>::kernels(Sum).handles();
        /// ```
        ///
        /// # Safety
        /// Only warpline's launch plans may launch these.
        pub unsafe fn handles(&self) -> Handles {
            self.handles
        }

        /// Bundles kernels that were made for `T` and `O`.
        pub fn new<T, O: Operator<T>>(
            operator: O,
            rows: Kernel<rows::Params>,
            columns: Kernel<columns::Params>,
            scan: Kernel<scan::Params>,
        ) -> Self {
            let mut settings = Settings::default();
            bytemuck::bytes_of_mut(&mut settings)[..size_of::<O>()]
                .copy_from_slice(bytemuck::bytes_of(&operator));
            Self {
                handles: Handles { rows, columns, scan },
                settings,
                value_bytes: size_of::<T>(),
                state_bytes: size_of::<O::State>(),
                output_bytes: size_of::<O::Output>(),
                scan_tile: scan::tile_len::<T, O>(),
            }
        }
    }
}
