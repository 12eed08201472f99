//! Offsets or lengths on a device, with their type as a run-time value.

use warpline_device::operator::Sum;

use crate::error::Result;
use crate::runtime::{Buffer, Device, View, ViewMut};

/// The offsets or lengths that a layout is made from: a [`Buffer`], a `&Buffer` or a [`View`] of `u32`, `i32`,
/// `u64` or `i64`.
///
/// Only warpline implements this trait.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait DeviceIntegers: AsIntegers {}

pub(crate) trait AsIntegers: Sized {
    fn integers(&self) -> Integers<'_>;

    /// The same integers as a buffer that a layout can keep, or else themselves.
    fn into_offsets(self) -> Result<Buffer<u64>, Self> {
        Err(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Integers<'a> {
    pub bytes: View<'a, u8>,
    pub is_wide: bool,
    pub is_signed: bool,
}

impl<'a> Integers<'a> {
    pub fn of(offsets: View<'a, u64>) -> Self {
        Self { bytes: offsets.bytes(), is_wide: true, is_signed: false }
    }

    pub fn device(self) -> &'a Device {
        self.bytes.device()
    }

    pub fn len(self) -> usize {
        self.bytes.len() / if self.is_wide { 8 } else { 4 }
    }

    /// The sign bit of 32-bit integers, or 0 if they have none.
    pub fn narrow_sign(self) -> u32 {
        u32::from(self.is_signed) << 31
    }

    /// Queues the sums of the first 0, 1, 2 and so on of the integers, wrapping.
    pub fn running_totals(self, totals: ViewMut<u64>) -> Result<()> {
        let device = self.device();
        let (mut first, rest) = totals.split_at(1)?;
        first.fill_zero()?;
        match (self.is_wide, self.is_signed) {
            (true, _) => device.scan_into(self.bytes.cast::<u64>()?, Sum, rest),
            (false, false) => device.scan_into(self.bytes.cast::<u32>()?, Sum, rest),
            (false, true) => device.scan_into(self.bytes.cast::<i32>()?, Sum, rest.cast::<i64>()?),
        }
    }
}

macro_rules! integers {
    ($($type:ty { $($keep:item)? })*) => {$(
        impl DeviceIntegers for View<'_, $type> {}
        impl AsIntegers for View<'_, $type> {
            fn integers(&self) -> Integers<'_> {
                of_view!(*self, $type)
            }
        }

        impl DeviceIntegers for &Buffer<$type> {}
        impl AsIntegers for &Buffer<$type> {
            fn integers(&self) -> Integers<'_> {
                of_view!(self.view(), $type)
            }
        }

        impl DeviceIntegers for Buffer<$type> {}
        impl AsIntegers for Buffer<$type> {
            fn integers(&self) -> Integers<'_> {
                of_view!(self.view(), $type)
            }
            $($keep)?
        }
    )*};
}

macro_rules! of_view {
    ($view:expr, $type:ty) => {
        Integers { bytes: $view.bytes(), is_wide: <$type>::BITS == 64, is_signed: <$type>::MIN != 0 }
    };
}

integers! {
    u32 {}
    i32 {}
    i64 {}
    u64 {
        fn into_offsets(self) -> Result<Buffer<u64>, Self> {
            if self.is_foreign() { Err(self) } else { Ok(self) }
        }
    }
}
