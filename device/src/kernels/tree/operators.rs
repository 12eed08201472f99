//! How values along paths and in subtrees are combined, on every device.

use crate::Pod;

/// An associative way of combining two values, of which `earlier` comes first in preorder.
pub trait Monoid<T> {
    /// Combined with any value, gives that value.
    const IDENTITY: T;
    /// Combines two values.
    fn combine(earlier: T, later: T) -> T;
}

/// Addition, which wraps for integers.
pub struct Sum;
/// The first NaN, or else the first least value.
pub struct Min;
/// The first NaN, or else the first greatest value.
pub struct Max;

/// A number that has a [`Sum`].
pub trait Add: Pod {
    /// Adds, wrapping for integers.
    fn add(self, other: Self) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $add:path, $zero:expr, $lowest:expr, $highest:expr;)*) => {$(
        impl Add for $number {
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                $add(self, other)
            }
        }
        numbers!(@ Sum, $number, $zero, |earlier, later| $add(earlier, later));
        numbers!(@ Min, $number, $highest, |earlier, later| if (earlier <= later) | is_nan(earlier) { earlier } else { later });
        numbers!(@ Max, $number, $lowest, |earlier, later| if (earlier >= later) | is_nan(earlier) { earlier } else { later });
    )*};
    (@ $operator:ty, $number:ty, $identity:expr, |$earlier:ident, $later:ident| $combined:expr) => {
        impl Monoid<$number> for $operator {
            const IDENTITY: $number = $identity;

            #[inline(always)]
            fn combine($earlier: $number, $later: $number) -> $number {
                $combined
            }
        }
    };
}

numbers! {
    f32: core::ops::Add::add, -0.0, f32::NEG_INFINITY, f32::INFINITY;
    f64: core::ops::Add::add, -0.0, f64::NEG_INFINITY, f64::INFINITY;
    u32: u32::wrapping_add, 0, u32::MIN, u32::MAX;
    i64: i64::wrapping_add, 0, i64::MIN, i64::MAX;
    u64: u64::wrapping_add, 0, u64::MIN, u64::MAX;
}

#[inline(always)]
#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
fn is_nan<T: PartialEq>(value: T) -> bool {
    value != value
}
