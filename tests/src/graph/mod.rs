//! Graphs of our own, and those that another library captures.

mod capture;
mod driver;
pub mod foreign;
mod replays;
mod workload;

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    [capture::tests(), driver::tests(), replays::tests()].into_iter().flatten().collect()
}
