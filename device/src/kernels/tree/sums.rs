//! The sums for which the tree kernels are compiled.

use bytemuck::{Pod, Zeroable};

use crate::operator::number::Arithmetic;
use crate::operator::{Number, Operator};
use crate::tree::NO_NODE;

/// Declares operators that add up a term for each node.
macro_rules! sums {
    ($(
        $(#[$doc:meta])*
        $name:ident[$($generics:tt)*]: $value:ty => $sum:ty, |$own:ident, $node:ident| $term:expr;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name;

        impl<$($generics)*> Operator<$value> for $name {
            type State = $sum;
            type Output = $sum;
            const __TAKES_PADDING: bool = true;

            #[inline(always)]
            fn identity(self) -> $sum {
                <$sum>::from_f64(-0.0)
            }
            #[inline(always)]
            fn lift(self, $own: $value, $node: u64) -> $sum {
                $term
            }
            #[inline(always)]
            fn combine(self, left: $sum, right: $sum) -> $sum {
                left.plus(right)
            }
            #[inline(always)]
            fn finish(self, sum: $sum, _: u64) -> $sum {
                sum
            }
        }
    )*};
}

sums! {
    /// [`Sum`](crate::operator::Sum), but starting from -0.0, which unlike 0.0 changes no term. So the sign of a zero
    /// depends on the terms alone, and not on how many empty sums a device adds to them.
    Terms[T: Number]: T => T::Sum, |value, _node| value.into();
    /// Counts the nodes that are no roots, from their parents.
    Steps[]: u32 => u32, |parent, _node| u32::from(parent != NO_NODE);
    /// Counts the leaves, from the ends of the subtrees.
    Leaves[]: u32 => u32, |end, node| u32::from(end == node as u32 + 1);
}
