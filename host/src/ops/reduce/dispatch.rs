//! What every reduce and scan does: check the arguments, and pick the back end.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use crate::backend::cpu::reduce as cpu;
use crate::backend::cpu::reduce::columns::Columns;
use crate::backend::plan::reduce::{self as plan, Bands};
use crate::backend::{Buffer, Device, View, ViewMut};
use crate::error::{Result, ensure};

/// Values, and how they fall into the parts that are reduced or scanned one by one.
#[derive(Clone, Copy)]
pub(super) enum Parts<'a, T> {
    Whole(View<'a, T>),
    Rows(View<'a, T>, View<'a, u64>),
    Columns(View<'a, T>, View<'a, u64>, &'a Bands),
}

impl<'a, T: Pod + Sync> Parts<'a, T> {
    pub fn reduce<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.count())?;
        self.reduce_into(device, operator, out.view_mut()).map(|()| out)
    }

    pub fn scan<O: Reduction<T>>(self, device: &Device, operator: O) -> Result<Buffer<O::Output>> {
        let mut out = device.uninit(self.values().len())?;
        self.scan_into(device, operator, out.view_mut()).map(|()| out)
    }

    pub fn reduce_into<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        self.check(device, &out, self.count())?;
        if !device.is_cpu() {
            let (kernels, values, out) = (&operator.kernels(), self.values().bytes(), out.bytes());
            return match self {
                Self::Whole(_) => plan::rows(device, kernels, values, None, out),
                Self::Rows(_, offsets) => plan::rows(device, kernels, values, Some(offsets), out),
                Self::Columns(_, offsets, bands) => {
                    plan::columns(device, kernels, values, offsets, bands, false, out)
                }
            };
        }
        let (values, out) = (self.values().host(), out.host());
        match self {
            Self::Whole(_) => out[0] = cpu::all(operator, values),
            Self::Rows(_, offsets) => cpu::rows(operator, values, offsets.host(), out),
            Self::Columns(_, offsets, bands) => {
                let mut states = device.scratch(bands.states())?;
                Columns { values, offsets: offsets.host(), bands }.reduce(
                    operator,
                    states.view_mut().host(),
                    out,
                );
            }
        }
        Ok(())
    }

    pub fn scan_into<O: Reduction<T>>(
        self,
        device: &Device,
        operator: O,
        out: ViewMut<O::Output>,
    ) -> Result<()> {
        self.check(device, &out, self.values().len())?;
        if !device.is_cpu() {
            let (kernels, values, out) = (&operator.kernels(), self.values().bytes(), out.bytes());
            return match self {
                Self::Whole(_) => plan::scan(device, kernels, values, None, out),
                Self::Rows(_, offsets) => plan::scan(device, kernels, values, Some(offsets), out),
                Self::Columns(_, offsets, bands) => {
                    plan::columns(device, kernels, values, offsets, bands, true, out)
                }
            };
        }
        let (values, out) = (self.values().host(), out.host());
        let offsets = match self {
            Self::Whole(_) => &[0, values.len() as u64],
            Self::Rows(_, offsets) | Self::Columns(_, offsets, _) => offsets.host(),
        };
        if let Self::Columns(_, _, bands) = self {
            let mut states = device.scratch(bands.states())?;
            Columns { values, offsets, bands }.scan(operator, states.view_mut().host(), out);
        } else {
            let mut carries = device.scratch(cpu::scan::chunks(values.len()))?;
            cpu::scan::rows(operator, values, offsets, carries.view_mut().host(), out);
        }
        Ok(())
    }

    fn values(self) -> View<'a, T> {
        let (Self::Whole(values) | Self::Rows(values, _) | Self::Columns(values, ..)) = self;
        values
    }

    fn count(self) -> usize {
        match self {
            Self::Whole(_) => 1,
            Self::Rows(_, offsets) => offsets.len() - 1,
            Self::Columns(_, _, bands) => bands.columns(),
        }
    }

    fn check<R: Pod>(self, device: &Device, out: &ViewMut<R>, results: usize) -> Result<()> {
        device.check_owns(self.values().device(), "the input")?;
        device.check_owns(out.device(), "the output")?;
        ensure!(out.len() == results, "the output has {} elements, but must have {results}", out.len());
        Ok(())
    }
}
