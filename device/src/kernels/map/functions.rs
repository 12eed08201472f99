//! The built-in functions as the kernels have them: on bits, with the opcode and the kind of number as settings.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::arithmetic::{Loop, calculate, compare, transcend};
use super::convert::convert;
use super::kinds::{FLOAT, SIGNED, Word, same_bits};
use crate::function::engine::hidden;
use crate::function::{Function, Position};
use crate::operator::Number;
use crate::unroll::rolled;

/// The loop over one quad of words, which it takes as numbers of any kind.
struct Quad<'a, W, U>([W; 4], [W; 4], &'a mut [U; 4]);

impl<W: Number, V: Number, T: Number, U: Number> Loop<T, U> for Quad<'_, W, V> {
    #[cfg(target_os = "cuda")]
    #[inline(always)]
    fn cheap(self, function: impl Fn(T, T) -> U) {
        // Without this, the compiler computes several functions and picks one's results.
        hidden(0);
        let one = |at: usize| same_bits(function(same_bits(self.0[at]), same_bits(self.1[at])));
        *self.2 = [one(0), one(1), one(2), one(3)];
    }

    #[cfg(not(target_os = "cuda"))]
    #[inline(always)]
    fn cheap(self, function: impl Fn(T, T) -> U) {
        self.costly(function);
    }

    #[inline(always)]
    fn costly(self, function: impl Fn(T, T) -> U) {
        // The emulator's speed does not repay a loop for each function.
        #[cfg(not(target_os = "cuda"))]
        let function: &dyn Fn(T, T) -> U = &function;
        self.one_by_one(function);
    }
}

impl<W: Number, V: Number> Quad<'_, W, V> {
    /// The arrays rotate by one in each turn, so that every index is a constant.
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn one_by_one<T: Number, U: Number>(self, function: impl Fn(T, T) -> U) {
        let Self(mut x, mut y, out) = self;
        rolled(0, 4, |_| {
            *out = [out[1], out[2], out[3], same_bits(function(same_bits(x[0]), same_bits(y[0])))];
            (x, y) = ([x[1], x[2], x[3], x[0]], [y[1], y[2], y[3], y[0]]);
        });
    }
}

/// Declares a function of two words. `$run` gets the number type of its run-time kind, its opcode and a [`Quad`].
macro_rules! of_words {
    ($($(#[$doc:meta])* $name:ident -> $output:ty = $run:ident, $is_light:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            pub opcode: u32,
            pub kind: u32,
        }

        impl<W: Word> Function<W> for $name {
            type Operand = W;
            type Output = $output;
            const USES_POSITION: bool = false;
            const __IS_LIGHT: bool = $is_light;

            fn apply(self, value: W, operand: W, at: Position) -> $output {
                self.__apply_four([value; 4], [operand; 4], [at; 4])[0]
            }

            #[cfg_attr(target_os = "cuda", inline(always))]
            fn __apply_four(self, values: [W; 4], operands: [W; 4], _: [Position; 4]) -> [$output; 4] {
                let mut out = [<$output>::zeroed(); 4];
                let quad = Quad(values, operands, &mut out);
                let opcode = hidden(self.opcode);
                match hidden(self.kind) {
                    FLOAT if size_of::<W>() > 1 => $run::<W::Float>(opcode, quad),
                    SIGNED if size_of::<W>() > 1 => $run::<W::Signed>(opcode, quad),
                    _ => $run::<W>(opcode, quad),
                }
                out
            }
        }
    )*};
}

of_words! {
    /// A `Unary` or `Binary` function that is not transcendental.
    Calculate -> W = calculate, size_of::<W>() < 8;
    /// One that is.
    Transcend -> W = transcend, false;
    /// A `Compare`.
    Test -> u8 = compare, true;
}

/// A `Cast` to a number of `V`'s width. It holds the kinds of the value and of the result.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Convert<V>(pub [u32; 2], pub PhantomData<V>);

impl<V: Word> Convert<V> {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn of_kind<T: Number>(self, quad: Quad<impl Number, V>) {
        match hidden(self.0[1]) {
            FLOAT if size_of::<V>() > 1 => quad.cheap(|x: T, _| convert::<T, V::Float>(x)),
            SIGNED if size_of::<V>() > 1 => quad.cheap(|x: T, _| convert::<T, V::Signed>(x)),
            _ => quad.cheap(|x: T, _| convert::<T, V>(x)),
        }
    }
}

impl<W: Word, V: Word> Function<W> for Convert<V> {
    type Operand = ();
    type Output = V;
    const USES_POSITION: bool = false;
    const __IS_LIGHT: bool = true;

    fn apply(self, value: W, (): (), at: Position) -> V {
        self.__apply_four([value; 4], [(); 4], [at; 4])[0]
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __apply_four(self, values: [W; 4], _: [(); 4], _: [Position; 4]) -> [V; 4] {
        let mut out = [V::zeroed(); 4];
        let quad = Quad(values, values, &mut out);
        match hidden(self.0[0]) {
            FLOAT if size_of::<W>() > 1 => self.of_kind::<W::Float>(quad),
            SIGNED if size_of::<W>() > 1 => self.of_kind::<W::Signed>(quad),
            _ => self.of_kind::<W>(quad),
        }
        out
    }
}

/// The operand itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Repeat;

impl<W: Word> Function<W> for Repeat {
    type Operand = W;
    type Output = W;
    const USES_POSITION: bool = false;
    const __IS_LIGHT: bool = true;
    const __READS_VALUE: bool = false;

    #[inline(always)]
    fn apply(self, _: W, operand: W, _: Position) -> W {
        operand
    }
}

/// Standardizes a float by its column's [`rescaling`](super::rescaling).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Rescale;

impl<T: Number> Function<T> for Rescale {
    type Operand = [f64; 2];
    type Output = T;
    const USES_POSITION: bool = false;

    #[inline(always)]
    fn apply(self, value: T, [mean, factor]: [f64; 2], _: Position) -> T {
        T::from_f64((value.as_f64() - mean) * factor)
    }
}
