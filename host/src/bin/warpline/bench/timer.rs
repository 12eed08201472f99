//! How a case is timed.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use warpline::{Buffer, Device, DeviceKind, Result};

/// Several times the largest second-level cache of a GPU.
const FLUSH_BYTES: usize = 256 << 20;

pub struct Timing {
    pub ours: Duration,
    pub floor: Option<Duration>,
    pub bytes: usize,
}

/// What a case gets: its device, its scale and its clock.
pub struct Bench {
    pub device: Device,
    shrink: usize,
    runs: usize,
    /// Bytes whose sum evicts everything else from a GPU's cache, and a place for that sum.
    flush: Option<(Buffer<u8>, RefCell<Buffer<u8>>)>,
}

impl Bench {
    pub fn new(device: Device, shrink: usize, runs: usize) -> Result<Self> {
        let flush = match device.kind() {
            DeviceKind::Gpu => Some((device.zeros(FLUSH_BYTES)?, RefCell::new(device.zeros(1)?))),
            _ => None,
        };
        Ok(Self { device, shrink, runs, flush })
    }

    /// The size to use for an input whose full size is `full`.
    pub fn size(&self, full: usize) -> usize {
        (full / self.shrink).max(1)
    }

    /// Times `work` on the device, and the platform's copy of the same `least_bytes`, read plus written.
    pub fn time(&self, least_bytes: usize, work: impl FnMut() -> Result<()>) -> Result<Timing> {
        let ours = self.device_median(work)?;
        let source = self.device.upload(super::inputs::values::<u8>(0, least_bytes / 2))?;
        let mut destination = self.device.zeros(source.len())?;
        let floor =
            self.device_median(|| self.device.baseline_copy(source.view(), destination.view_mut()))?;
        Ok(Timing { ours, floor: Some(floor), bytes: least_bytes })
    }

    /// Times `work` by the host's clock, up to the end of what it queues.
    pub fn wall_time(&self, bytes: usize, mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
        let ours = self.median(|| {
            let start = Instant::now();
            work()?;
            self.device.wait().map(|()| start.elapsed())
        })?;
        Ok(Timing { ours, floor: None, bytes })
    }

    /// The flush only reads, so that no write-back of it falls into the timed work. It also keeps the
    /// GPU busy while the host queues that work.
    fn device_median(&self, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
        self.median(|| {
            if let Some((bytes, sum)) = &self.flush {
                self.device.xor_sum_into(bytes, &mut *sum.borrow_mut())?;
            }
            self.device.time(&mut work)
        })
    }

    fn median(&self, mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
        // The first run loads kernels and allocates scratch memory.
        run()?;
        let mut times = (0..self.runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[times.len() / 2])
    }
}
