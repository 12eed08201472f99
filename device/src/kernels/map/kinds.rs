//! The numbers of one width, told apart at run time.

use crate::operator::Number;

/// What a word's bits stand for.
pub const UNSIGNED: u32 = 0;
pub const SIGNED: u32 = 1;
pub const FLOAT: u32 = 2;

/// The kind of a number's type.
#[inline(always)]
pub fn kind<T: Number>() -> u32 {
    match (T::IS_FLOAT, T::LEAST < T::zeroed()) {
        (true, _) => FLOAT,
        (_, true) => SIGNED,
        _ => UNSIGNED,
    }
}

/// An unsigned integer, with the other numbers of its width. A byte has no others, and names itself.
pub trait Word: Number {
    type Signed: Number;
    type Float: Number;
}

macro_rules! words {
    ($($word:ty: $signed:ty, $float:ty;)*) => {$(
        impl Word for $word {
            type Signed = $signed;
            type Float = $float;
        }
    )*};
}

words! {
    u8: u8, u8;
    u32: i32, f32;
    u64: i64, f64;
}

/// The same bits as another type of the same width.
#[inline(always)]
pub fn same_bits<T: Number, U: Number>(value: T) -> U {
    U::from_word(value.to_word())
}
