//! What each opcode computes. The kernels and the CPU share these definitions, and bring their own loops.

use core::marker::PhantomData;

use super::kinds::{SIGNED, kind, same_bits};
use crate::Float;
use crate::function::exponential::exp;
use crate::function::{Binary, Compare, Unary};
use crate::operator::Number;

/// A loop over some values and their operands. It gets its function after the opcode is read, so it holds no branch.
pub trait Loop<T, U> {
    /// For a function of a few instructions.
    fn cheap(self, function: impl Fn(T, T) -> U);
    /// For one whose code is long enough to be compiled only once.
    fn costly(self, function: impl Fn(T, T) -> U);
}

/// Whether a [`Unary`] or [`Binary`] function is one of [`transcend`]. Those have a kernel of their own, because they
/// need more registers than the others.
#[inline(always)]
pub fn is_transcendental(opcode: u32) -> bool {
    (Unary::Exp.opcode()..Binary::Add.opcode()).contains(&opcode) || opcode == Binary::Pow.opcode()
}

/// Runs `each` with the transcendental function that has `opcode`, if `T` is a float.
#[inline(always)]
pub fn transcend<T: Number>(opcode: u32, each: impl Loop<T, T>) {
    if const { T::IS_FLOAT && size_of::<T>() == 4 } {
        transcendental::<f32>(opcode, As(each, PhantomData));
    } else if const { T::IS_FLOAT } {
        transcendental::<f64>(opcode, As(each, PhantomData));
    }
}

/// Runs `each` with any other function, unless that does not take a `T`.
#[inline(always)]
pub fn calculate<T: Number>(opcode: u32, each: impl Loop<T, T>) {
    match Binary::from_opcode(opcode) {
        Some(Binary::Min) => each.cheap(|x, y| if y < x || y.is_nan() { y } else { x }),
        Some(Binary::Max) => each.cheap(|x, y| if y > x || y.is_nan() { y } else { x }),
        _ => {
            if const { !T::IS_FLOAT } {
                of_integers(opcode, each);
            } else if const { size_of::<T>() == 4 } {
                of_floats::<f32>(opcode, As(each, PhantomData));
            } else {
                of_floats::<f64>(opcode, As(each, PhantomData));
            }
        }
    }
}

/// A loop over `T`, as one over the float type that `T` is.
struct As<L, T>(L, PhantomData<T>);

impl<T: Number, F: Number, L: Loop<T, T>> Loop<F, F> for As<L, T> {
    #[inline(always)]
    fn cheap(self, function: impl Fn(F, F) -> F) {
        self.0.cheap(|x, y| same_bits(function(same_bits(x), same_bits(y))));
    }
    #[inline(always)]
    fn costly(self, function: impl Fn(F, F) -> F) {
        self.0.costly(|x, y| same_bits(function(same_bits(x), same_bits(y))));
    }
}

#[inline(always)]
fn of_floats<F: Float>(opcode: u32, each: impl Loop<F, F>) {
    let (zero, one) = (F::from(0.0), F::from(1.0));
    match (Unary::from_opcode(opcode), Binary::from_opcode(opcode)) {
        (_, Some(Binary::Add)) => each.cheap(|x, y| x + y),
        (_, Some(Binary::Sub)) => each.cheap(|x, y| x - y),
        (_, Some(Binary::ReverseSub)) => each.cheap(|x, y| y - x),
        (_, Some(Binary::Mul)) => each.cheap(|x, y| x * y),
        (_, Some(Binary::Div)) => each.cheap(|x, y| x / y),
        (_, Some(Binary::ReverseDiv)) => each.cheap(|x, y| y / x),
        (Some(Unary::Neg), _) => each.cheap(|x, _| -x),
        (Some(Unary::Abs), _) => each.cheap(|x, _| x.abs()),
        (Some(Unary::Square), _) => each.cheap(|x, _| x * x),
        (Some(Unary::Sign), _) => each.cheap(|x, _| if x.abs() > zero { one.copysign(x) } else { x }),
        (Some(Unary::Floor), _) => each.cheap(|x, _| x.floor()),
        (Some(Unary::Ceil), _) => each.cheap(|x, _| x.ceil()),
        (Some(Unary::Round), _) => each.cheap(|x, _| x.round_ties_even()),
        (Some(Unary::Trunc), _) => each.cheap(|x, _| x.trunc()),
        (Some(Unary::Recip), _) => each.cheap(|x, _| one / x),
        _ => each.cheap(|x, _| x.sqrt()),
    }
}

#[inline(always)]
fn transcendental<F: Float>(opcode: u32, each: impl Loop<F, F>) {
    let (zero, one) = (F::from(0.0), F::from(1.0));
    match Unary::from_opcode(opcode) {
        Some(Unary::Exp) => each.cheap(|x, _| exp(x)),
        Some(Unary::Ln) if size_of::<F>() == 4 => each.cheap(|x, _| x.ln()),
        function => each.costly(|x, y| match function {
            Some(Unary::ExpM1) => x.exp_m1(),
            Some(Unary::Ln) => x.ln(),
            Some(Unary::Ln1p) => x.ln_1p(),
            Some(Unary::Log2) => x.log2(),
            Some(Unary::Log10) => x.log10(),
            Some(Unary::Sin | Unary::Cos) => {
                let (sin, cos) = x.sin_cos();
                if function == Some(Unary::Sin) { sin } else { cos }
            }
            Some(Unary::Tanh) => x.tanh(),
            Some(_) => {
                // The sigmoid, from an exponential that cannot overflow.
                let small = exp(-x.abs());
                (if x < zero { small } else { one }) / (one + small)
            }
            None => x.powf(y),
        }),
    }
}

#[inline(always)]
fn of_integers<T: Number>(opcode: u32, each: impl Loop<T, T>) {
    let minus = |x: T, y: T| T::from_word(x.to_word().wrapping_sub(y.to_word()));
    let times = |x: T, y: T| T::from_word(x.to_word().wrapping_mul(y.to_word()));
    let zero = T::zeroed();
    match (Unary::from_opcode(opcode), Binary::from_opcode(opcode)) {
        (_, Some(Binary::Add)) => each.cheap(T::plus),
        (_, Some(Binary::Sub)) => each.cheap(minus),
        (_, Some(Binary::ReverseSub)) => each.cheap(|x, y| minus(y, x)),
        (_, Some(Binary::Mul)) => each.cheap(times),
        (_, Some(Binary::Div)) => each.costly(quotient),
        (_, Some(Binary::ReverseDiv)) => each.costly(|x, y| quotient(y, x)),
        (_, Some(Binary::Rem)) => {
            each.costly(|x, y| if y == zero { zero } else { minus(x, times(quotient(x, y), y)) });
        }
        (Some(Unary::Neg), _) => each.cheap(|x, _| minus(zero, x)),
        (Some(Unary::Abs), _) => each.cheap(|x, _| if x < zero { minus(zero, x) } else { x }),
        (Some(Unary::Square), _) => each.cheap(|x, _| times(x, x)),
        (Some(Unary::Sign), _) => {
            each.cheap(|x, _| T::from_word(u64::from(x > zero).wrapping_sub((x < zero).into())));
        }
        _ => each.cheap(|x, _| x),
    }
}

/// Divides in the type's own width, as a GPU takes far longer for 64 bits.
#[inline(always)]
fn quotient<T: Number>(x: T, y: T) -> T {
    let (x, y) = (x.to_word(), y.to_word());
    T::from_word(match (kind::<T>() == SIGNED, size_of::<T>()) {
        _ if y == 0 => 0,
        (true, 8) => (x as i64).wrapping_div(y as i64) as u64,
        (false, 8) => x / y,
        (true, _) => (x as i32).wrapping_div(y as i32) as u64,
        (false, _) => (x as u32 / y as u32).into(),
    })
}

/// Runs `each` with the comparison that has `opcode`.
#[inline(always)]
pub fn compare<T: Number>(opcode: u32, each: impl Loop<T, u8>) {
    use Compare::{AbsGreater, AbsLess, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let is = |compare: Compare| opcode == compare.opcode();
    let (less, greater) =
        (is(Less) | is(LessOrEqual) | is(AbsLess), is(Greater) | is(GreaterOrEqual) | is(AbsGreater));
    if is(AbsLess) | is(AbsGreater) {
        return each.cheap(|x, y| (magnitudes(x, y).0 & less | magnitudes(x, y).1 & greater).into());
    }
    let equal = is(LessOrEqual) | is(Equal) | is(NotEqual) | is(GreaterOrEqual);
    each.cheap(|x, y| (((x < y) & less | (x == y) & equal | (x > y) & greater) != is(NotEqual)).into());
}

/// Whether `|x|` is less than `y`, and whether it is greater. The least integer's absolute value does not wrap.
#[inline(always)]
fn magnitudes<T: Number>(x: T, y: T) -> (bool, bool) {
    if T::IS_FLOAT {
        let size = T::from_word(x.to_word() & u64::MAX >> (65 - 8 * size_of::<T>()));
        return (size < y, size > y);
    }
    let (size, is_negative) = (x.as_i128().unsigned_abs() as u64, y < T::zeroed());
    (!is_negative & (size < y.to_word()), is_negative | (size > y.to_word()))
}
