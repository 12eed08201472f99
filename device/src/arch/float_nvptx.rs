//! The GPU's floating-point instructions, in a module for each type. `float_host.rs` has the same functions.

/// Declares functions that are one PTX instruction each.
macro_rules! instructions {
    ($float:ident in $class:ident: $($name:ident($($operand:ident),+) = $text:expr;)*) => {$(
        #[inline(always)]
        pub fn $name($($operand: $float),+) -> $float {
            let result;
            // SAFETY: the instruction reads and writes registers alone.
            unsafe {
                core::arch::asm!($text, out($class) result, $(in($class) $operand,)+ options(pure, nomem, nostack));
            }
            result
        }
    )*};
}

/// Declares the operations whose rounding the caller chooses. For a constant choice, one instruction remains.
macro_rules! directed {
    ($float:ident in $class:ident) => {
        directed!($float in $class: add_rounded(x, y) = "add", " {}, {}, {};");
        directed!($float in $class: mul_rounded(x, y) = "mul", " {}, {}, {};");
        directed!($float in $class: div_rounded(x, y) = "div", " {}, {}, {};");
        directed!($float in $class: sqrt_rounded(x) = "sqrt", " {}, {};");
        directed!($float in $class: fma_rounded(x, y, z) = "fma", " {}, {}, {}, {};");
    };
    ($float:ident in $class:ident: $name:ident($($operand:ident),+) = $operation:literal, $places:literal) => {
        #[inline(always)]
        pub fn $name($($operand: $float,)+ rounding: Rounding) -> $float {
            instructions! { $float in $class:
                nearest($($operand),+) = concat!($operation, ".rn.", stringify!($float), $places);
                down($($operand),+) = concat!($operation, ".rm.", stringify!($float), $places);
                up($($operand),+) = concat!($operation, ".rp.", stringify!($float), $places);
                to_zero($($operand),+) = concat!($operation, ".rz.", stringify!($float), $places);
            }
            match rounding {
                Rounding::Nearest => nearest($($operand),+),
                Rounding::Down => down($($operand),+),
                Rounding::Up => up($($operand),+),
                Rounding::ToZero => to_zero($($operand),+),
            }
        }
    };
}

pub mod single {
    pub use core::f32::math::{ceil, floor, mul_add, round_ties_even, sqrt, trunc};

    use crate::math::directed::Rounding;

    directed!(f32 in reg32);

    // Without `ftz`, an approximation takes three more instructions to scale subnormal numbers.
    instructions! { f32 in reg32:
        min(x, y) = "min.f32 {}, {}, {};";
        max(x, y) = "max.f32 {}, {}, {};";
        sin_approx(x) = "sin.approx.ftz.f32 {}, {};";
        cos_approx(x) = "cos.approx.ftz.f32 {}, {};";
        exp2_approx(x) = "ex2.approx.ftz.f32 {}, {};";
        log2_approx(x) = "lg2.approx.ftz.f32 {}, {};";
        sqrt_approx(x) = "sqrt.approx.ftz.f32 {}, {};";
        rsqrt_approx(x) = "rsqrt.approx.ftz.f32 {}, {};";
        recip_approx(x) = "rcp.approx.ftz.f32 {}, {};";
        div_approx(x, y) = "div.approx.ftz.f32 {}, {}, {};";
    }

    #[inline(always)]
    pub fn exp_approx(x: f32) -> f32 {
        exp2_approx(x * core::f32::consts::LOG2_E)
    }

    #[inline(always)]
    pub fn ln_approx(x: f32) -> f32 {
        log2_approx(x) * core::f32::consts::LN_2
    }

    #[inline(always)]
    pub fn powf_approx(x: f32, y: f32) -> f32 {
        exp2_approx(y * log2_approx(x))
    }
}

pub mod double {
    pub use core::f64::math::{ceil, floor, mul_add, round_ties_even, sqrt, trunc};

    use crate::math::directed::Rounding;

    directed!(f64 in reg64);

    instructions! { f64 in reg64:
        min(x, y) = "min.f64 {}, {}, {};";
        max(x, y) = "max.f64 {}, {}, {};";
        rsqrt_approx(x) = "rsqrt.approx.f64 {}, {};";
    }
}
