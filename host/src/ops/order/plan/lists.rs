//! The lists of medium and long rows. The host knows how long they can be at most, and kernels fill them.

use warpline_device::kernels::order::params::{CLASSES, LongRow, LongRows, Tile};
use warpline_device::kernels::order::tuning::{WARPS, thread_items};
use warpline_device::kernels::order::{list_rows, list_tiles};
use warpline_device::{Slice, warp};

use super::params::rows_of;
use crate::error::Result;
use crate::ops::order::job::Input;
use crate::runtime::{Scratch, View};

/// The longest short row, of values with `size` bytes.
pub fn warp_len(size: usize, is_tagged: bool) -> usize {
    warp::SIZE as usize * thread_items(size, is_tagged)
}

/// The longest medium row.
pub fn longest_on_chip(size: usize, is_tagged: bool) -> usize {
    WARPS * warp_len(size, is_tagged)
}

/// Whether the keys of short and of medium rows are tagged with their columns.
#[derive(Clone, Copy)]
pub struct Tags {
    pub short: bool,
    pub medium: bool,
}

impl Tags {
    pub const NONE: Self = Self { short: false, medium: false };
    pub const ALL: Self = Self { short: true, medium: true };
}

/// The most entries that the lists can get.
#[derive(Clone, Copy)]
pub struct Room {
    /// For each class.
    pub medium: usize,
    pub long: usize,
    pub tiles: usize,
}

impl Room {
    pub fn new(values: usize, rows: usize, longest: usize, size: usize, tags: Tags, tile_len: usize) -> Self {
        let longer_than = |len: usize| if longest > len { rows.min(values / (len + 1)) } else { 0 };
        let long = longer_than(longest_on_chip(size, tags.medium));
        Self {
            medium: longer_than(warp_len(size, tags.short)),
            long,
            tiles: if long > 0 { values / tile_len + long } else { 0 },
        }
    }

    /// The words of the counters, the medium rows, the long rows and the tiles.
    fn words(self) -> [usize; 4] {
        let counters = if self.medium > 0 { CLASSES + 1 } else { 0 };
        [
            counters,
            CLASSES * self.medium,
            self.long * size_of::<LongRow>() / 8,
            self.tiles * size_of::<Tile>() / 8,
        ]
    }

    pub fn bytes(self) -> usize {
        self.words().iter().sum::<usize>() * size_of::<u64>()
    }
}

pub struct Lists<'a> {
    pub room: Room,
    pub tags: Tags,
    words: Option<Scratch<'a, u64>>,
}

impl<'a> Lists<'a> {
    /// Queues the listing, unless all rows are short.
    pub fn new(input: Input<'a>, tags: Tags, tile_len: usize) -> Result<Self> {
        let (device, rows, size) = (input.device(), rows_of(input), input.size());
        let room = Room::new(input.held(), input.rows.count(), input.longest, size, tags, tile_len);
        if room.medium == 0 {
            return Ok(Self { room, tags, words: None });
        }
        let [counters, medium, long, _] = room.words();
        let mut words = device.scratch::<u64>(room.bytes() / size_of::<u64>())?;
        let (mut counters, rest) = words.view_mut().split_at(counters)?;
        let (medium, rest) = rest.split_at(medium)?;
        let (long, tiles) = rest.split_at(long)?;
        let (long, tiles) = (long.cast::<LongRow>()?, tiles.cast::<Tile>()?);
        counters.fill_zero()?;
        let lens = [warp_len(size, tags.short), warp_len(size, tags.medium), tile_len].map(|len| len as u64);
        // SAFETY: the rows and the lists are this device's and borrowed.
        unsafe {
            let params = (rows, lens, counters.param(), medium.param(), long.param());
            device.launch_params(list_rows(), input.rows.count().into(), params)?;
            let params = (rows, tile_len as u64, counters.view().param(), long.view().param(), tiles.param());
            device.launch_params(list_tiles(), room.tiles.into(), params)?;
        }
        Ok(Self { room, tags, words: Some(words) })
    }

    /// One of the four parts of [`Room::words`], if there are lists.
    fn part(&self, index: usize) -> Option<View<'_, u64>> {
        let lens = self.room.words();
        let start: usize = lens[..index].iter().sum();
        self.words.as_ref()?.view().slice(start..start + lens[index]).ok()
    }

    /// The counters and the lists of the medium rows, if there can be any.
    pub fn medium(&self) -> Option<[Slice<u64>; 2]> {
        Some([self.part(0)?.param(), self.part(1)?.param()])
    }

    /// The long rows, if there can be any.
    pub fn long(&self) -> Option<LongRows> {
        let counter = self.part(0)?.slice(CLASSES..).ok()?.param();
        let (rows, tiles) = (self.part(2)?.cast().ok()?.param(), self.part(3)?.cast().ok()?.param());
        (self.room.long > 0).then_some(LongRows { counter, rows, tiles })
    }
}
