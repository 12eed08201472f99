//! Transfers between the host and the GPU.
//!
//! Pageable memory goes through pinned slots on several threads. The bus is several times as fast as
//! one thread's `memcpy`, which is all that the driver uses.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

use cudarc::driver::sys::{CUDA_MEMCPY2D, CUmemorytype};
use rayon::prelude::*;

use super::driver::call;
use super::slots::{SLOT_BYTES, Slot};
use super::{Event, Stream};
use crate::backend::device::lock;
use crate::backend::memory::Rows;
use crate::error::Result;

const THREADS: usize = 12;
/// Below this, a piece's driver calls cost more than another thread saves.
const SMALLEST_PIECE: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::backend) enum Direction {
    ToDevice,
    ToHost,
}

fn pitched_copy(host: *mut c_void, rows: Rows, direction: Direction) -> CUDA_MEMCPY2D {
    let host = (CUmemorytype::CU_MEMORYTYPE_HOST, host, 0, rows.width);
    let device = (CUmemorytype::CU_MEMORYTYPE_DEVICE, null_mut(), rows.address as u64, rows.pitch);
    let (from, to) = if direction == Direction::ToDevice { (host, device) } else { (device, host) };
    CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: from.0,
        srcHost: from.1,
        srcDevice: from.2,
        srcArray: null_mut(),
        srcPitch: from.3,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: to.0,
        dstHost: to.1,
        dstDevice: to.2,
        dstArray: null_mut(),
        dstPitch: to.3,
        WidthInBytes: rows.width,
        Height: rows.count,
    }
}

/// Cuts `rows` into pieces that fit a slot, in host order: groups of whole rows, or parts of one row.
fn pieces(rows: Rows) -> impl Iterator<Item = Rows> + Send {
    let size = (rows.bytes() / (4 * THREADS)).clamp(SMALLEST_PIECE, SLOT_BYTES);
    // The driver's 2D copies take pitches of 31 bits.
    let group = if rows.pitch > i32::MAX as usize { 1 } else { (size / rows.width.max(1)).max(1) };
    (0..rows.count).step_by(group).flat_map(move |row| {
        (0..rows.width).step_by(size).map(move |start| Rows {
            address: rows.address + row * rows.pitch + start,
            width: size.min(rows.width - start),
            count: group.min(rows.count - row),
            pitch: rows.pitch,
        })
    })
}

/// Runs `work` on each piece of a transfer of `bytes`, on as many threads as repay it.
fn in_parallel<P>(
    bytes: usize,
    pieces: impl Iterator<Item = P> + Send,
    work: impl Fn(P) -> Result<()> + Sync,
) -> Result<()> {
    let pieces = Mutex::new(pieces);
    let drain = |_| std::iter::from_fn(|| lock(&pieces).next()).try_for_each(&work);
    match (bytes / (2 * SMALLEST_PIECE)).min(THREADS) {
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
        rows: Rows,
        direction: Direction,
        done: &Event,
    ) -> Result<()> {
        let (_current, host, device) = (self.enter()?, host.cast(), rows.address as u64);
        // SAFETY: passed on to the caller.
        unsafe {
            match (rows.count, direction) {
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
    unsafe fn queue_slot(&self, slot: &mut Slot, rows: Rows, direction: Direction) -> Result<()> {
        // SAFETY: passed on to the caller. A slot is not lent again before its mark.
        unsafe { self.queue_transfer(slot.bytes(rows.bytes()).as_mut_ptr(), rows, direction, slot.copied()) }
    }

    /// Queues an upload, and returns once `source` has been read.
    ///
    /// # Safety
    /// `rows` is device memory that the caller may write.
    pub unsafe fn upload(&self, mut source: &[u8], rows: Rows) -> Result<()> {
        let pieces = pieces(rows).map_while(move |piece| Some((piece, source.split_off(..piece.bytes())?)));
        in_parallel(rows.bytes(), pieces, |(piece, part)| {
            self.with_slot(|slot| {
                slot.bytes(part.len()).copy_from_slice(part);
                // SAFETY: the piece is part of `rows`.
                unsafe { self.queue_slot(slot, piece, Direction::ToDevice) }
            })
        })
    }

    /// Uploads up to `limit` bytes that `fill` writes piece by piece, until it writes a short one.
    ///
    /// # Safety
    /// `limit` bytes at `address` are device memory that the caller may write.
    pub unsafe fn upload_with(
        &self,
        address: usize,
        limit: usize,
        fill: &mut dyn FnMut(&mut [u8]) -> Result<usize>,
    ) -> Result<usize> {
        for start in (0..limit).step_by(SLOT_BYTES) {
            let wanted = SLOT_BYTES.min(limit - start);
            let filled = self.with_slot(|slot| {
                let filled = fill(slot.bytes(wanted))?.min(wanted);
                // SAFETY: the piece lies within `limit`.
                unsafe { self.queue_slot(slot, Rows::single(address + start, filled), Direction::ToDevice)? };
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
    pub unsafe fn download(&self, rows: Rows, mut target: &mut [u8]) -> Result<()> {
        if target.is_empty() {
            return self.synchronize();
        }
        let pieces =
            pieces(rows).map_while(move |piece| Some((piece, target.split_off_mut(..piece.bytes())?)));
        in_parallel(rows.bytes(), pieces, |(piece, part)| {
            self.with_slot(|slot| {
                // SAFETY: the piece is part of `rows`.
                unsafe { self.queue_slot(slot, piece, Direction::ToHost)? };
                slot.copied().synchronize()?;
                part.copy_from_slice(slot.bytes(part.len()));
                Ok(())
            })
        })
    }
}

#[test]
fn pieces_fit_a_slot_and_cover_the_rows_in_order() {
    for (width, pitch, count) in [
        (0, 0, 1),
        (1, 1, 1),
        (1 << 30, 1 << 30, 1),
        (1001, 1024, 9999),
        (5 << 20, 6 << 20, 3),
        (8, 1 << 31, 3),
    ] {
        let mut host_offset = 0;
        for piece in pieces(Rows { address: 0, width, pitch, count }) {
            assert!((1..=SLOT_BYTES).contains(&piece.bytes()));
            assert!(piece.count == 1 || (piece.width == width && pitch < 1 << 31));
            assert_eq!(piece.address, host_offset / width * pitch + host_offset % width);
            host_offset += piece.bytes();
        }
        assert_eq!(host_offset, width * count);
    }
}
