//! The elements of an array as floats or as indices, any number at a time.

use std::cell::Cell;

use super::array::{Array, Origin};
use super::elements::Elements;
use crate::error::Result;
use crate::io::{ElementType, Note, Real};

/// The elements of an array of any type of number, each rounded to a float.
pub(in crate::io) struct Numbers {
    elements: Elements,
    element: ElementType,
    is_fortran: bool,
    /// An integer that rounding has changed: the last, or in Fortran order the greatest, since the order in which
    /// those are met depends on how many are read at a time.
    changed: Cell<Option<i128>>,
}

impl Numbers {
    pub(in crate::io) fn new(array: Array) -> Result<Self> {
        let element = array.element_type()?;
        let elements = Elements::new(array, element.size(), element.size())?;
        Ok(Self { is_fortran: elements.is_fortran(), elements, element, changed: Cell::new(None) })
    }

    pub(in crate::io) fn left(&self) -> usize {
        self.elements.left()
    }

    pub(in crate::io) fn is_fortran(&self) -> bool {
        self.is_fortran
    }

    /// Appends the next `count` in C order.
    pub(in crate::io) fn append<T: Real>(&mut self, count: usize, out: &mut Vec<T>) -> Result<()> {
        let Self { elements, element, is_fortran, changed } = self;
        macro_rules! integer {
            ($type:ident, $name:ident, $($other_columns:tt)*) => {
                if *element == ElementType::$name {
                    return elements.append(count, out, |x: $type| {
                        if is_rounded::<T>(x.abs_diff(0) as u64) {
                            changed.set(changed.get().filter(|_| *is_fortran).max(Some(x as i128)));
                        }
                        if $type::MIN != 0 { T::round_i64(x as i64) } else { T::round_u64(x as u64) }
                    });
                }
            };
        }
        warpline_device::__element_types!(integers => integer);
        match element {
            ElementType::Bool => elements.append(count, out, |x: u8| T::round_u64((x != 0).into())),
            ElementType::F16 => {
                elements.append(count, out, |x: u16| T::round_f64(half::f16::from_bits(x).to_f64_const()))
            }
            ElementType::F32 => elements.append(count, out, |x: f32| T::round_f64(x.into())),
            ElementType::F64 => {
                let overflows = Cell::new(false);
                elements.append(count, out, |x: f64| {
                    let rounded = T::round_f64(x);
                    if size_of::<T>() < 8 && x.is_finite() && rounded.into().is_infinite() {
                        overflows.set(true);
                    }
                    rounded
                })?;
                if !overflows.into_inner() {
                    return Ok(());
                }
                let message =
                    format_args!("found a value outside the range of {}; give --dtype f64", T::TYPE);
                let too_large = elements.origin().fault(message);
                Err(elements.unless_damaged(too_large))
            }
            other => {
                Err(elements.origin().fault(format_args!("found elements of type {other}, expected numbers")))
            }
        }
    }

    /// A note if rounding to `T` has changed an integer so far.
    pub(in crate::io) fn note<T: Real>(&self) -> Option<Note> {
        let (example, bits, real) = (self.changed.get()?, T::EXACT_BITS, T::TYPE);
        let advice = if real == ElementType::F32 { "; --dtype f64 is exact up to 2^53" } else { "" };
        let message = format_args!("rounded integers past 2^{bits} to {real}, such as {example}{advice}");
        Some(Note::new(&self.elements.origin().path, None, message))
    }
}

/// Whether `T` has too few digits for an integer of this magnitude.
#[inline]
fn is_rounded<T: Real>(magnitude: u64) -> bool {
    let is_long = |bits: u64| bits >> T::EXACT_BITS != 0;
    is_long(magnitude) && is_long(magnitude >> magnitude.trailing_zeros())
}

/// The elements of an array of integers that are not negative.
pub(in crate::io) struct Indices {
    elements: Elements,
    is_narrow: bool,
}

impl Indices {
    pub(in crate::io) fn new(array: Array) -> Result<Self> {
        let size = match array.element_type() {
            Ok(element @ (ElementType::I64 | ElementType::U64 | ElementType::I32)) => element.size(),
            _ => return Err(array.wrong_type("int64")),
        };
        Ok(Self { elements: Elements::new(array, size, size)?, is_narrow: size == 4 })
    }

    pub(in crate::io) fn origin(&self) -> &Origin {
        self.elements.origin()
    }

    pub(in crate::io) fn left(&self) -> usize {
        self.elements.left()
    }

    /// Appends the next `count` in C order.
    pub(in crate::io) fn append(&mut self, count: usize, out: &mut Vec<u64>) -> Result<()> {
        let start = out.len();
        if self.is_narrow {
            self.elements.append(count, out, |x: i32| i64::from(x).cast_unsigned())?;
        } else {
            self.elements.append(count, out, |x: u64| x)?;
        }
        let Some(index) = out[start..].iter().map(|index| index.cast_signed()).find(|&index| index < 0)
        else {
            return Ok(());
        };
        let negative = self.origin().fault(format_args!("found {index}, expected no negative number"));
        Err(self.elements.unless_damaged(negative))
    }
}
