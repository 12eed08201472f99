//! The memory that the values of all files go into.

use std::mem;

use super::ledger::Cut;
use crate::error::Result;
use crate::io::Real;
use crate::io::chunk::End;
use crate::io::text::PIECE;
use crate::sys::{address_space_is_free, host_vec, reserve};

/// Less input than this has too few pages to gain from a reservation.
const MIN_RESERVATION: u64 = 16 << 20;

/// The values since the last cut, and the reserved room after them.
pub(super) struct Values<T> {
    all: Vec<T>,
    /// How many elements at the end of `all` are room.
    room: usize,
    /// The elements that a chunk is likely to need, with the piece that overfills it.
    chunk: usize,
    /// The memory for the next chunk, from a cut until it is put to use.
    next: Option<Vec<T>>,
}

impl<T: Real> Values<T> {
    /// Takes address space for as many numbers as `bytes` of text can hold, or a chunk of `chunk_bytes`.
    ///
    /// Only pages that get values cost memory, and in one allocation they can be huge pages, which are
    /// much quicker to fill. Where the space is refused, or would count as used, the values grow instead.
    pub(super) fn expecting(bytes: u64, chunk_bytes: usize) -> Self {
        let chunk = chunk_bytes / size_of::<T>() + chunk_bytes.min(PIECE);
        let reserves = bytes >= MIN_RESERVATION && address_space_is_free();
        let len = usize::try_from(bytes / 2 + 1).ok().filter(|_| reserves);
        let all = len.and_then(|len| host_vec(len.min(chunk)).ok()).unwrap_or_default();
        Self { room: all.len(), all, chunk, next: None }
    }

    /// Gives up the values before `cut`.
    pub(super) fn take(&mut self, cut: Cut) -> Vec<T> {
        let rest = self.growing()[cut.count.values..].to_vec();
        let mut taken = mem::replace(&mut self.all, rest);
        taken.truncate(cut.count.values);
        if cut.end == End::Input {
            taken.shrink_to_fit();
        }
        self.next = Some(Vec::new());
        taken
    }

    /// Offers memory for the next chunk.
    pub(super) fn reuse(&mut self, memory: Vec<T>) {
        self.next = self.next.take().map(|_| memory);
    }

    /// After a cut, moves the values that are left into memory with room for a chunk.
    pub(super) fn resume(&mut self) {
        let len = self.chunk.max(self.all.len());
        let enough = |memory: Vec<T>| Some(memory).filter(|memory| memory.capacity() >= len);
        if let Some(mut memory) =
            self.next.take().and_then(|memory| enough(memory).or_else(|| host_vec(len).ok()))
        {
            memory.resize(len, T::zeroed());
            memory[..self.all.len()].copy_from_slice(&self.all);
            (self.room, self.all) = (len - self.all.len(), memory);
        }
    }

    /// Where the next values go: into the reservation while it lasts.
    pub(super) fn tail(&mut self) -> Tail<'_, T> {
        match self.all.len() - self.room {
            _ if self.room == 0 => Tail::Growing(&mut self.all),
            filled => Tail::Reserved(&mut self.all[filled..], &mut self.room),
        }
    }

    /// The values alone. What is left of the reservation becomes spare capacity.
    pub(super) fn growing(&mut self) -> &mut Vec<T> {
        self.all.truncate(self.all.len() - mem::take(&mut self.room));
        &mut self.all
    }
}

/// The end of the [`Values`].
pub(super) enum Tail<'a, T> {
    /// The room, and the owner's count of it.
    Reserved(&'a mut [T], &'a mut usize),
    Growing(&'a mut Vec<T>),
}

impl<'a, T: Real> Tail<'a, T> {
    pub(super) fn has_room(&self, len: usize) -> bool {
        !matches!(self, Self::Reserved(room, _) if room.len() < len)
    }

    /// Appends `values`, or gives the place that the caller is to copy them to. The first write to a page
    /// costs more than the copy, so that is best done by many threads, each at a place of its own.
    pub(super) fn append(&mut self, values: &[T]) -> Result<Option<&'a mut [T]>> {
        match self {
            Self::Reserved(room, len) => {
                **len -= values.len();
                Ok(room.split_off_mut(..values.len()))
            }
            Self::Growing(all) => {
                reserve(all, values.len())?;
                all.extend_from_slice(values);
                Ok(None)
            }
        }
    }
}
