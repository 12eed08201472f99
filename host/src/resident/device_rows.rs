//! The types that the operations on rows and columns take.

use bytemuck::Pod;

use super::jagged::{DeviceJagged, DeviceJagged3};
use super::jagged_view::{Jagged3View, JaggedView};
use super::matrix::{DeviceMatrix, MatrixView};
use super::parts::{ByColumn, ByRow, Columns, EvenRows, Rows};

/// What the operations on rows and columns take.
///
/// | owned | borrowed | as |
/// | --- | --- | --- |
/// | `&`[`DeviceJagged`] | [`JaggedView`] | its rows |
/// | `&`[`DeviceJagged3`] | [`Jagged3View`] | its rows, without the groups |
/// | `&`[`DeviceMatrix`] | [`MatrixView`] | rows of one length. A scan's results have no gaps between the rows |
///
/// Only warpline implements this trait.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait DeviceRows<T>: AsParts<T> {}

pub(crate) trait AsParts<T> {
    fn by_row(&self) -> ByRow<'_, T>;
    fn by_column(&self) -> ByColumn<'_, T>;
}

/// Implements [`DeviceRows`] for each type, through a view of it.
macro_rules! device_rows {
    ($($type:ty: |$this:ident| $view:expr;)*) => {$(
        impl<T: Pod> DeviceRows<T> for $type {}

        impl<T: Pod> AsParts<T> for $type {
            fn by_row(&self) -> ByRow<'_, T> {
                let $this = *self;
                $view.row_parts()
            }

            fn by_column(&self) -> ByColumn<'_, T> {
                let $this = *self;
                $view.column_parts()
            }
        }
    )*};
}

device_rows! {
    &DeviceJagged<T>: |rows| rows.view();
    JaggedView<'_, T>: |rows| rows;
    &DeviceJagged3<T>: |groups| groups.as_jagged().view();
    Jagged3View<'_, T>: |groups| groups.as_jagged();
    &DeviceMatrix<T>: |matrix| matrix.view();
    MatrixView<'_, T>: |matrix| matrix;
}

impl<'a, T: Pod> MatrixView<'a, T> {
    pub(super) fn row_parts(self) -> ByRow<'a, T> {
        let rows = EvenRows { count: self.rows(), len: self.columns(), pitch: self.pitch() };
        ByRow { values: self.cells(), rows: Rows::Even(rows) }
    }

    pub(super) fn column_parts(self) -> ByColumn<'a, T> {
        let (ByRow { values, rows }, count) = (self.row_parts(), self.columns());
        ByColumn { values, columns: Columns { rows, longest: count, groups: None, count, index: None } }
    }
}
