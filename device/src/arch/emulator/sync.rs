//! Barriers, and what the lanes of a warp exchange. A `mask` names the lanes that take part.

use core::panic::Location;

use super::machine::{Exchanged, Party, machine};
use crate::arch::{Shuffle, Update};

#[track_caller]
pub fn sync_threads() {
    machine().barrier(Party::All, false, Location::caller());
}

#[track_caller]
pub fn sync_running_threads() {
    count_running_threads(false);
}

#[track_caller]
pub fn count_running_threads(predicate: bool) -> u32 {
    machine().barrier(Party::Running(!0), predicate, Location::caller())
}

#[track_caller]
pub fn sync_warp() {
    machine().exchange(Party::All, 0, true, Location::caller());
}

#[track_caller]
pub fn sync_among(mask: u32) {
    machine().exchange(Party::Running(mask), 0, true, Location::caller());
}

#[track_caller]
fn exchange(party: Party, value: u32) -> Exchanged {
    machine().exchange(party, value, false, Location::caller())
}

impl Exchanged {
    /// Each lane that took part, with its value.
    fn each(self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(self.values).filter(move |(lane, _)| self.lanes >> lane & 1 == 1)
    }

    fn lanes_with(self, wanted: u32) -> u32 {
        self.each().fold(0, |mask, (lane, value)| mask | u32::from(value == wanted) << lane)
    }

    fn shuffled(self, mode: Shuffle, operand: u32, width: u32) -> u32 {
        let lane = crate::warp::lane_id();
        let source = mode.source(lane, operand, width).unwrap_or(lane);
        // On a GPU, a lane that takes no part gives an unspecified value.
        if self.lanes >> source & 1 == 1 { self.values[source as usize] } else { 0xFBFB_FBFB }
    }
}

#[track_caller]
pub fn shuffle(mode: Shuffle, value: u32, operand: u32) -> u32 {
    exchange(Party::All, value).shuffled(mode, operand, 32)
}

#[track_caller]
pub fn shuffle_among(mask: u32, mode: Shuffle, value: u32, operand: u32, width: u32) -> u32 {
    exchange(Party::Running(mask), value).shuffled(mode, operand, width)
}

#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    exchange(Party::All, predicate.into()).lanes_with(1)
}

#[track_caller]
pub fn ballot_among(mask: u32, predicate: bool) -> u32 {
    exchange(Party::Running(mask), predicate.into()).lanes_with(1)
}

#[track_caller]
pub fn match_among(mask: u32, value: u32) -> u32 {
    exchange(Party::Running(mask), value).lanes_with(value)
}

#[track_caller]
pub fn match_byte(value: u32) -> u32 {
    exchange(Party::All, value & 0xFF).lanes_with(value & 0xFF)
}

#[track_caller]
pub fn reduce_among(mask: u32, update: Update, value: u32) -> u32 {
    let values = exchange(Party::Running(mask), value).each().map(|(_, value)| value);
    values.reduce(|a, b| update.apply(4, a.into(), b.into()) as u32).unwrap_or(value)
}

#[track_caller]
pub fn active_lanes() -> u32 {
    exchange(Party::Converged, 0).lanes
}

pub fn yield_now() {
    machine().yield_now();
}

pub fn sleep(_nanoseconds: u32) {
    yield_now();
}
