//! What a function gets beside each value.

use bytemuck::Pod;
use warpline_device::function::engine::{Per, pack};
use warpline_device::operator::engine::Settings;

use super::input::Input;
use crate::error::{Result, ensure};
use crate::resident::{
    AsShaped, DeviceJagged, DeviceJagged3, DeviceMatrix, Jagged3View, JaggedView, MatrixView, ShapedParts,
};
use crate::runtime::{Buffer, Device, View};

/// The second argument of a function such as [`Binary::Sub`](crate::Binary::Sub), for every value.
///
/// | operand | a value gets |
/// | --- | --- |
/// | a `P` itself, such as `2.0`, or `()` for a function that takes none | that scalar |
/// | [`PerRow`] | the element for its row |
/// | [`PerColumn`] | the element for its column |
/// | any [`Shaped`](crate::Shaped) type | the value with the same index |
///
/// The last must have as many values as the input. Unless it is a flat buffer, it must also have as many rows and
/// columns. Its offsets are not compared.
///
/// Only warpline implements this trait.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Operand<P>: AsOperand<P> {}

/// An [`Operand`] with an element for each row: a `&Buffer` or a [`View`]. The rows of all groups count together.
#[derive(Clone, Copy, Debug)]
pub struct PerRow<V>(pub V);

/// An [`Operand`] with an element for each column of the longest row: a `&Buffer` or a [`View`].
#[derive(Clone, Copy, Debug)]
pub struct PerColumn<V>(pub V);

pub(crate) trait AsOperand<P> {
    fn supply(&self) -> Supply<'_, P>;
}

/// Any [`Operand`], as the operations see it.
#[derive(Clone, Copy)]
pub(crate) enum Supply<'a, P> {
    Scalar(P),
    /// The flag tells whether the elements have rows of their own.
    Each(Per, ShapedParts<'a, P>, bool),
}

impl<P: Pod> Operand<P> for P {}

impl<P: Pod> AsOperand<P> for P {
    fn supply(&self) -> Supply<'_, P> {
        Supply::Scalar(*self)
    }
}

macro_rules! operands {
    ($($per:ident, $has_rows:literal, |$this:ident| $shaped:expr => $($type:ty),+;)*) => {$($(
        impl<P: Pod> Operand<P> for $type {}

        impl<P: Pod> AsOperand<P> for $type {
            fn supply(&self) -> Supply<'_, P> {
                let $this = self;
                Supply::Each(Per::$per, $shaped.shaped(), $has_rows)
            }
        }
    )+)*};
}

operands! {
    Row, false, |each| each.0 => PerRow<&Buffer<P>>, PerRow<View<'_, P>>;
    Column, false, |each| each.0 => PerColumn<&Buffer<P>>, PerColumn<View<'_, P>>;
    Value, false, |values| values => &Buffer<P>, View<'_, P>;
    Value, true, |rows| rows => &DeviceJagged<P>, JaggedView<'_, P>, &DeviceJagged3<P>, Jagged3View<'_, P>;
    Value, true, |matrix| matrix => &DeviceMatrix<P>, MatrixView<'_, P>;
}

/// Operands that fit some rows, with their type erased.
pub(crate) struct Operands<'a> {
    pub per: Per,
    /// The bytes of the operand for [`Per::All`].
    pub scalar: Settings,
    /// The operands for any other `per`.
    pub each: Option<Input<'a>>,
}

impl<'a> Operands<'a> {
    /// `what` names the operand in an error.
    pub fn new<P: Pod>(device: &'a Device, supply: Supply<'a, P>, input: &Input, what: &str) -> Result<Self> {
        match supply {
            Supply::Scalar(scalar) => Ok(Self { per: Per::All, scalar: pack(scalar), each: None }),
            Supply::Each(per, parts, has_rows) => {
                Self::checked(per, Input::new(device, parts, what)?, has_rows, input, what)
            }
        }
    }

    fn checked(per: Per, each: Input<'a>, has_rows: bool, input: &Input, what: &str) -> Result<Self> {
        let (len, shape) = (each.len, |of: &Input| (of.rows.count(), of.longest));
        let ((rows, columns), (own_rows, own_columns)) = (shape(input), shape(&each));
        let (wanted, part) = match per {
            Per::Row => (rows, "row"),
            Per::Column => (columns, "column"),
            _ => (input.len, "value"),
        };
        ensure!(
            len == wanted,
            "{what} has {len} elements, but the input has {wanted} {part}s; give one for each {part}"
        );
        ensure!(
            !has_rows || (own_rows, own_columns) == (rows, columns),
            "{what} has {own_rows} rows and {own_columns} columns, but the input has {rows} and {columns}; \
             to pair the values in order all the same, give them as a flat view"
        );
        Ok(Self { per, scalar: Settings::default(), each: Some(each) })
    }

    /// Whether a value's row must be known to find its operand.
    pub fn need_rows(&self) -> bool {
        matches!(self.per, Per::Row | Per::Column)
    }
}
