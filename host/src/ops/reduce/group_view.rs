//! Reducing and scanning the groups of a view. The methods of `Device` with the same names take an owner.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use super::dispatch::Parts;
use crate::error::Result;
use crate::resident::Jagged3View;
use crate::runtime::{Buffer, ViewMut};

impl<T: Pod + Sync> Jagged3View<'_, T> {
    /// [`Device::reduce_groups`](crate::Device::reduce_groups), on the view's device.
    pub fn reduce_groups<O: Reduction<T>>(self, operator: O) -> Result<Buffer<O::Output>> {
        self.by_group().reduce(self.device(), operator)
    }

    /// [`Device::reduce_groups_into`](crate::Device::reduce_groups_into), on the view's device.
    pub fn reduce_groups_into<'b, O: Reduction<T>>(
        self,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        self.by_group().reduce_into(self.device(), operator, out.into())
    }

    /// [`Device::reduce_group_columns`](crate::Device::reduce_group_columns), on the view's device.
    pub fn reduce_group_columns<O: Reduction<T>>(self, operator: O) -> Result<Buffer<O::Output>> {
        self.by_group_column().reduce(self.device(), operator)
    }

    /// [`Device::reduce_group_columns_into`](crate::Device::reduce_group_columns_into), on the view's device.
    pub fn reduce_group_columns_into<'b, O: Reduction<T>>(
        self,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        self.by_group_column().reduce_into(self.device(), operator, out.into())
    }

    /// [`Device::scan_groups`](crate::Device::scan_groups), on the view's device.
    pub fn scan_groups<O: Reduction<T>>(self, operator: O) -> Result<Buffer<O::Output>> {
        self.by_group().scan(self.device(), operator)
    }

    /// [`Device::scan_groups_into`](crate::Device::scan_groups_into), on the view's device.
    pub fn scan_groups_into<'b, O: Reduction<T>>(
        self,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        self.by_group().scan_into(self.device(), operator, out.into())
    }

    /// [`Device::scan_group_columns`](crate::Device::scan_group_columns), on the view's device.
    pub fn scan_group_columns<O: Reduction<T>>(self, operator: O) -> Result<Buffer<O::Output>> {
        self.by_group_column().scan(self.device(), operator)
    }

    /// [`Device::scan_group_columns_into`](crate::Device::scan_group_columns_into), on the view's device.
    pub fn scan_group_columns_into<'b, O: Reduction<T>>(
        self,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        self.by_group_column().scan_into(self.device(), operator, out.into())
    }
}
