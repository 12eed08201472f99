//! The XOR/sum tree of an input of any size, a chunk at a time.
//!
//! A chunk's size is a power of two, so each chunk is a whole subtree.

use std::io::Read;
use std::time::{Duration, Instant};

use crate::backend::{Device, DeviceKind, View};
use crate::error::{Error, Result};

/// Where the time of a streamed operation went, for the command line's `--timings`.
#[derive(Debug, Default)]
pub struct StreamTimes {
    /// This includes the time in the reader.
    pub upload: Duration,
    /// For a root, this includes fetching its one byte.
    pub kernel: Duration,
    /// The time to fetch the levels.
    pub download: Duration,
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

impl Device {
    /// [`xor_sum`](Self::xor_sum) of everything that `reader` yields, in at most 32 MiB of device memory.
    ///
    /// Fails with [`Error::Read`] if `reader` does.
    ///
    /// ```
    /// assert_eq!(warpline::Device::best()?.xor_sum_reader(&b"abcde"[..])?, 111);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum_reader(&self, reader: impl Read) -> Result<u8> {
        self.xor_sum_reader_timed(reader, &mut StreamTimes::default())
    }

    #[doc(hidden)]
    pub fn xor_sum_reader_timed(&self, mut reader: impl Read, times: &mut StreamTimes) -> Result<u8> {
        let mut root = 0u8;
        self.for_each_chunk(&mut reader, self.chunk_bytes()?, &mut times.upload, |chunk| {
            root = root.wrapping_add(timed(&mut times.kernel, || self.xor_sum(chunk))?);
            Ok::<(), Error>(())
        })?;
        Ok(root)
    }

    /// [`xor_sum_levels`](Self::xor_sum_levels) of everything that `reader` yields, in at most 65 MiB
    /// of device memory.
    ///
    /// `sink` gets a level's number and its next bytes. Each level's pieces come in order, and a
    /// level's first piece comes after the first piece of the level below.
    ///
    /// Fails with [`Error::Read`] if `reader` does, and stops at the first error of `sink`.
    ///
    /// ```
    /// let mut levels: Vec<Vec<u8>> = Vec::new();
    /// warpline::Device::best()?.xor_sum_levels_reader(&b"abcde"[..], |level, bytes| {
    ///     levels.resize(levels.len().max(level + 1), Vec::new());
    ///     levels[level].extend(bytes);
    ///     Ok::<(), warpline::Error>(())
    /// })?;
    /// assert_eq!(levels, [vec![3, 7, 101], vec![10, 101], vec![111]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum_levels_reader<E: From<Error>>(
        &self,
        reader: impl Read,
        sink: impl FnMut(usize, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.xor_sum_levels_reader_timed(reader, &mut StreamTimes::default(), sink)
    }

    #[doc(hidden)]
    pub fn xor_sum_levels_reader_timed<E: From<Error>>(
        &self,
        mut reader: impl Read,
        times: &mut StreamTimes,
        mut sink: impl FnMut(usize, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let chunk_bytes = self.chunk_bytes()?;
        let chunk_levels = chunk_bytes.ilog2() as usize;
        let mut tree = self.xor_sum_levels(&self.zeros(0)?)?;
        // Each chunk's root, and a 0 that makes the XOR level of this list the roots themselves.
        let mut roots = Vec::new();
        self.for_each_chunk(&mut reader, chunk_bytes, &mut times.upload, |chunk| -> Result<(), E> {
            timed(&mut times.kernel, || {
                self.xor_sum_levels_into(chunk, &mut tree).and_then(|()| self.wait())
            })?;
            let levels = timed(&mut times.download, || tree.download())?;
            let top = levels.len() - 1;
            // Beside whole chunks, a short one's root climbs on alone to their height.
            let height = if roots.is_empty() { levels.len() } else { chunk_levels };
            roots.extend([levels[top][0], 0]);
            (0..height).try_for_each(|level| sink(level, &levels[level.min(top)]))
        })?;
        let above = Device::cpu();
        let above = above.xor_sum_levels(&above.upload(roots)?)?.download()?;
        (chunk_levels..).zip(&above[1..]).try_for_each(|(level, bytes)| sink(level, bytes))
    }

    /// Large enough to hide a GPU's wait after each chunk, or small enough to stay in the CPU's cache.
    fn chunk_bytes(&self) -> Result<usize> {
        let best = if self.kind() == DeviceKind::Gpu { 32 << 20 } else { 256 << 10 };
        Ok(1 << (self.available_memory()? / 4).clamp(2, best).ilog2())
    }

    /// Visits each chunk of the input, or one empty chunk if it has no bytes.
    fn for_each_chunk<E: From<Error>>(
        &self,
        reader: &mut dyn Read,
        bytes: usize,
        upload_time: &mut Duration,
        mut visit: impl FnMut(View<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut chunk = self.scratch::<u8>(bytes)?;
        let mut is_first = true;
        loop {
            let len = timed(upload_time, || {
                let len = chunk.view_mut().upload_from(reader)?;
                self.wait().map(|()| len)
            })?;
            if len > 0 || is_first {
                visit(chunk.view().slice(..len)?)?;
            }
            if len < bytes {
                return Ok(());
            }
            is_first = false;
        }
    }
}
