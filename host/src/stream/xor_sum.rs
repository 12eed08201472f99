//! The XOR/sum tree of an input of any size, a chunk at a time.
//!
//! A chunk's size is a power of two, so each chunk is a whole subtree.

use std::io::Read;
use std::marker::PhantomData;

use super::driver::{self, ChunkedJob, StreamTimes, timed};
use crate::error::{Error, Result};
use crate::ops::xor_sum::XorSumTree;
use crate::runtime::{Buffer, Device, DeviceKind, View};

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
        let memory = |chunk_bytes| chunk_bytes + 1;
        let (chunk_bytes, mut root) = (self.chunk_bytes(memory)?, 0u8);
        let job = Subtrees::<Buffer<u8>>::new(&mut reader, chunk_bytes);
        driver::run(self, memory(chunk_bytes), job, times, |chunk_root| {
            root = root.wrapping_add(chunk_root);
            Ok::<(), Error>(())
        })?;
        Ok(root)
    }

    /// [`xor_sum_levels`](Self::xor_sum_levels) of everything that `reader` yields, in at most 65 MiB
    /// of device memory.
    ///
    /// `sink` gets a level's number and its next bytes. Each level's bytes come in order, and a
    /// level's first bytes come after the first bytes of the level below.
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
        let memory = |chunk_bytes| chunk_bytes + XorSumTree::bytes_for(chunk_bytes);
        let chunk_bytes = self.chunk_bytes(memory)?;
        let (job, chunk_levels) =
            (Subtrees::<XorSumTree>::new(&mut reader, chunk_bytes), chunk_bytes.ilog2() as usize);
        // Each chunk's root, and a 0 that makes the XOR level of this list the roots themselves.
        let mut roots = Vec::new();
        driver::run(self, memory(chunk_bytes), job, times, |levels| {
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

    /// The size of a chunk, of which two must fit if one of `n` bytes takes `memory(n)`.
    ///
    /// At best it is large enough to hide a GPU's wait after each chunk, or small enough for the CPU's cache.
    fn chunk_bytes(&self, memory: fn(usize) -> usize) -> Result<usize> {
        let (best, room) =
            (if self.kind() == DeviceKind::Gpu { 23 } else { 18 }, self.available_memory()? / 2);
        Ok((2..=best).rev().map(|bits| 1 << bits).find(|&bytes| memory(bytes) <= room).unwrap_or(2))
    }
}

/// What is kept of a chunk's subtree.
trait Kept: Sized {
    type OnHost;
    fn queue(device: &Device, chunk: View<u8>) -> Result<Self>;
    fn download(self) -> Result<Self::OnHost>;
}

/// The root alone.
impl Kept for Buffer<u8> {
    type OnHost = u8;

    fn queue(device: &Device, chunk: View<u8>) -> Result<Self> {
        let mut root = device.uninit(1)?;
        device.xor_sum_into(chunk, &mut root).map(|()| root)
    }

    fn download(self) -> Result<u8> {
        Ok(self.into_host()?[0])
    }
}

impl Kept for XorSumTree {
    type OnHost = Vec<Vec<u8>>;

    fn queue(device: &Device, chunk: View<u8>) -> Result<Self> {
        device.xor_sum_levels(chunk)
    }

    fn download(self) -> Result<Vec<Vec<u8>>> {
        XorSumTree::download(&self)
    }
}

/// The subtree of each chunk of an input. An input of no bytes has one empty chunk.
struct Subtrees<'a, K> {
    reader: &'a mut dyn Read,
    chunk_bytes: usize,
    /// The length of the last chunk that was read.
    last_len: Option<usize>,
    kept: PhantomData<K>,
}

impl<'a, K> Subtrees<'a, K> {
    fn new(reader: &'a mut dyn Read, chunk_bytes: usize) -> Self {
        Self { reader, chunk_bytes, last_len: None, kept: PhantomData }
    }
}

impl<K: Kept> ChunkedJob for Subtrees<'_, K> {
    type Queued = K;
    type Results = K::OnHost;

    fn has_more(&mut self) -> bool {
        self.last_len.is_none_or(|len| len == self.chunk_bytes)
    }

    fn queue(&mut self, device: &Device, times: &mut StreamTimes) -> Result<Option<K>> {
        let mut chunk = device.scratch::<u8>(self.chunk_bytes)?;
        let len = timed(&mut times.upload, || chunk.view_mut().upload_from(self.reader))?;
        if self.last_len.replace(len).is_some() && len == 0 {
            return Ok(None);
        }
        timed(&mut times.kernel, || K::queue(device, chunk.view().slice(..len)?).map(Some))
    }

    fn download(&mut self, kept: K) -> Result<K::OnHost> {
        kept.download()
    }
}
