//! Arithmetic and conversions whose name ends in the direction of rounding: `_rn` for the nearest, `_rd` for
//! down, `_ru` for up and `_rz` for towards zero.

use core::cmp::Ordering;

use warpline_device::Float;
use warpline_device::math::directed::{Directed, Rounding};

/// Declares each function four times. Its value sees the direction as `$rounding`.
macro_rules! in_each_direction {
    ($rounding:ident: $($name:ident $operands:tt -> $result:ty = $value:expr;)*) => {
        pastey::paste! {
            intrinsics! {$(
                [<$name _rn>] $operands -> $result = { let $rounding = Rounding::Nearest; $value };
                [<$name _rd>] $operands -> $result = { let $rounding = Rounding::Down; $value };
                [<$name _ru>] $operands -> $result = { let $rounding = Rounding::Up; $value };
                [<$name _rz>] $operands -> $result = { let $rounding = Rounding::ToZero; $value };
            )*}
        }
    };
}

#[inline(always)]
fn whole<T: Float>(x: T, rounding: Rounding) -> T {
    match rounding {
        Rounding::Nearest => x.round_ties_even(),
        Rounding::Down => x.floor(),
        Rounding::Up => x.ceil(),
        Rounding::ToZero => x.trunc(),
    }
}

/// Converts an integer: takes the nearest float, and converts that back to see on which side the integer lies.
macro_rules! to_float {
    ($x:ident as $integer:ty, $float:ty, $rounding:ident) => {{
        let nearest = $x as $integer as $float;
        // The greatest integers round up to a float that converts back to less than itself.
        let saturates = nearest == <$integer>::MAX as $float;
        let side = if saturates { Ordering::Less } else { ($x as $integer).cmp(&(nearest as $integer)) };
        $rounding.apply(nearest, side)
    }};
}

in_each_direction! { rounding:
    fadd(x: f32, y: f32) -> f32 = x.add_rounded(y, rounding);
    fsub(x: f32, y: f32) -> f32 = x.add_rounded(-y, rounding);
    fmul(x: f32, y: f32) -> f32 = x.mul_rounded(y, rounding);
    fdiv(x: f32, y: f32) -> f32 = x.div_rounded(y, rounding);
    frcp(x: f32) -> f32 = 1.0.div_rounded(x, rounding);
    fsqrt(x: f32) -> f32 = x.sqrt_rounded(rounding);
    fmaf(x: f32, y: f32, z: f32) -> f32 = x.fma_rounded(y, z, rounding);
    dadd(x: f64, y: f64) -> f64 = x.add_rounded(y, rounding);
    dmul(x: f64, y: f64) -> f64 = x.mul_rounded(y, rounding);
    ddiv(x: f64, y: f64) -> f64 = x.div_rounded(y, rounding);
    drcp(x: f64) -> f64 = 1.0.div_rounded(x, rounding);
    dsqrt(x: f64) -> f64 = x.sqrt_rounded(rounding);
    fma(x: f64, y: f64, z: f64) -> f64 = x.fma_rounded(y, z, rounding);

    float2int(x: f32) -> i32 = whole(x, rounding) as i32;
    float2uint(x: f32) -> i32 = whole(x, rounding) as u32 as i32;
    float2ll(x: f32) -> i64 = whole(x, rounding) as i64;
    float2ull(x: f32) -> i64 = whole(x, rounding) as u64 as i64;
    double2int(x: f64) -> i32 = whole(x, rounding) as i32;
    double2uint(x: f64) -> i32 = whole(x, rounding) as u32 as i32;
    double2ll(x: f64) -> i64 = whole(x, rounding) as i64;
    double2ull(x: f64) -> i64 = whole(x, rounding) as u64 as i64;

    double2float(x: f64) -> f32 =
        rounding.apply(x as f32, x.partial_cmp(&f64::from(x as f32)).unwrap_or(Ordering::Equal));
    int2float(x: i32) -> f32 = to_float!(x as i32, f32, rounding);
    uint2float(x: i32) -> f32 = to_float!(x as u32, f32, rounding);
    ll2float(x: i64) -> f32 = to_float!(x as i64, f32, rounding);
    ull2float(x: i64) -> f32 = to_float!(x as u64, f32, rounding);
    ll2double(x: i64) -> f64 = to_float!(x as i64, f64, rounding);
    ull2double(x: i64) -> f64 = to_float!(x as u64, f64, rounding);
}

intrinsics! {
    int2double_rn(x: i32) -> f64 = x.into();
    uint2double_rn(x: i32) -> f64 = (x as u32).into();
}
