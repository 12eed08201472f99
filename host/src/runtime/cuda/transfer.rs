//! Transfers between the host and the GPU.
//!
//! Pageable memory goes through pinned staging buffers on several threads. The bus is several times as fast as
//! one thread's `memcpy`, which is all that the driver uses.

use std::ffi::c_void;
use std::sync::Mutex;

use rayon::prelude::*;

use super::bindings::{Copy2d, CopyEnd, MEMORYTYPE_DEVICE, MEMORYTYPE_HOST};
use super::driver::call;
use super::staging::{STAGING_BYTES, StagingBuffer};
use super::{Event, Stream};
use crate::error::Result;
use crate::runtime::pitched::Pitched;
use crate::sys::lock;

const THREADS: usize = 12;
/// Below this, a copy's driver calls cost more than another thread saves.
const SMALLEST_COPY: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::runtime) enum Direction {
    ToDevice,
    ToHost,
}

fn pitched_copy(host: *mut c_void, rows: Pitched, direction: Direction) -> Copy2d {
    let host = CopyEnd { memory_type: MEMORYTYPE_HOST, host, pitch: rows.width, ..CopyEnd::default() };
    let (device, pitch) = (rows.address as u64, rows.pitch);
    let device = CopyEnd { memory_type: MEMORYTYPE_DEVICE, device, pitch, ..CopyEnd::default() };
    let (source, destination) =
        if direction == Direction::ToDevice { (host, device) } else { (device, host) };
    Copy2d { source, destination, width: rows.width, height: rows.rows }
}

/// Cuts `rows` into copies that fit a staging buffer, in host order: groups of whole rows, or parts of one row.
fn copies(rows: Pitched) -> impl Iterator<Item = Pitched> + Send {
    let size = (rows.bytes() / (4 * THREADS)).clamp(SMALLEST_COPY, STAGING_BYTES);
    // The driver's 2D copies take pitches of 31 bits.
    let group = if rows.pitch > i32::MAX as usize { 1 } else { (size / rows.width.max(1)).max(1) };
    (0..rows.rows).step_by(group).flat_map(move |row| {
        (0..rows.width).step_by(size).map(move |start| Pitched {
            address: rows.address + row * rows.pitch + start,
            width: size.min(rows.width - start),
            rows: group.min(rows.rows - row),
            pitch: rows.pitch,
        })
    })
}

/// Runs `work` on each copy of a transfer of `bytes`, on as many threads as repay it.
fn in_parallel<P>(
    bytes: usize,
    copies: impl Iterator<Item = P> + Send,
    work: impl Fn(P) -> Result<()> + Sync,
) -> Result<()> {
    let copies = Mutex::new(copies);
    let drain = |_| std::iter::from_fn(|| lock(&copies).next()).try_for_each(&work);
    match (bytes / (2 * SMALLEST_COPY)).min(THREADS) {
        0 | 1 => drain(0),
        threads => (0..threads).into_par_iter().with_max_len(1).try_for_each(drain),
    }
}

impl Stream {
    /// Queues a copy between `rows` and `host`, and moves `done` to its end.
    ///
    /// # Safety
    /// The caller may use both in this direction, and `host` holds the rows without gaps until `done`.
    pub unsafe fn queue_transfer(
        &self,
        host: *mut u8,
        rows: Pitched,
        direction: Direction,
        done: &Event,
    ) -> Result<()> {
        let (_current, host, device) = (self.enter()?, host.cast(), rows.address as u64);
        // SAFETY: passed on to the caller.
        unsafe {
            match (rows.rows, direction) {
                _ if rows.bytes() == 0 => Ok(()),
                (1, Direction::ToDevice) => call!(cuMemcpyHtoDAsync_v2(device, host, rows.width, self.raw())),
                (1, Direction::ToHost) => call!(cuMemcpyDtoHAsync_v2(host, device, rows.width, self.raw())),
                _ => call!(cuMemcpy2DAsync_v2(&pitched_copy(host, rows, direction), self.raw())),
            }?;
        }
        done.record(self)
    }

    /// # Safety
    /// `rows` is device memory that the caller may use in this direction.
    unsafe fn queue_staged(
        &self,
        staging: &mut StagingBuffer,
        rows: Pitched,
        direction: Direction,
    ) -> Result<()> {
        // SAFETY: passed on to the caller. A staging buffer is not lent again before its mark.
        unsafe {
            self.queue_transfer(staging.bytes(rows.bytes()).as_mut_ptr(), rows, direction, staging.copied())
        }
    }

    /// Queues an upload, and returns once `source` has been read.
    ///
    /// # Safety
    /// `rows` is device memory that the caller may write.
    pub unsafe fn upload(&self, mut source: &[u8], rows: Pitched) -> Result<()> {
        let copies = copies(rows).map_while(move |copy| Some((copy, source.split_off(..copy.bytes())?)));
        in_parallel(rows.bytes(), copies, |(copy, host)| {
            self.with_staging(|staging| {
                staging.bytes(host.len()).copy_from_slice(host);
                // SAFETY: the copy is part of `rows`.
                unsafe { self.queue_staged(staging, copy, Direction::ToDevice) }
            })
        })
    }

    /// Uploads up to `limit` bytes that `fill` writes, one staging buffer at a time, until it leaves one short.
    ///
    /// # Safety
    /// `limit` bytes at `address` are device memory that the caller may write.
    pub unsafe fn upload_with(
        &self,
        address: usize,
        limit: usize,
        fill: &mut dyn FnMut(&mut [u8]) -> Result<usize>,
    ) -> Result<usize> {
        for start in (0..limit).step_by(STAGING_BYTES) {
            let wanted = STAGING_BYTES.min(limit - start);
            let filled = self.with_staging(|staging| {
                let filled = fill(staging.bytes(wanted))?.min(wanted);
                // SAFETY: the copy lies within `limit`.
                unsafe {
                    self.queue_staged(staging, Pitched::flat(address + start, filled), Direction::ToDevice)?
                };
                Ok(filled)
            })?;
            if filled < wanted {
                return Ok(start + filled);
            }
        }
        Ok(limit)
    }

    /// Waits for the queued work, and downloads `rows`.
    ///
    /// # Safety
    /// `rows` is device memory that the caller may read.
    pub unsafe fn download(&self, rows: Pitched, mut target: &mut [u8]) -> Result<()> {
        if target.is_empty() {
            return self.synchronize();
        }
        let copies = copies(rows).map_while(move |copy| Some((copy, target.split_off_mut(..copy.bytes())?)));
        in_parallel(rows.bytes(), copies, |(copy, host)| {
            self.with_staging(|staging| {
                // SAFETY: the copy is part of `rows`.
                unsafe { self.queue_staged(staging, copy, Direction::ToHost)? };
                staging.copied().synchronize()?;
                host.copy_from_slice(staging.bytes(host.len()));
                Ok(())
            })
        })
    }
}

#[test]
fn copies_fit_a_staging_buffer_and_cover_the_rows_in_order() {
    for (width, pitch, count) in [
        (0, 0, 1),
        (1, 1, 1),
        (1 << 30, 1 << 30, 1),
        (1001, 1024, 9999),
        (5 << 20, 6 << 20, 3),
        (8, 1 << 31, 3),
    ] {
        let mut host_offset = 0;
        for copy in copies(Pitched { address: 0, width, pitch, rows: count }) {
            assert!((1..=STAGING_BYTES).contains(&copy.bytes()));
            assert!(copy.rows == 1 || (copy.width == width && pitch < 1 << 31));
            assert_eq!(copy.address, host_offset / width * pitch + host_offset % width);
            host_offset += copy.bytes();
        }
        assert_eq!(host_offset, width * count);
    }
}
