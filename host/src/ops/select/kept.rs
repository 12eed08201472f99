//! The types that a filter gives back.

use bytemuck::Pod;

use crate::error::Result;
use crate::resident::{
    DeviceJagged, DeviceJagged3, DeviceMatrix, GroupLayout, Jagged3View, JaggedView, MatrixView, RowLayout,
    Shaped,
};
use crate::runtime::{Buffer, View};

/// Any [`Shaped`] type, with the type that holds what a filter leaves of it.
///
/// | input, or its view | kept |
/// | --- | --- |
/// | `&`[`Buffer`] | a `Buffer` |
/// | `&`[`DeviceJagged`], `&`[`DeviceMatrix`] | a `DeviceJagged` with as many rows |
/// | `&`[`DeviceJagged3`] | a `DeviceJagged3` with as many rows, in the same groups |
///
/// Only warpline implements this trait.
pub trait Filterable<T>: Shaped<T> {
    /// The type that owns the values that are kept.
    type Kept;

    /// Gives the kept values their groups, if they have any.
    #[doc(hidden)]
    fn __kept(self, rows: DeviceJagged<T>) -> Result<Self::Kept>;
}

fn regroup<T: Pod>(rows: DeviceJagged<T>, groups: &GroupLayout) -> Result<DeviceJagged3<T>> {
    let (values, rows): (_, RowLayout) = rows.into_parts();
    DeviceJagged3::new(values, GroupLayout::from_offsets(rows, groups.offsets())?)
}

macro_rules! filterable {
    ($($($type:ty),+ => $kept:ident: |$this:pat_param, $rows:ident| $body:expr;)*) => {$($(
        impl<T: Pod> Filterable<T> for $type {
            type Kept = $kept<T>;

            fn __kept(self, $rows: DeviceJagged<T>) -> Result<$kept<T>> {
                let $this = self;
                $body
            }
        }
    )+)*};
}

filterable! {
    &Buffer<T>, View<'_, T> => Buffer: |_, rows| Ok(rows.into_parts().0);
    &DeviceJagged<T>, JaggedView<'_, T>, &DeviceMatrix<T>, MatrixView<'_, T> => DeviceJagged: |_, rows| Ok(rows);
    &DeviceJagged3<T>, Jagged3View<'_, T> => DeviceJagged3: |groups, rows| regroup(rows, groups.layout());
}
