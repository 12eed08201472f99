//! The types of number that files hold.

use std::fmt;

use crate::data::StencilValue;

macro_rules! element_types {
    ($(($type:ident, $name:ident, $($other_columns:tt)*))*) => {
        /// The type of the elements of a binary file. It displays as its name in Rust.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ElementType {
            /// A byte that is 0 or 1.
            Bool,
            $(#[doc = concat!("`", stringify!($type), "`")] $name,)*
            /// NumPy's `float16`, a float of two bytes.
            F16,
        }

        impl ElementType {
            const ALL: &[Self] = &[Self::Bool, $(Self::$name,)* Self::F16];

            /// The size of one element in bytes.
            pub const fn size(self) -> usize {
                match self {
                    Self::Bool => 1,
                    Self::F16 => 2,
                    $(Self::$name => size_of::<$type>(),)*
                }
            }

            const fn name(self) -> &'static str {
                match self {
                    Self::Bool => "bool",
                    Self::F16 => "f16",
                    $(Self::$name => stringify!($type),)*
                }
            }
        }
    };
}
warpline_device::__element_types!(all => [element_types]);

impl ElementType {
    /// NumPy's letter for the kind of number, which is the first of its name in Rust.
    pub(super) const fn kind(self) -> char {
        self.name().as_bytes()[0] as char
    }

    pub(super) fn from_kind(kind: char, size: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|element| element.kind() == kind && element.size() == size)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `f32` or `f64`: what a table's numbers can be read as. No other type can implement it.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Real: StencilValue + Into<f64> + sealed::Sealed {
    /// This type as a file's element type.
    const TYPE: ElementType;

    /// The NaN that holds the place of a missing value, if a reader [keeps gaps](super::TableReader::keep_gaps).
    /// Its bits tell it from a NaN that was written or computed.
    const GAP: Self = <Self as sealed::Sealed>::GAP_NAN;

    /// Whether this is [`GAP`](Self::GAP).
    fn is_gap(self) -> bool {
        bytemuck::bytes_of(&self) == bytemuck::bytes_of(&Self::GAP)
    }
}

mod sealed {
    /// Conversions that round once, straight to the type.
    pub(in crate::io) trait Sealed: Sized {
        const GAP_NAN: Self;
        /// Every integer up to 2 to this power is exact.
        const EXACT_BITS: u32;

        /// The number that `text` starts with, and its length in bytes.
        fn parse_prefix(text: &[u8]) -> Option<(Self, usize)>;
        fn round_f64(value: f64) -> Self;
        fn round_i64(value: i64) -> Self;
        fn round_u64(value: u64) -> Self;
    }
}

macro_rules! float {
    ($type:ident, $element:ident, $($other_columns:tt)*) => {
        impl Real for $type {
            const TYPE: ElementType = ElementType::$element;
        }

        impl sealed::Sealed for $type {
            const GAP_NAN: Self = Self::from_bits(warpline_device::__gap_bits!($type));
            const EXACT_BITS: u32 = Self::MANTISSA_DIGITS;

            #[inline]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                fast_float2::parse_partial(text).ok()
            }

            #[inline]
            fn round_f64(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn round_i64(value: i64) -> Self {
                value as Self
            }

            #[inline]
            fn round_u64(value: u64) -> Self {
                value as Self
            }
        }
    };
}
warpline_device::__element_types!(floats => float);

/// The instance for `$real` of a function that is generic over [`Real`], as a pointer of the type `$pointer`.
///
/// Both instances are compiled once, with this crate. A plain call from generic code would compile the
/// function again in every crate that uses it, and without optimisation in a debug build of that crate.
macro_rules! compiled_once {
    ($function:path as $pointer:ident<$real:ty>) => {{
        #[inline(never)]
        fn instances() -> [&'static dyn std::any::Any; 2] {
            const { [&($function as $pointer<f32>), &($function as $pointer<f64>)] }
        }
        let mut instances = instances().into_iter();
        *instances.find_map(|instance| instance.downcast_ref::<$pointer<$real>>()).expect("`Real` is sealed")
    }};
}
pub(crate) use compiled_once;
