//! The chunk driver, which takes any job's chunks through a device.
//!
//! Each chunk is uploaded, computed on, and downloaded. The first chunk runs on the device itself, as most
//! inputs have no other. The rest take turns on two side streams. While one of those computes, the host
//! uploads the next chunk to the other.

use std::time::{Duration, Instant};

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::runtime::{Buffer, Device, View};

/// How long the calling thread spent on each phase of a streamed operation, for the command line's `--timings`.
#[derive(Debug, Default)]
pub struct StreamTimes {
    /// Opening the side streams.
    pub start: Duration,
    /// Reading files, as far as nothing else went on meanwhile.
    pub read: Duration,
    /// Cutting or reading chunks, and handing them to the device.
    pub upload: Duration,
    /// Queueing kernels and waiting for them, and so for any upload that was still on its way.
    pub kernel: Duration,
    /// Fetching results.
    pub download: Duration,
}

/// Runs `work`, and adds its time to `total`.
pub(super) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

/// Host values on `device`. The CPU reads them where they are, and any other gets a `copy`.
pub(super) fn lend<'a, T: Pod>(
    device: &'a Device,
    values: &'a [T],
    copy: &'a mut Option<Buffer<T>>,
) -> Result<View<'a, T>> {
    if device.is_cpu() {
        return Ok(View::on_cpu(device, values));
    }
    Ok(copy.insert(device.buffer_from(values)?).view())
}

/// Work that comes in chunks.
pub(super) trait ChunkedJob {
    /// A chunk's results on the device.
    type Queued;
    /// The same on the host.
    type Results;

    /// Whether there may be another chunk.
    fn has_more(&mut self) -> bool;

    /// Uploads the next chunk and queues the work on it, without waiting. Gives `None` if there was none.
    fn queue(&mut self, device: &Device, times: &mut StreamTimes) -> Result<Option<Self::Queued>>;

    fn download(&mut self, queued: Self::Queued) -> Result<Self::Results>;
}

/// Runs `job`, of which a chunk takes at most `room` bytes of device memory, and gives `sink` each chunk's
/// results in order. It uses twice that room if the device has it.
pub(super) fn run<J: ChunkedJob, E: From<Error>>(
    device: &Device,
    room: usize,
    mut job: J,
    times: &mut StreamTimes,
    mut sink: impl FnMut(J::Results) -> Result<(), E>,
) -> Result<(), E> {
    let mut finish = |job: &mut J, times: &mut StreamTimes, running: Option<(&Device, J::Queued)>| {
        let Some((device, queued)) = running else { return Ok(()) };
        timed(&mut times.kernel, || device.wait())?;
        sink(timed(&mut times.download, || job.download(queued))?)
    };
    let has_more = |job: &mut J, times: &mut StreamTimes| timed(&mut times.upload, || job.has_more());
    while has_more(&mut job, times) {
        let running = job.queue(device, times)?.map(|queued| (device, queued));
        finish(&mut job, times, running)?;
        // The CPU's work is over when it has been queued, so it has nothing to overlap.
        if has_more(&mut job, times) && !device.is_cpu() && device.available_memory()? / 2 >= room {
            let streams = timed(&mut times.start, || {
                Ok::<_, Error>([device.side_stream(room)?, device.side_stream(room)?])
            })?;
            let (mut turns, mut running) = (streams.iter().cycle(), None);
            while has_more(&mut job, times)
                && let Some(stream) = turns.next()
            {
                let next = job.queue(stream, times)?.map(|queued| (stream, queued));
                finish(&mut job, times, std::mem::replace(&mut running, next))?;
            }
            return finish(&mut job, times, running);
        }
    }
    Ok(())
}
