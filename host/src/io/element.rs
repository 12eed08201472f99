//! The types of number that files hold.

use std::fmt;

use crate::StencilValue;

/// The type of the elements of a binary file. It displays as its name in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// A byte that is 0 or 1.
    Bool,
    /// `u8`
    U8,
    /// `i8`
    I8,
    /// `u16`
    U16,
    /// `i16`
    I16,
    /// `u32`
    U32,
    /// `i32`
    I32,
    /// `u64`
    U64,
    /// `i64`
    I64,
    /// `f32`
    F32,
    /// `f64`
    F64,
}

impl ElementType {
    const ALL: [Self; 11] = {
        use ElementType::*;
        [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
    };

    /// The size of one element in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// NumPy's letter for the kind of number.
    pub(super) const fn kind(self) -> char {
        match self {
            Self::Bool => 'b',
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => 'u',
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => 'i',
            Self::F32 | Self::F64 => 'f',
        }
    }

    pub(super) fn from_kind(kind: char, size: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|element| element.kind() == kind && element.size() == size)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            _ => write!(f, "{}{}", self.kind(), self.size() * 8),
        }
    }
}

/// `f32` or `f64`: what a table's numbers can be read as. No other type can implement it.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Real: StencilValue + Into<f64> + sealed::Sealed {
    /// This type as a file's element type.
    const TYPE: ElementType;
}

mod sealed {
    /// Conversions that round once, straight to the type.
    pub(in crate::io) trait Sealed: Sized {
        /// The number that `text` starts with, and its length in bytes.
        fn parse_prefix(text: &[u8]) -> Option<(Self, usize)>;
        fn round_f64(value: f64) -> Self;
        fn round_i64(value: i64) -> Self;
        fn round_u64(value: u64) -> Self;
    }
}

macro_rules! float {
    ($type:ty, $element:ident) => {
        impl Real for $type {
            const TYPE: ElementType = ElementType::$element;
        }

        impl sealed::Sealed for $type {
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

float!(f32, F32);
float!(f64, F64);
