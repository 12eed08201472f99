//! The host's equivalents of the GPU's exact floating-point instructions, in a module for each type.
//!
//! IEEE 754 fixes the result of each operation that comes from `std` here, so no platform can change a bit.

macro_rules! exact_operations {
    ($float:ident, $fused:literal) => {
        exact_operations!($float: ceil, floor, round_ties_even, sqrt, trunc);

        /// `x * y + z`, rounded once.
        ///
        /// A default build for x86-64 may not assume the instruction, so `std` calls a function for it. That
        /// call would take most of a polynomial's time.
        #[inline(always)]
        pub fn mul_add(x: $float, y: $float, z: $float) -> $float {
            #[cfg(all(target_arch = "x86_64", not(target_feature = "fma"), not(miri)))]
            if std::is_x86_feature_detected!("fma") {
                let mut x = x;
                // SAFETY: the processor has the instruction, which reads and writes registers alone. The block
                // is not `pure`, so the compiler cannot move it before that check.
                unsafe {
                    core::arch::asm!(
                        $fused, inout(xmm_reg) x, in(xmm_reg) y, in(xmm_reg) z,
                        options(nomem, nostack, preserves_flags),
                    );
                }
                return x;
            } else {
                core::hint::cold_path();
            }
            x.mul_add(y, z)
        }

        /// As on the GPU, -0.0 is less than 0.0. `std` may return either.
        #[inline(always)]
        pub fn min(x: $float, y: $float) -> $float {
            if y.is_nan() || x < y || x == y && x.is_sign_negative() { x } else { y }
        }

        #[inline(always)]
        pub fn max(x: $float, y: $float) -> $float {
            if y.is_nan() || x > y || x == y && x.is_sign_positive() { x } else { y }
        }
    };
    ($float:ident: $($name:ident),*) => {$(
        #[inline(always)]
        pub fn $name(x: $float) -> $float {
            x.$name()
        }
    )*};
}

pub mod single {
    pub use crate::arch::float_directed::*;

    exact_operations!(f32, "vfmadd213ss {}, {}, {}");
}

pub mod double {
    pub use crate::arch::float_directed::*;

    exact_operations!(f64, "vfmadd213sd {}, {}, {}");
}
