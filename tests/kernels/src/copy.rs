//! Kernels that use the copy building blocks. Each job is `[from, to, len]`, and has a team to itself.

use warpline_device::space::{Space, Writable};
use warpline_device::{Pod, Slice, SliceMut, Span, copy, kernel, shared_array, thread, warp};

/// The team of each thread alone.
pub const THREAD: u32 = 0;
/// The team of a warp.
pub const WARP: u32 = 1;
/// The team of a block.
pub const BLOCK: u32 = 2;
/// The bytes of shared memory in [`through_shared`].
pub const STAGE: usize = 4096;

/// The job of the calling thread's team, or an empty one.
#[inline(always)]
fn job(team: u32, jobs: Slice<[usize; 3]>) -> [usize; 3] {
    let (teams, own) = match team {
        THREAD => (thread::block_size(), thread::block_rank()),
        WARP => (thread::block_size().div_ceil(warp::SIZE), warp::warp_id()),
        _ => (1, 0),
    };
    jobs.get((thread::block_idx_x() * teams + own) as usize).unwrap_or([0; 3])
}

#[inline(always)]
fn copy_by<T: Pod>(team: u32, source: Span<T, impl Space>, destination: Span<T, impl Writable>) {
    match team {
        THREAD => copy::thread(source, destination),
        WARP => copy::warp(source, destination),
        _ => copy::block(source, destination),
    }
}

#[inline(always)]
fn fill_by<T: Pod>(team: u32, destination: Span<T, impl Writable>, value: T) {
    match team {
        THREAD => copy::fill_thread(destination, value),
        WARP => copy::fill_warp(destination, value),
        _ => copy::fill_block(destination, value),
    }
}

macro_rules! typed {
    ($($name:ident: $type:ty;)*) => {$(
        kernel! {
            /// Copies each job's elements or, if `fill` is not 0, repeats the one at `from`.
            pub fn $name(team: u32, fill: u32, jobs: Slice<[usize; 3]>, source: Slice<$type>, destination: SliceMut<$type>) {
                let [from, to, len] = job(team, jobs);
                if fill == 0 {
                    copy_by(team, source.slice(from..from + len), destination.slice(to..to + len));
                } else {
                    fill_by(team, destination.slice(to..to + len), source.read(from));
                }
            }
        }
    )*};
}

typed! {
    spans_of_u8: u8;
    spans_of_u16: u16;
    spans_of_u64: u64;
    spans_of_3_bytes: [u8; 3];
    spans_of_4_bytes: [u8; 4];
    spans_of_11_bytes: [u8; 11];
    spans_of_5_words: [u32; 5];
}

kernel! {
    /// Fills shared memory with 7, copies a job's bytes to place `from % 16` of its first half and on
    /// to place `to % 16` of its second, and writes them out with the byte after them. A block for each job.
    pub fn through_shared(jobs: Slice<[usize; 3]>, source: Slice<u8>, destination: SliceMut<u8>) {
        let stage = shared_array![u8; STAGE];
        let [from, to, len] = job(BLOCK, jobs);
        let first = stage.slice(from % 16..).slice(..len);
        let second = stage.slice(STAGE / 2 + to % 16..).slice(..=len);
        copy::fill_block(stage, 7);
        thread::sync_threads();
        copy::block(source.slice(from + 1..from + 1 + len), first);
        thread::sync_threads();
        if warp::warp_id() == 0 {
            copy::warp(first, second.slice(..len));
            warp::sync_warp();
            if warp::lane_id() == 0 {
                copy::thread(second, destination.slice(to..=to + len));
            }
        }
    }

    /// Copies all of `source` to `destination`, whatever their lengths.
    pub fn whole(source: Slice<u8>, destination: SliceMut<u8>) {
        copy::block(source, destination);
    }
}
