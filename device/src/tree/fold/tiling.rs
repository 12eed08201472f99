//! How the nodes are dealt out to blocks and threads, and what the threads of a tile do together.

use super::runs::{self, Run};
use super::tuning::{THREADS, threads};
use crate::operator::Operator;
use crate::tree::spine::{FORKS, ON_SPINE, RUN};
use crate::{Pod, Shared, Slice, arch, dynamic_shared, thread, warp};

/// The size of the blocks, and with it of the tiles. In a kernel it is a constant.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// Threads in a block.
    pub threads: u32,
}

impl Tiling {
    /// The tiling for an operator whose state has this size.
    #[inline(always)]
    pub const fn new(state_bytes: usize) -> Self {
        Self { threads: threads(state_bytes) }
    }

    /// The nodes in a tile.
    #[inline(always)]
    pub const fn nodes(self) -> u32 {
        self.threads * RUN as u32
    }

    /// The states that a tile takes in shared memory.
    #[inline(always)]
    pub const fn slots(self) -> u32 {
        slot(self.nodes())
    }

    /// The warps in a block.
    #[inline(always)]
    pub const fn warps(self) -> u32 {
        self.threads / warp::SIZE
    }

    #[inline(always)]
    pub(crate) const fn of<S>() -> Self {
        const { Self::new(size_of::<S>()) }
    }

    /// The thread's index in its block.
    #[inline(always)]
    pub(crate) fn rank(self) -> u32 {
        thread::thread_idx_x() % self.threads
    }

    /// The place of this thread's first node in its tile.
    #[inline(always)]
    pub(crate) fn place(self) -> u32 {
        self.rank() * RUN as u32
    }

    /// The first node of this block's tile.
    #[inline(always)]
    pub(crate) fn start(self) -> u32 {
        thread::block_idx_x() * self.nodes()
    }

    /// The launch's shared memory: a tile of states, and `more` of them.
    #[inline(always)]
    pub(crate) fn shared<S: Pod>(self, more: u32) -> (Tile<S>, Shared<S>) {
        let all = dynamic_shared().part(0, (self.slots() + more) as usize);
        (Tile(all.part(0, self.slots() as usize)), all.part(self.slots() as usize, more as usize))
    }

    /// The states of the earlier threads combined, through a slot of `warps` for each warp. Holds one barrier.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn before<T, O: Operator<T>>(
        self,
        operator: O,
        warps: Shared<O::State>,
        state: O::State,
    ) -> O::State {
        let (in_warp, total) = scan_lanes(operator, state);
        let own = self.rank() / warp::SIZE;
        if warp::lane_id() == 0 {
            warps.write(own as usize, total);
        }
        thread::sync_threads();
        let mut before = operator.identity();
        for other in 0..self.warps() - 1 {
            let total = warps.read(other as usize);
            if other < arch::opaque_32(own) {
                before = operator.combine(before, total);
            }
        }
        operator.combine(before, in_warp)
    }

    /// In a launch with a warp for each of `tiles` tiles, this warp's tile. The first tiles come last, so that the next
    /// launch finds them in the cache.
    #[inline(always)]
    pub(crate) fn tile_of_warp(self, tiles: usize) -> Option<u32> {
        (tiles as u32).checked_sub(thread::block_idx_x() * self.warps() + self.rank() / warp::SIZE + 1)
    }

    /// Has a warp go down the spine of a whole tile, 32 runs at a step, past the steps that hold none of it. Each lane
    /// visits the first node of its run, and the run's marks. The next step's `values` are fetched meanwhile.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn walk_spine<T: Pod>(
        self,
        tile: u32,
        marks: Slice<u16>,
        ends: Slice<u32>,
        values: Slice<T>,
        mut visit: impl FnMut(u32, u16),
    ) {
        const BITS_IN_STEP: u32 = warp::SIZE / RUN as u32;
        // A bit for each eight runs.
        let mut left = u32::MAX >> (32 - self.threads / RUN as u32);
        if self.threads == THREADS {
            left = warp::ballot(marks_of_lane(marks, tile).iter().fold(0, |all, marks| all | marks) != 0);
        }
        let next = |left: u32| {
            let run =
                tile * self.threads + left.trailing_zeros() / BITS_IN_STEP * warp::SIZE + warp::lane_id();
            (
                run * RUN as u32,
                if self.threads == THREADS { marks.read(run as usize) } else { self.find_marks(ends, run) },
            )
        };
        let mut ahead = next(left);
        while left != 0 {
            let (first, marks) = ahead;
            left &= !(((1 << BITS_IN_STEP) - 1) << (left.trailing_zeros() / BITS_IN_STEP * BITS_IN_STEP));
            if left != 0 {
                ahead = next(left);
                if ahead.1 != 0 {
                    runs::prefetch(values, ahead.0);
                }
            }
            visit(first, marks);
        }
    }

    /// The marks of a run in a smaller tile than the stored ones are for. Any node on the spine is taken to fork.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn find_marks(self, ends: Slice<u32>, run: u32) -> u16 {
        let (ends, mut marks) = (runs::read(ends, run * RUN as u32, 0), 0);
        for item in 0..RUN {
            marks |= u16::from(ends[item] >= (run / self.threads + 1) * self.nodes()) << item;
        }
        if marks & ON_SPINE == 0 { 0 } else { marks | FORKS }
    }
}

/// This lane's part of the stored marks of a whole tile.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn marks_of_lane(marks: Slice<u16>, tile: u32) -> Run<u16> {
    const { assert!(THREADS == warp::SIZE * RUN as u32) };
    runs::read(marks, tile * THREADS + warp::lane_id() * RUN as u32, 0)
}

/// Where a tile in shared memory has the node at `place`. A gap after each run keeps the lanes in different banks.
#[inline(always)]
pub(crate) const fn slot(place: u32) -> u32 {
    place + place / RUN as u32
}

/// A state for each node of a tile, in shared memory.
#[derive(Clone, Copy)]
pub(crate) struct Tile<S>(Shared<S>);

impl<S: Pod> Tile<S> {
    /// Puts in this thread's run.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(crate) fn share(self, run: Run<S>) {
        for item in 0..RUN {
            self.0.write(slot(Tiling::of::<S>().place()) as usize + item, run[item]);
        }
    }

    /// The state at `place`. A place outside the tile gives some other node's.
    #[inline(always)]
    pub(crate) fn read(self, place: u32) -> S {
        self.0.read(slot(place % Tiling::of::<S>().nodes()) as usize)
    }
}

/// The states of the earlier lanes combined, and those of all lanes.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(crate) fn scan_lanes<T, O: Operator<T>>(operator: O, state: O::State) -> (O::State, O::State) {
    let scanned = warp::inclusive_scan(state, |left, right| operator.combine(left, right));
    let mut before = warp::shuffle_up(scanned, 1);
    if warp::lane_id() == 0 {
        before = operator.identity();
    }
    (before, warp::shuffle(scanned, warp::SIZE - 1))
}
