//! The functions of CUDA's libdevice, under its names without the prefix `__nv_`.
//!
//! None of libdevice is linked. The functions are written in Rust, and run on the host too. The accurate ones
//! have the bounds of [`Float`](warpline_device::Float) and [`FloatExt`](crate::FloatExt), so their last bit
//! may differ from CUDA's. The `fast_` ones and `rsqrtf` are the GPU's approximations, as in CUDA, and accurate on
//! the host.
//!
//! As in rust-cuda, every function is `unsafe`, and an unsigned integer is passed as the signed one of the same
//! bits. A conversion to an integer saturates, and gives 0 for NaN.

/// Declares functions from their signatures and values.
macro_rules! intrinsics {
    ($($name:ident($($operand:ident: $kind:ty),*) $(-> $result:ty)? = $value:expr;)*) => {$(
        #[doc = concat!("libdevice's `__nv_", stringify!($name), "`.")]
        ///
        /// # Safety
        ///
        /// A pointer for a result must be valid for a write. A function without one is always safe to call.
        #[inline(always)]
        pub unsafe fn $name($($operand: $kind),*) $(-> $result)? {
            $value
        }
    )*};
}

mod floats;
mod integers;
mod rounded;
#[cfg(test)]
mod tests;

pub use floats::*;
pub use integers::*;
pub use rounded::*;
