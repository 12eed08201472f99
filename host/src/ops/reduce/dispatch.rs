//! What every reduce and scan does: check the arguments, and pick the CPU's code or a launch plan.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use super::cpu::columns::Columns;
use super::{cpu, plan};
use crate::error::{Result, ensure};
use crate::resident::{ByColumn, ByRow};
use crate::runtime::{Buffer, Device, View, ViewMut};

/// Values that fall into parts, each of which is reduced or scanned by itself. A plain view is one part.
///
/// Each kind of part is a type of its own, so that a program compiles and links only the kernels for the
/// kinds that it uses.
pub(crate) trait Parts<'a, T: Pod + Sync>: Copy {
    fn values(self) -> View<'a, T>;

    /// The number of parts.
    fn count(self) -> usize;

    /// [`reduce_into`](Self::reduce_into), with the arguments checked.
    fn run_reduce<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>)
    -> Result<()>;

    /// [`scan_into`](Self::scan_into), with the arguments checked.
    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()>;

    fn reduce<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.count())?;
        self.reduce_into(device, operator, out.view_mut()).map(|()| out)
    }

    fn scan<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.values().len())?;
        self.scan_into(device, operator, out.view_mut()).map(|()| out)
    }

    fn reduce_into<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        check(device, [self.values().device(), out.device()], out.len(), self.count())?;
        self.run_reduce(device, operator, out)
    }

    fn scan_into<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        check(device, [self.values().device(), out.device()], out.len(), self.values().len())?;
        self.run_scan(device, operator, out)
    }
}

fn check(device: &Device, [input, output]: [&Device; 2], room: usize, results: usize) -> Result<()> {
    device.check_owns(input, "the input")?;
    device.check_owns(output, "the output")?;
    ensure!(room == results, "the output has {room} elements, but must have {results}");
    Ok(())
}

impl<'a, T: Pod + Sync> Parts<'a, T> for View<'a, T> {
    fn values(self) -> Self {
        self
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
        scan_rows(device, operator, self, None, out)
    }
}

impl<'a, T: Pod + Sync> Parts<'a, T> for ByRow<'a, T> {
    fn values(self) -> View<'a, T> {
        self.values
    }

    fn count(self) -> usize {
        self.offsets.len() - 1
    }

    fn run_reduce<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        if !device.is_cpu() {
            return plan::rows(
                device,
                &operator.rows_kernel(),
                self.values.bytes(),
                Some(self.offsets),
                out.bytes(),
            );
        }
        cpu::rows(operator, self.values.host(), self.offsets.host(), out.host());
        Ok(())
    }

    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        scan_rows(device, operator, self.values, Some(self.offsets), out)
    }
}

/// Scans the rows that `offsets` cut, or else all values.
fn scan_rows<T: Pod + Sync, O: Reduction<T>>(
    device: &Device,
    operator: O,
    values: View<T>,
    offsets: Option<View<u64>>,
    out: ViewMut<O::Output>,
) -> Result<()> {
    if !device.is_cpu() {
        return plan::scan(device, &operator.scan_kernel(), values.bytes(), offsets, out.bytes());
    }
    let (one_row, mut carries) = ([0, values.len() as u64], device.scratch(cpu::scan::chunks(values.len()))?);
    let offsets = offsets.map_or(&one_row[..], View::host);
    cpu::scan::rows(operator, values.host(), offsets, carries.view_mut().host(), out.host());
    Ok(())
}

impl<'a, T: Pod + Sync> Parts<'a, T> for ByColumn<'a, T> {
    fn values(self) -> View<'a, T> {
        self.rows.values
    }

    fn count(self) -> usize {
        self.bands.columns()
    }

    fn run_reduce<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        let Self { rows: ByRow { values, offsets }, bands } = self;
        if !device.is_cpu() {
            let kernel = &operator.columns_kernel();
            return plan::columns(device, kernel, values.bytes(), offsets, bands, false, out.bytes());
        }
        let columns = Columns { values: values.host(), offsets: offsets.host(), bands };
        columns.reduce(operator, device.scratch(bands.states())?.view_mut().host(), out.host());
        Ok(())
    }

    fn run_scan<O: Reduction<T>>(self, device: &Device, operator: O, out: ViewMut<O::Output>) -> Result<()> {
        let Self { rows: ByRow { values, offsets }, bands } = self;
        if !device.is_cpu() {
            let kernel = &operator.columns_kernel();
            return plan::columns(device, kernel, values.bytes(), offsets, bands, true, out.bytes());
        }
        let columns = Columns { values: values.host(), offsets: offsets.host(), bands };
        columns.scan(operator, device.scratch(bands.states())?.view_mut().host(), out.host());
        Ok(())
    }
}
