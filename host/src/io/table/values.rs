//! The memory that the values of all files go into.

use std::mem;

use crate::error::{Error, Result};
use crate::io::Real;
use crate::sys::{address_space_is_free, fallibly, host_vec};

/// Less input than this has too few pages to gain from a reservation.
const MIN_RESERVATION: u64 = 16 << 20;

/// The values so far, and the reserved room after them.
pub(super) struct Values<T> {
    all: Vec<T>,
    /// How many elements at the end of `all` are room.
    room: usize,
}

impl<T: Real> Values<T> {
    /// Takes address space for as many numbers as `bytes` of text can hold, before the first arrives.
    ///
    /// Only pages that get values cost memory, and in one allocation they can be huge pages, which are
    /// much quicker to fill. Where the space is refused, or would count as used, the values grow instead.
    pub(super) fn expecting(bytes: u64) -> Self {
        let reserves = bytes >= MIN_RESERVATION && address_space_is_free();
        let len = usize::try_from(bytes / 2 + 1).ok().filter(|_| reserves);
        let all = len.and_then(|len| host_vec(len).ok()).unwrap_or_default();
        Self { room: all.len(), all }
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

    pub(super) fn into_vec(mut self) -> Vec<T> {
        self.growing().shrink_to_fit();
        self.all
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

/// Makes room for `more` elements. Near the end of memory, it settles for less than double.
pub(super) fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
    let len = vector.len();
    fallibly(|| vector.try_reserve(more).or_else(|_| vector.try_reserve_exact(more.max(len / 16))))
        .map_err(|_| Error::host_is_full::<T>(len.saturating_add(more)))
}
