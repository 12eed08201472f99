//! How a case is timed.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use warpline::{Buffer, Device, DeviceKind, Pod, Result, View};

use crate::failure::{self, Failure};

/// Several times the largest second-level cache of a GPU.
const FLUSH_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct Timing {
    pub ours: Duration,
    pub floor: Option<Duration>,
    pub bytes: usize,
}

impl Timing {
    /// The floor's time as a share of ours.
    pub fn share(&self) -> Option<f64> {
        self.floor.map(|floor| floor.div_duration_f64(self.ours))
    }
}

/// What a case gets: its device, its scale and its clock.
pub struct Bench {
    pub device: Device,
    shrink: usize,
    runs: usize,
    /// Where `--save` wants the case's data.
    pub folder: Option<PathBuf>,
    /// Bytes whose sum evicts everything else from a GPU's cache, and a place for that sum.
    flush: Option<(Buffer<u8>, RefCell<Buffer<u8>>)>,
}

impl Bench {
    pub fn new(device: Device, shrink: usize, runs: usize, folder: Option<PathBuf>) -> Result<Self> {
        let flush = match device.kind() {
            DeviceKind::Gpu => Some((device.zeros(FLUSH_BYTES)?, RefCell::new(device.zeros(1)?))),
            _ => None,
        };
        Ok(Self { device, shrink, runs, folder, flush })
    }

    /// The size to use for an input whose full size is `full`.
    pub fn size(&self, full: usize) -> usize {
        (full / self.shrink).max(1)
    }

    /// With `--save`, writes an input or a result for the peers, as bare bytes.
    pub fn save<'a, T: Pod>(&self, name: &str, values: impl Into<View<'a, T>>) -> failure::Result {
        self.save_with(name, || values.into().download())
    }

    /// [`save`](Self::save) for values that must be put together first.
    pub fn save_with<T: Pod>(&self, name: &str, values: impl FnOnce() -> Result<Vec<T>>) -> failure::Result {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(name)) else { return Ok(()) };
        std::fs::write(&path, bytemuck::cast_slice(&values()?)).map_err(|cause| Failure::at(&path, cause))
    }

    /// Times `work` on the device, and the platform's copy of the same `least_bytes`, read plus written.
    pub fn time(&self, least_bytes: usize, work: &mut dyn FnMut() -> Result<()>) -> Result<Timing> {
        let ours = self.device_median(work)?;
        let floor = Floor::new(self, least_bytes)?.time(least_bytes)?;
        Ok(Timing { ours, floor: Some(floor), bytes: least_bytes })
    }

    /// Times `work` by the host's clock. It must wait for its result.
    pub fn wall_time(&self, bytes: usize, work: &mut dyn FnMut() -> Result<()>) -> Result<Timing> {
        self.own_time(bytes, &mut || {
            let start = Instant::now();
            let elapsed = work().map(|()| start.elapsed())?;
            self.device.wait().map(|()| elapsed)
        })
    }

    /// [`wall_time`](Self::wall_time) for `work` that reads the clock itself, so as to leave its preparation out.
    pub fn own_time(&self, bytes: usize, work: &mut dyn FnMut() -> Result<Duration>) -> Result<Timing> {
        // Small work takes microseconds, and needs more runs to settle.
        let is_small = bytes < 1 << 20 && self.device.kind() != DeviceKind::Emulator;
        let runs = if is_small { 1001 } else { self.runs.min(7) };
        Ok(Timing { ours: median(runs, work)?, floor: None, bytes })
    }

    /// The flush only reads, so that no write-back of it falls into the timed work. It also keeps the
    /// GPU busy while the host queues that work.
    pub fn device_median(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        median(self.runs, || {
            if let Some((bytes, sum)) = &self.flush {
                self.device.xor_sum_into(bytes, &mut *sum.borrow_mut())?;
            }
            self.device.time(&mut *work)
        })
    }
}

/// The two buffers of the platform's copy.
pub struct Floor<'a> {
    bench: &'a Bench,
    source: Buffer<u8>,
    destination: Buffer<u8>,
}

impl<'a> Floor<'a> {
    /// Makes room for a copy that reads plus writes up to `most_bytes`.
    pub fn new(bench: &'a Bench, most_bytes: usize) -> Result<Self> {
        let source = bench.device.upload(super::inputs::values(0, most_bytes / 2))?;
        Ok(Self { bench, destination: bench.device.zeros(source.len())?, source })
    }

    /// The time of a copy that reads plus writes `bytes`.
    pub fn time(&mut self, bytes: usize) -> Result<Duration> {
        let (device, source) = (&self.bench.device, self.source.slice(..bytes / 2)?);
        self.bench
            .device_median(&mut || device.baseline_copy(source, self.destination.slice_mut(..bytes / 2)?))
    }
}

fn median(runs: usize, mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    // The first run loads kernels and allocates scratch memory.
    run()?;
    let mut times = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
