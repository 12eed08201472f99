//! Transfers between pageable memory and the GPU, through reused pinned buffers on several threads.
//!
//! The bus is several times as fast as one thread's `memcpy`, which is all that the driver uses.

use std::collections::VecDeque;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use cudarc::driver::sys::{CUDA_MEMCPY2D, CUevent_flags, CUmemorytype};
use rayon::prelude::*;

use super::driver::call;
use super::stream::Event;
use super::{Context, Pinned, Stream};
use crate::backend::device::lock;
use crate::backend::memory::Rows;
use crate::error::Result;

const SLOT_BYTES: usize = 4 << 20;
/// With this many slots in flight, a transfer waits for one instead of pinning another.
const SLOTS: usize = 8;
const THREADS: usize = 12;
/// Below this, a piece's driver calls cost more than another thread saves.
const SMALLEST_PIECE: usize = 256 << 10;

/// The slots that no thread holds, with the one longest in flight first.
#[derive(Default)]
pub(super) struct Staging(Mutex<VecDeque<Slot>>);

struct Slot {
    memory: Pinned,
    /// Marks the end of the last copy that uses `memory`.
    copied: Event,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    ToDevice,
    ToHost,
}

impl Context {
    /// Lends `work` a slot that no copy is using.
    fn with_slot<R>(&'static self, work: impl FnOnce(&mut Slot) -> Result<R>) -> Result<R> {
        let _current = self.enter()?;
        let reusable = {
            let mut idle = lock(&self.staging.0);
            let free = idle.iter().position(|slot| !slot.copied.is_pending());
            free.or((idle.len() >= SLOTS).then_some(0)).and_then(|index| idle.remove(index))
        };
        let mut slot = reusable.map_or_else(|| Slot::new(self), Ok)?;
        let result = slot.copied.synchronize().and_then(|()| work(&mut slot));
        lock(&self.staging.0).push_back(slot);
        result
    }
}

impl Slot {
    fn new(context: &'static Context) -> Result<Self> {
        let memory = Pinned::new(context, SLOT_BYTES)?;
        Ok(Self { memory, copied: Event::new(context, CUevent_flags::CU_EVENT_DISABLE_TIMING)? })
    }

    /// No copy may be using the slot.
    fn bytes(&mut self, len: usize) -> &mut [u8] {
        // SAFETY: the slot has this size, and the driver hands out initialised pages.
        unsafe { &mut std::slice::from_raw_parts_mut(self.memory.pointer(), SLOT_BYTES)[..len] }
    }

    /// # Safety
    /// `rows` is device memory that the caller may use in this direction, and fits in a slot.
    unsafe fn queue_copy(&mut self, stream: &Stream, rows: Rows, direction: Direction) -> Result<()> {
        let (host, device) = (self.memory.pointer().cast(), rows.address as u64);
        // SAFETY: passed on to the caller. The event keeps the slot from reuse until the copy ends.
        unsafe {
            match (rows.count, direction) {
                (1, Direction::ToDevice) => {
                    call!(cuMemcpyHtoDAsync_v2(device, host, rows.width, stream.raw()))
                }
                (1, Direction::ToHost) => call!(cuMemcpyDtoHAsync_v2(host, device, rows.width, stream.raw())),
                _ => call!(cuMemcpy2DAsync_v2(&pitched_copy(host.addr(), rows, direction), stream.raw())),
            }?;
        }
        self.copied.record(stream)
    }
}

fn pitched_copy(host: usize, rows: Rows, direction: Direction) -> CUDA_MEMCPY2D {
    let (host, device) = ((host as u64, rows.width), (rows.address as u64, rows.pitch));
    let (from, to) = if direction == Direction::ToDevice { (host, device) } else { (device, host) };
    CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        srcHost: null(),
        srcDevice: from.0,
        srcArray: null_mut(),
        srcPitch: from.1,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        dstHost: null_mut(),
        dstDevice: to.0,
        dstArray: null_mut(),
        dstPitch: to.1,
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
    /// Queues an upload, and returns once `source` has been read.
    ///
    /// # Safety
    /// `rows` is device memory that the caller may write.
    pub unsafe fn upload(&self, mut source: &[u8], rows: Rows) -> Result<()> {
        let pieces = pieces(rows).map_while(move |piece| Some((piece, source.split_off(..piece.bytes())?)));
        in_parallel(rows.bytes(), pieces, |(piece, part)| {
            self.context().with_slot(|slot| {
                slot.bytes(part.len()).copy_from_slice(part);
                // SAFETY: the piece is part of `rows`.
                unsafe { slot.queue_copy(self, piece, Direction::ToDevice) }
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
            let filled = self.context().with_slot(|slot| {
                let filled = fill(slot.bytes(wanted))?.min(wanted);
                if filled > 0 {
                    // SAFETY: the piece lies within `limit`.
                    unsafe {
                        slot.queue_copy(self, Rows::single(address + start, filled), Direction::ToDevice)?
                    };
                }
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
            self.context().with_slot(|slot| {
                // SAFETY: the piece is part of `rows`.
                unsafe { slot.queue_copy(self, piece, Direction::ToHost)? };
                slot.copied.synchronize()?;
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
