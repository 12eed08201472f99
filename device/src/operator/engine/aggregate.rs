//! What a segmented scan passes on: the state of some values since the last start of a row.

use bytemuck::Pod;

use super::common::{is_small, lane};
use crate::operator::Operator;
use crate::unroll::doublings;
use crate::{Shared, warp};

/// The `start` of an aggregate in which no row starts.
pub const NO_START: u64 = (1 << START_BITS) - 1;
/// The bits that hold any start.
pub const START_BITS: usize = 53;

/// Consecutive values: where the last row among them starts, and the state from there on.
#[derive(Clone, Copy)]
pub struct Aggregate<S> {
    pub start: u64,
    pub state: S,
}

impl<S: Pod> Aggregate<S> {
    pub fn empty<T>(operator: impl Operator<T, State = S>) -> Self {
        Self { start: NO_START, state: operator.identity() }
    }

    pub fn then<T>(self, operator: impl Operator<T, State = S>, next: Self) -> Self {
        if next.start == NO_START {
            Self { state: operator.combine(self.state, next.state), ..self }
        } else {
            next
        }
    }

    /// The aggregate of all lanes.
    pub fn of_lanes<T>(self, operator: impl Operator<T, State = S>) -> Self {
        let starts = warp::ballot(self.start != NO_START);
        let state = scan_lanes(operator, self.state, starts, false);
        Self { start: warp::shuffle(self.start, (starts | 1).ilog2()), state: warp::shuffle(state, 31) }
    }
}

/// Combines the states up to this lane's, from the last lane on that has its bit set in `starts`.
pub fn scan_lanes<T, O: Operator<T>>(
    operator: O,
    mut state: O::State,
    starts: u32,
    unroll: bool,
) -> O::State {
    let reach = ((starts | 1) << (31 - lane())).leading_zeros();
    doublings(unroll && is_small::<T, O>(), |distance| {
        let below = warp::shuffle_up(state, distance);
        if distance <= reach {
            state = operator.combine(below, state);
        }
    });
    state
}

/// Aggregates in shared memory.
#[derive(Clone, Copy)]
pub struct Aggregates<S>(pub Shared<u64>, pub Shared<S>);

impl<S: Pod> Aggregates<S> {
    pub fn read(self, index: usize) -> Aggregate<S> {
        Aggregate { start: self.0.read(index), state: self.1.read(index) }
    }

    pub fn write(self, index: usize, aggregate: Aggregate<S>) {
        self.0.write(index, aggregate.start);
        self.1.write(index, aggregate.state);
    }
}
