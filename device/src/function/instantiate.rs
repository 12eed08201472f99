//! Turning a function into kernels.

#[cfg(not(target_os = "cuda"))]
use {
    super::Position,
    super::engine::{KeyRange, MapKernel, fused},
    crate::operator::Operator,
    crate::operator::engine::OperatorKernel,
    bytemuck::Pod,
};

/// A function that has a kernel for `T`: a built-in one, or one of [`function_kernels!`](crate::function_kernels).
///
/// # Safety
/// Only warpline and that macro implement this trait.
#[cfg(not(target_os = "cuda"))]
#[diagnostic::on_unimplemented(note = "`function_kernels!` declares the kernels of a function")]
pub unsafe trait Mapping<T>: Copy + Send + Sync {
    /// What the function takes beside each value, or `()`.
    type Operand: Pod + Send + Sync;
    /// The result for a value.
    type Output: Pod + Send + Sync;

    #[doc(hidden)]
    const __USES_POSITION: bool = false;

    #[doc(hidden)]
    fn __kernel(self) -> MapKernel;

    /// Maps consecutive values on the CPU. If the function uses positions, they lie in one row from `first` on.
    #[doc(hidden)]
    fn __on_cpu(self, values: &[T], operands: &[Self::Operand], first: Position, out: &mut [Self::Output]);

    /// Why the function does not take a `T` after all, in one line.
    #[doc(hidden)]
    fn __refusal(self) -> Option<std::string::String> {
        None
    }

    /// The values for which a built-in comparison with `operand` holds.
    #[doc(hidden)]
    fn __range(self, _operand: Self::Operand) -> Option<KeyRange> {
        None
    }
}

/// A function that has a kernel in which the operator `O` reduces its results, from
/// [`function_kernels!`](crate::function_kernels).
///
/// # Safety
/// Only that macro implements this trait.
#[cfg(not(target_os = "cuda"))]
#[diagnostic::on_unimplemented(note = "list the operator in the function's `function_kernels!`")]
pub unsafe trait MapReduction<T, O: Operator<Self::Output>>: Mapping<T> {
    /// The kernel, with the settings and sizes of the operator.
    #[doc(hidden)]
    fn __fused_kernel(self, operator: O) -> OperatorKernel<fused::Params>;
}

/// Declares the kernels of a [`Function`](crate::function::Function) for one type of value, so that warpline's map
/// takes it on every device, and its filter too if the output is `u8`.
///
/// `function_kernels!(Function, Value => name)` ends in a name for the kernel, which must be unique in the crate. Each
/// further `Operator => name` adds a kernel that reduces the function's results without storing them.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
/// use warpline::{Jagged, PerRow, Sum};
/// use warpline_device::function::{Function, Position};
///
/// /// A value's distance from a number of its row, times its column.
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// #[repr(C)]
/// pub struct Moment;
///
/// impl Function<f32> for Moment {
///     type Operand = f32;
///     type Output = f32;
///
///     fn apply(self, value: f32, centre: f32, at: Position) -> f32 {
///         (value - centre) * at.column as f32
///     }
/// }
///
/// warpline_device::function_kernels!(Moment, f32 => moment, Sum => moment_sum);
///
/// let device = warpline::Device::emulator();
/// let rows = device.upload(Jagged::from(vec![vec![1.0, 2.0, 4.0], vec![5.0, 8.0]]))?;
/// let centres = device.upload(&[1.0, 5.0])?;
/// assert_eq!(device.map_reduce_rows(&rows, Moment, PerRow(&centres), Sum)?.download()?, [7.0, 3.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[macro_export]
macro_rules! function_kernels {
    ($function:ty, $value:ty => $map:ident $(, $operator:ty => $fused:ident)* $(,)?) => {
        $crate::__map_kernel!([$crate::__embedded_ptx!()] $map, $function, $value);

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the kernel was made for this function and this type.
        unsafe impl $crate::function::Mapping<$value> for $function {
            type Operand = <Self as $crate::function::Function<$value>>::Operand;
            type Output = <Self as $crate::function::Function<$value>>::Output;

            const __USES_POSITION: bool = <Self as $crate::function::Function<$value>>::USES_POSITION;

            #[inline]
            fn __kernel(self) -> $crate::function::engine::MapKernel {
                // SAFETY: only warpline's launch plans get the handle.
                $crate::function::engine::MapKernel::new::<$value, Self>(self, unsafe { $map() })
            }

            #[inline(always)]
            fn __on_cpu(
                self,
                values: &[$value],
                operands: &[<Self as $crate::function::Function<$value>>::Operand],
                first: $crate::function::Position,
                out: &mut [<Self as $crate::function::Function<$value>>::Output],
            ) {
                $crate::function::engine::on_cpu(self, values, operands, first, out);
            }
        }

        $($crate::__fused_kernel!($fused, $function, $value, $operator);)*
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __map_kernel {
    ($ptx:tt $name:ident, $function:ty, $value:ty) => {
        $crate::__kernel! {
            $ptx
            /// # Safety
            /// Only warpline's launch plans may launch this.
            #[doc(hidden)]
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub [unsafe] [
                $value,
                $function,
                <$function as $crate::function::Function<$value>>::Operand,
                <$function as $crate::function::Function<$value>>::Output
            ] $name(
                settings: $crate::operator::engine::Settings,
                values: $crate::Slice<::core::primitive::u8>,
                context: $crate::function::engine::Context,
                out: $crate::SliceMut<::core::primitive::u8>,
            ) {
                // SAFETY: the launch plans keep to the body's rules.
                unsafe { $crate::function::engine::map::run::<$value, $function>((settings, values, context, out)) }
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __fused_kernel {
    ($name:ident, $function:ty, $value:ty, $operator:ty) => {
        $crate::__fused_kernel!(
            @ $name, $function, $value, $operator, <$function as $crate::function::Function<$value>>::Output
        );
    };
    (@ $name:ident, $function:ty, $value:ty, $operator:ty, $mapped:ty) => {
        $crate::__kernel! {
            [$crate::__embedded_ptx!()]
            /// # Safety
            /// Only warpline's launch plans may launch this.
            #[doc(hidden)]
            #[cfg_attr(not(target_os = "cuda"), inline)]
            pub [unsafe] [
                $value,
                $function,
                <$function as $crate::function::Function<$value>>::Operand,
                $operator,
                <$operator as $crate::operator::Operator<$mapped>>::State,
                <$operator as $crate::operator::Operator<$mapped>>::Output
            ] $name(
                settings: [$crate::operator::engine::Settings; 2],
                values: $crate::Slice<::core::primitive::u8>,
                context: $crate::function::engine::Context,
                shape: $crate::operator::engine::rows::RowShape,
                scratch: $crate::SliceMut<::core::primitive::u8>,
                tally: $crate::SliceMut<::core::primitive::u64>,
                out: $crate::SliceMut<::core::primitive::u8>,
            ) {
                let params = (settings, values, context, shape, scratch, tally, out);
                // SAFETY: the launch plans keep to the body's rules.
                unsafe { $crate::function::engine::fused::run::<$value, $function, $operator>(params) }
            }
        }

        #[cfg(not(target_os = "cuda"))]
        // SAFETY: the kernel was made for this function, this type and this operator.
        unsafe impl $crate::function::MapReduction<$value, $operator> for $function {
            #[inline]
            fn __fused_kernel(
                self,
                operator: $operator,
            ) -> $crate::operator::engine::OperatorKernel<$crate::function::engine::fused::Params> {
                // SAFETY: only warpline's launch plans get the handle.
                $crate::operator::engine::OperatorKernel::new::<$mapped, $operator>(operator, unsafe { $name() })
            }
        }
    };
}
