//! Where rows and files lie among some values.

use std::sync::Arc;

use pyo3::prelude::*;
use warpline::{Compare, Device, GroupLayout, Jagged3View, JaggedView, Max, Pod, RowLayout};

use crate::error::{Result, invalid};
use crate::stream::{PerStream, Stream};
use crate::tensor::Tensor;

#[pyclass(frozen, module = "warpline._native")]
pub struct Layout {
    rows: PerStream<RowLayout>,
    files: Option<PerStream<GroupLayout>>,
}

impl Layout {
    /// Waits for the work that makes the layout, after which any stream may use it.
    pub fn of(rows: RowLayout, files: Option<GroupLayout>) -> Result<Self> {
        let device = &rows.device().clone();
        device.wait()?;
        Ok(Self {
            rows: PerStream::new(device, rows),
            files: files.map(|files| PerStream::new(device, files)),
        })
    }

    #[allow(unsafe_code)]
    pub fn rows_on(&self, device: &Device) -> Result<Arc<RowLayout>> {
        // SAFETY: `on` has checked the GPU. A layout is complete, but for a repaired one, which never leaves its call.
        self.rows.on(device, |first| Ok(unsafe { first.__lent_to(device) }?))
    }

    fn files_on(&self, device: &Device) -> Result<Arc<GroupLayout>> {
        let files = self.files.as_ref();
        files.ok_or_else(|| invalid("these rows are in no files; only those from read_files are"))?.on(
            device,
            |first| {
                let rows = RowLayout::clone(&*self.rows_on(device)?);
                Ok(GroupLayout::from_host_offsets(rows, &first.offsets().download()?)?)
            },
        )
    }

    /// Calls `work` with `values` as these rows.
    pub fn with_rows<T: Pod, R>(
        &self,
        device: &Device,
        values: &Tensor,
        work: impl FnOnce(JaggedView<T>) -> Result<R>,
    ) -> Result<R> {
        work(JaggedView::new(values.view(device)?, &*self.rows_on(device)?)?)
    }

    /// Calls `work` with `values` as these files.
    pub fn with_files<T: Pod>(
        &self,
        device: &Device,
        values: &Tensor,
        work: impl FnOnce(Jagged3View<T>) -> Result<()>,
    ) -> Result<()> {
        work(Jagged3View::new(values.view(device)?, &*self.files_on(device)?)?)
    }
}

#[pymethods]
impl Layout {
    /// Checks offsets or lengths. With `values`, they must cut exactly those.
    #[new]
    fn new(
        py: Python,
        stream: &Stream,
        cuts: Tensor,
        values: Option<Tensor>,
        are_lengths: bool,
    ) -> Result<Self> {
        stream.run(py, |device| {
            let rows = with_type!(indices, cuts.dtype, T => {
                let cuts = cuts.view::<T>(device)?;
                Result::Ok(if are_lengths { RowLayout::from_lengths(cuts) } else { RowLayout::from_offsets(cuts) }?)
            })?;
            if let Some(values) = &values {
                with_type!(numbers, values.dtype, T => Result::Ok(JaggedView::<T>::new(values.view(device)?, &rows)?.layout()))?;
            }
            Self::of(rows, None)
        })
    }

    /// For a captured graph, which cannot wait for a check: makes 64-bit offsets valid for this many values.
    #[staticmethod]
    fn repaired(py: Python, stream: &Stream, offsets: Tensor, values: usize) -> Result<Self> {
        let rows = stream.run(py, |device| Ok(RowLayout::__repaired(offsets.view(device)?, values)?))?;
        Ok(Self { rows: PerStream::new(&stream.device, rows), files: None })
    }

    /// These rows, in files that start at these rows.
    fn in_files(&self, py: Python, stream: &Stream, offsets: Tensor) -> Result<Self> {
        stream.run(py, |device| {
            let rows = RowLayout::clone(&*self.rows_on(device)?);
            let files = with_type!(indices, offsets.dtype, T => {
                Result::Ok(GroupLayout::from_offsets(rows.clone(), offsets.view::<T>(device)?)?)
            })?;
            Self::of(rows, Some(files))
        })
    }

    #[getter]
    fn rows(&self) -> usize {
        self.rows.first.rows()
    }

    #[getter]
    fn columns(&self) -> usize {
        self.rows.first.columns()
    }

    #[getter]
    fn values(&self) -> usize {
        self.rows.first.value_count()
    }

    /// The number of files, and of their columns together.
    #[getter]
    fn files(&self) -> Option<(usize, usize)> {
        self.files.as_ref().map(|files| (files.first.groups(), files.first.columns()))
    }

    /// Copies the offsets of the rows, of the files, or of each file's columns. Kernels trust ours, so none is lent.
    fn offsets(&self, py: Python, stream: &Stream, mut out: Tensor, per: &str) -> Result<()> {
        stream.run(py, |device| {
            let out = out.view_mut(device)?;
            Ok(match per {
                "row" => device.copy_into(self.rows_on(device)?.offsets(), out),
                "file" => device.copy_into(self.files_on(device)?.offsets(), out),
                _ => device.copy_into(self.files_on(device)?.column_offsets(), out),
            }?)
        })
    }

    /// Where a row starts and ends.
    fn bounds(&self, py: Python, stream: &Stream, row: usize) -> Result<Vec<u64>> {
        stream.run(py, |device| Ok(self.rows_on(device)?.offsets().slice(row..=row + 1)?.download()?))
    }

    fn has_rows_of(&self, py: Python, stream: &Stream, other: &Self) -> Result<bool> {
        stream.run(py, |device| {
            let (ours, theirs) = (self.rows_on(device)?, other.rows_on(device)?);
            if ours.rows() != theirs.rows() {
                return Ok(false);
            }
            let differences = device.map_with(ours.offsets(), Compare::NotEqual, theirs.offsets())?;
            Ok(device.reduce(&differences, Max)? == 0)
        })
    }
}
