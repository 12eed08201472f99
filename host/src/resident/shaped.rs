//! The types that sorting, mapping and their kin take, and the types of their results.

use bytemuck::Pod;

use super::jagged::{DeviceJagged, DeviceJagged3};
use super::jagged_view::{Jagged3View, JaggedView};
use super::layout::{GroupLayout, RowLayout};
use super::matrix::{DeviceMatrix, MatrixView};
use super::parts::{ByColumn, ByRow, Columns, EvenRows, Rows};
use crate::error::Result;
use crate::runtime::{Buffer, View};

/// Values on a device that are cut into rows. An operation with a result for each value gives back the same shape.
///
/// | owned | borrowed | rows | result |
/// | --- | --- | --- | --- |
/// | `&`[`Buffer`] | [`View`] | one | a `Buffer` |
/// | `&`[`DeviceJagged`] | [`JaggedView`] | its rows | a `DeviceJagged` that shares the layout |
/// | `&`[`DeviceJagged3`] | [`Jagged3View`] | the rows of all groups | a `DeviceJagged3` that shares the layout |
/// | `&`[`DeviceMatrix`] | [`MatrixView`] | its rows | a `DeviceMatrix` without gaps between the rows |
///
/// Only warpline implements this trait.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Shaped<T>: AsShaped<T> + Copy {
    /// The type that owns values of type `U` in this shape.
    type Like<U: Pod>;

    /// Gives this shape to `values`, of which there is one for each of its own.
    #[doc(hidden)]
    fn __like<U: Pod>(self, values: Buffer<U>) -> Result<Self::Like<U>>;
}

pub(crate) trait AsShaped<T> {
    fn shaped(&self) -> ShapedParts<'_, T>;
}

/// Any [`Shaped`] type, as the operations see it.
#[derive(Clone, Copy)]
pub(crate) struct ShapedParts<'a, T> {
    pub values: View<'a, T>,
    /// The rows, and the columns of all groups together.
    pub columns: Columns<'a>,
    /// Set for the jagged types.
    pub layout: Option<&'a RowLayout>,
    /// Set for the types that have groups.
    pub groups: Option<&'a GroupLayout>,
}

impl<'a, T: Pod> ShapedParts<'a, T> {
    pub fn by_row(self) -> ByRow<'a, T> {
        ByRow { values: self.values, rows: self.columns.rows }
    }

    /// The number of values in all rows together, without the gaps of a matrix.
    pub fn held(self) -> usize {
        self.columns.rows.held(self.values.len())
    }

    fn of_flat(values: View<'a, T>) -> Self {
        let len = values.len();
        let rows = Rows::Even(EvenRows { count: 1, len, pitch: len });
        let columns = Columns { rows, longest: len, groups: None, count: len, index: None };
        Self { values, columns, layout: None, groups: None }
    }

    fn of_rows(rows: JaggedView<'a, T>) -> Self {
        let ByColumn { values, columns } = rows.column_parts();
        Self { values, columns, layout: Some(rows.layout()), groups: None }
    }

    fn of_groups(groups: Jagged3View<'a, T>) -> Self {
        Self { groups: Some(groups.layout()), ..Self::of_rows(groups.as_jagged()) }
    }

    fn of_matrix(matrix: MatrixView<'a, T>) -> Self {
        let ByColumn { values, columns } = matrix.column_parts();
        Self { values, columns, layout: None, groups: None }
    }
}

/// Implements [`Shaped`] for each owner and its view.
macro_rules! shaped {
    ($($owner:ident, $view:ident, $parts:ident: |$this:pat_param, $values:ident| $like:expr;)*) => {$(
        shaped!(@ &$owner<T>, $owner, $view, $parts: |$this, $values| $like);
        shaped!(@ $view<'_, T>, $owner, $view, $parts: |$this, $values| $like);
    )*};
    (@ $type:ty, $owner:ident, $view:ident, $parts:ident: |$this:pat_param, $values:ident| $like:expr) => {
        impl<T: Pod> Shaped<T> for $type {
            type Like<U: Pod> = $owner<U>;

            fn __like<U: Pod>(self, $values: Buffer<U>) -> Result<$owner<U>> {
                let $this = self;
                $like
            }
        }

        impl<T: Pod> AsShaped<T> for $type {
            fn shaped(&self) -> ShapedParts<'_, T> {
                ShapedParts::$parts($view::from(*self))
            }
        }
    };
}

shaped! {
    Buffer, View, of_flat: |_, values| Ok(values);
    DeviceJagged, JaggedView, of_rows: |rows, values| DeviceJagged::new(values, rows.layout().clone());
    DeviceJagged3, Jagged3View, of_groups: |groups, values| DeviceJagged3::new(values, groups.layout().clone());
    DeviceMatrix, MatrixView, of_matrix: |matrix, values| DeviceMatrix::from_buffer(matrix.rows(), matrix.columns(), values);
}
