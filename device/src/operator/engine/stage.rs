//! A warp's part of shared memory, through which values pass between coalesced accesses and the lanes that fold them.
//!
//! Lanes that read a power of two apart would all meet in the same bank. So the vectors of each line are swizzled:
//! their order differs from that in the next seven lines.

use bytemuck::Pod;

use super::common::{lane, warp_index};
use crate::Shared;
use crate::bytes::{VECTOR, Vector};

/// The bytes in a line of the cache, and in all banks of shared memory together.
pub const LINE: usize = 128;
/// The bytes that a warp moves with one vector in each lane.
pub const STEP: usize = 32 * VECTOR;

#[derive(Clone, Copy)]
pub struct Stage {
    /// The stages of all warps, and where this one starts among them.
    all: Shared<u8>,
    start: u32,
}

impl Stage {
    /// This warp's `bytes` of `all`. They are a whole number of lines.
    pub fn of_warp(all: Shared<u8>, bytes: usize) -> Self {
        Self { all, start: (warp_index() * bytes) as u32 }
    }

    /// # Safety
    /// The size of a `U` is a power of two up to 16, and divides `byte`, which is in the stage.
    pub unsafe fn read<U: Pod>(self, byte: u32) -> U {
        // SAFETY: the swizzle moves whole vectors within their line.
        unsafe { self.all.read_packed(self.locate(byte)) }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    pub unsafe fn write<U: Pod>(self, byte: u32, value: U) {
        // SAFETY: as above.
        unsafe { self.all.write_packed(self.locate(byte), value) }
    }

    /// This lane's vector of a [step](STEP).
    ///
    /// # Safety
    /// It is in the stage.
    pub unsafe fn read_step(self, step: usize) -> Vector {
        // SAFETY: as above.
        unsafe { self.all.read_packed(self.locate_step(step)) }
    }

    /// # Safety
    /// As for [`read_step`](Self::read_step).
    pub unsafe fn write_step(self, step: usize, vector: Vector) {
        // SAFETY: as above.
        unsafe { self.all.write_packed(self.locate_step(step), vector) }
    }

    fn locate(self, byte: u32) -> usize {
        let byte = self.start + byte;
        (byte ^ (byte >> 3 & 0x70)) as usize
    }

    /// The swizzle repeats every second step, so two registers hold the addresses of all.
    fn locate_step(self, step: usize) -> usize {
        self.locate((step % 2 * STEP) as u32 + lane() * VECTOR as u32) + step / 2 * 2 * STEP
    }
}
