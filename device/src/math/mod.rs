//! Maths for `f32` and `f64`, with the same bits on the GPU and on the host.
//!
//! ```
//! use warpline_device::Float;
//!
//! fn softplus<T: Float>(x: T) -> T {
//!     x.max(T::from(0.0)) + (-x.abs()).exp().ln_1p()
//! }
//!
//! assert_eq!(softplus(0.0), std::f64::consts::LN_2);
//! assert_eq!(Float::cos(0.0_f32), 1.0);
//! ```
//!
//! # Accuracy
//!
//! Rounding to an integer is exact. `sqrt`, `recip` and `mul_add` are correctly rounded. The other roots and
//! the transcendental functions are within 2 units in the last place (ulp) for every argument, and treat
//! zeros, infinities and NaN as C's functions do. They use only operations whose results IEEE 754 fixes, so
//! every device gives the same bits, apart from the sign and payload of a NaN.
//!
//! On the host, `x.cos()` on a plain `f32` or `f64` finds `std`'s method first, whose last bit may differ.
//! Kernels and `#[device]` items are not affected. Elsewhere, write `Float::cos(x)` or be generic over [`Float`].
//!
//! # Approximations
//!
//! For `f32` on a GPU, a method whose name ends in `_approx` takes one to three instructions. It is less
//! accurate, and treats subnormal arguments and results as zero. For `f64`, only `rsqrt_approx` has such an
//! instruction. In all other cases, and on the host, these methods give the accurate result.

mod coefficients;
#[doc(hidden)]
pub mod directed;
mod erf;
mod exponential;
mod float;
mod hyperbolic;
mod logarithm;
mod methods;
mod power;
mod real;
mod rounding;
#[doc(hidden)]
pub mod special;
mod trig_f32;
mod trig_f64;
mod wide;

pub use float::Float;

#[cfg(not(target_os = "cuda"))]
use crate::arch::float_host as hardware;
#[cfg(target_os = "cuda")]
use crate::arch::float_nvptx as hardware;
