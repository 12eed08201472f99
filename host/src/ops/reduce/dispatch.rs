//! What every reduce and scan does: check the arguments, and pick the CPU's code or a launch plan.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use super::{cpu, plan};
use crate::error::Result;
use crate::resident::{ByColumn, ByRow, Rows};
use crate::runtime::{Buffer, Device, View, ViewMut};

/// Values that fall into parts, each of which is reduced or scanned by itself. A plain view is one part.
///
/// Each kind of part is a type of its own, so that a program compiles and links only the kernels for the
/// kinds that it uses.
pub(crate) trait Parts<'a, T: Pod + Sync>: Copy {
    fn values(self) -> View<'a, T>;

    /// The number of values in all parts together.
    fn held(self) -> usize;

    /// The number of parts.
    fn count(self) -> usize;

    /// [`reduce_into`](Self::reduce_into), with the arguments checked and at least one result.
    fn run_reduce<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>)
    -> Result<()>;

    /// [`scan_into`](Self::scan_into), with the arguments checked and at least one result.
    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()>;

    fn reduce<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.count())?;
        self.reduce_into(device, operator, out.view_mut()).map(|()| out)
    }

    fn scan<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.held())?;
        self.scan_into(device, operator, out.view_mut()).map(|()| out)
    }

    fn reduce_into<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        check(device, [self.values().device(), out.device()], out.len(), self.count())?;
        if out.is_empty() { Ok(()) } else { self.run_reduce(device, operator, out) }
    }

    fn scan_into<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        check(device, [self.values().device(), out.device()], out.len(), self.held())?;
        if out.is_empty() { Ok(()) } else { self.run_scan(device, operator, out) }
    }
}

fn check(device: &Device, [input, output]: [&Device; 2], room: usize, results: usize) -> Result<()> {
    device.check_owns(input, "the input")?;
    device.check_room(output, room, results, "the output")
}

impl<'a, T: Pod + Sync> Parts<'a, T> for View<'a, T> {
    fn values(self) -> Self {
        self
    }

    fn held(self) -> usize {
        self.len()
    }

    fn count(self) -> usize {
        1
    }

    fn run_reduce<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        if !device.is_cpu() {
            return plan::rows(device, &operator.rows_kernel(), self.bytes(), None, out.bytes());
        }
        out.host()[0] = cpu::all(operator, self.host());
        Ok(())
    }

    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        if !device.is_cpu() {
            return plan::scan(device, &operator.scan_kernel(), self.bytes(), None, out.bytes());
        }
        cpu::scan_rows(device, operator, self.host(), Rows::Offsets(&[0, self.len() as u64]), out.host())
    }
}

impl<'a, T: Pod + Sync> Parts<'a, T> for ByRow<'a, T> {
    fn values(self) -> View<'a, T> {
        self.values
    }

    fn held(self) -> usize {
        self.rows.held(self.values.len())
    }

    fn count(self) -> usize {
        self.rows.count()
    }

    fn run_reduce<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        if device.is_cpu() {
            cpu::rows(operator, self.values.host(), self.rows.host(), out.host());
            return Ok(());
        }
        plan::rows(device, &operator.rows_kernel(), self.values.bytes(), Some(self.rows), out.bytes())
    }

    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        if device.is_cpu() {
            return cpu::scan_rows(device, operator, self.values.host(), self.rows.host(), out.host());
        }
        plan::scan(device, &operator.scan_kernel(), self.values.bytes(), Some(self.rows), out.bytes())
    }
}

impl<'a, T: Pod + Sync> Parts<'a, T> for ByColumn<'a, T> {
    fn values(self) -> View<'a, T> {
        self.values
    }

    fn held(self) -> usize {
        self.columns.rows.held(self.values.len())
    }

    fn count(self) -> usize {
        self.columns.count
    }

    fn run_reduce<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        if device.is_cpu() {
            return cpu::columns(device, operator, self.values.host(), self.columns, out.host());
        }
        plan::columns(
            device,
            &operator.columns_kernel(),
            self.values.bytes(),
            self.columns,
            false,
            out.bytes(),
        )
    }

    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        if device.is_cpu() {
            return cpu::scan_columns(device, operator, self.values.host(), self.columns, out.host());
        }
        plan::columns(
            device,
            &operator.columns_kernel(),
            self.values.bytes(),
            self.columns,
            true,
            out.bytes(),
        )
    }
}
