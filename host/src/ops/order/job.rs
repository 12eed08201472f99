//! The inputs and outputs of the operations, without their types.

use warpline_device::kernels::order::key::Codec;
use warpline_device::operator::{Ignore, Number};

use super::options::Order;
use crate::resident::{Rows, ShapedParts};
use crate::runtime::{Device, View, ViewMut};

/// Rows to put in order.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub codec: Codec,
    pub values: View<'a, u8>,
    pub rows: Rows<View<'a, u64>>,
    /// No row is longer.
    pub longest: usize,
}

impl<'a> Input<'a> {
    pub fn new<T: Number>(parts: ShapedParts<'a, T>, order: Order, ignore: Ignore) -> Self {
        let codec = Codec::new::<T>(order == Order::Descending, ignore);
        Self { codec, values: parts.values.bytes(), rows: parts.columns.rows, longest: parts.columns.longest }
    }

    pub fn device(&self) -> &'a Device {
        self.values.device()
    }

    /// The bytes of one value.
    pub fn size(&self) -> usize {
        self.codec.bytes as usize
    }

    /// The number of values in all rows together.
    pub fn held(&self) -> usize {
        self.rows.held(self.values.len() / self.size())
    }

    /// The values between two rows, which only a matrix has.
    pub fn gap(&self) -> usize {
        match self.rows {
            Rows::Even(even) if even.count > 1 => even.pitch - even.len,
            _ => 0,
        }
    }
}

/// What a sort writes. Each has an element for each value.
pub(crate) enum Sorted<'a> {
    Values(ViewMut<'a, u8>),
    Columns(ViewMut<'a, u64>),
    /// The keys, and the elements of `source`, which have `size` bytes each.
    Pairs {
        keys: ViewMut<'a, u8>,
        source: View<'a, u8>,
        target: ViewMut<'a, u8>,
        size: usize,
    },
}

/// What a top-k writes: for each row, a row of `rows` that has room for `k` values or for all of them.
pub(crate) struct Top<'a> {
    pub k: usize,
    pub rows: Rows<View<'a, u64>>,
    pub values: ViewMut<'a, u8>,
    pub columns: ViewMut<'a, u64>,
}
