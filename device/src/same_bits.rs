//! Sends `x.cos()` to warpline's maths on the host, where the standard library's method would win.
//!
//! A macro sees no types, so it writes code that is right for any receiver:
//!
//! ```text
//! match Receiver::<TypeOfX>::ANY.float() { Some(float) => float.read(&x).cos(), None => x.cos() }
//! ```
//!
//! For a float, the inherent method `float` gives `Some`. For anything else it does not apply, and the trait
//! method of the same name gives `None`.

#![allow(missing_docs, reason = "only macros use this")]

use core::marker::PhantomData;

use crate::Float;

pub struct Receiver<R: ?Sized>(PhantomData<R>);

impl<R: ?Sized> Receiver<R> {
    pub const ANY: Self = Self(PhantomData);

    /// Gives the type of an expression, in a branch that never runs.
    pub fn of(_: &R) -> Self {
        Self::ANY
    }
}

/// A float, or a reference to one.
pub trait ToFloat {
    type Float: Float;
    fn to_float(&self) -> Self::Float;
}

macro_rules! to_float {
    ($([$($generic:ident)?] $type:ty, $float:ty: |$own:ident| $value:expr;)*) => {$(
        impl<$($generic: ToFloat)?> ToFloat for $type {
            type Float = $float;
            #[inline(always)]
            fn to_float(&self) -> $float {
                let $own = self;
                $value
            }
        }
    )*};
}

to_float! {
    [] f32, f32: |float| *float;
    [] f64, f64: |float| *float;
    [R] &R, R::Float: |reference| R::to_float(reference);
    [R] &mut R, R::Float: |reference| R::to_float(reference);
}

impl<R: ToFloat> Receiver<R> {
    #[inline(always)]
    pub fn float(self) -> Option<Self> {
        Some(self)
    }

    #[inline(always)]
    pub fn read(self, receiver: &R) -> Ours<R::Float> {
        Ours(receiver.to_float())
    }
}

pub trait NoFloat: Sized {
    #[inline(always)]
    fn float(self) -> Option<Never> {
        None
    }
}

impl<R: ?Sized> NoFloat for Receiver<R> {}

pub struct Ours<F>(F);

/// Has the same methods as [`Ours`], for any argument and result. It is never made.
pub struct Never(core::convert::Infallible);

impl Never {
    pub fn read<R: ?Sized>(self, _: &R) -> Self {
        self
    }
}

macro_rules! methods {
    ($($($name:ident)*: $arguments:tt -> $result:ty;)*) => {
        $($(methods!(@ $name $arguments -> $result);)*)*
    };
    (@ $name:ident($($argument:ident: $type:ty)?) -> $result:ty) => {
        impl<F: Float> Ours<F> {
            #[inline(always)]
            pub fn $name(self $(, $argument: &$type)?) -> $result {
                Float::$name(self.0 $(, *$argument)?)
            }
        }

        impl Never {
            #[allow(unused_variables)]
            pub fn $name<R>(self $(, $argument: impl Sized)?) -> R {
                match self.0 {}
            }
        }
    };
}

// `warpline-macros` has the same list. The other methods are exact, so the standard library's bits are ours.
methods! {
    cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh: () -> F;
    sin_cos: () -> (F, F);
    powf log hypot atan2: (other: F) -> F;
    powi: (exponent: i32) -> F;
}
