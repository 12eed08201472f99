//! Barriers, and what the lanes of a warp exchange. A `mask` names the lanes that take part.

use core::arch::{asm, nvptx};

use crate::arch::Shuffle;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn shfl_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    safe fn shfl_up(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    safe fn shfl_down(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.bfly.i32"]
    safe fn shfl_bfly(mask: u32, value: u32, lanes: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    safe fn vote_ballot(mask: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn bar_warp_sync(mask: u32);
    #[link_name = "llvm.nvvm.match.any.sync.i32"]
    pub safe fn match_among(mask: u32, value: u32) -> u32;
    #[link_name = "llvm.nvvm.activemask"]
    pub safe fn active_lanes() -> u32;
    #[link_name = "llvm.nvvm.barrier.cta.red.popc.aligned.all"]
    safe fn barrier_count(barrier: u32, predicate: bool) -> u32;
}

#[inline(always)]
pub fn sync_threads() {
    // SAFETY: a barrier touches no memory.
    unsafe { nvptx::_syncthreads() }
}

/// The hardware does not wait for threads that have returned. Only the emulator has two kinds of barrier.
pub use sync_threads as sync_running_threads;

/// A barrier that counts the threads whose `predicate` is true.
#[inline(always)]
pub fn count_running_threads(predicate: bool) -> u32 {
    barrier_count(0, predicate)
}

#[inline(always)]
pub fn sync_warp() {
    sync_among(!0);
}

#[inline(always)]
pub fn sync_among(mask: u32) {
    bar_warp_sync(mask);
}

#[inline(always)]
pub fn shuffle(mode: Shuffle, value: u32, operand: u32) -> u32 {
    shuffle_among(!0, mode, value, operand, 32)
}

/// `width` is a power of two, up to 32.
#[inline(always)]
pub fn shuffle_among(mask: u32, mode: Shuffle, value: u32, operand: u32, width: u32) -> u32 {
    let parts = (32 - width) << 8;
    match mode {
        Shuffle::Index => shfl_idx(mask, value, operand, parts | 31),
        Shuffle::Up => shfl_up(mask, value, operand, parts),
        Shuffle::Down => shfl_down(mask, value, operand, parts | 31),
        Shuffle::Xor => shfl_bfly(mask, value, operand, parts | 31),
    }
}

#[inline(always)]
pub fn ballot(predicate: bool) -> u32 {
    ballot_among(!0, predicate)
}

#[inline(always)]
pub fn ballot_among(mask: u32, predicate: bool) -> u32 {
    vote_ballot(mask, predicate)
}

/// The lanes of a full warp whose `value` has the same low 8 bits as this one's.
///
/// A ballot for each bit takes the same time for all values, where `match.any` is slow if they differ. Written in Rust,
/// each bit would take twice as many instructions.
#[inline(always)]
pub fn match_byte(value: u32) -> u32 {
    macro_rules! with_bits {
        ($($bit:literal)*) => {
            concat!(
                "{{ .reg .pred p; .reg .b32 t<8>;",
                $(" and.b32 t", $bit, ", {1}, 1 << ", $bit, "; setp.ne.b32 p, t", $bit, ", 0;",
                  " vote.sync.ballot.b32 t", $bit, ", p, -1; @!p not.b32 t", $bit, ", t", $bit, ";",)*
                " lop3.b32 t0, t0, t1, t2, 0x80; lop3.b32 t3, t3, t4, t5, 0x80; lop3.b32 t0, t0, t3, t6, 0x80;",
                " and.b32 {0}, t0, t7; }}"
            )
        };
    }
    let lanes;
    // SAFETY: the instructions touch registers alone.
    unsafe { asm!(with_bits!(0 1 2 3 4 5 6 7), out(reg32) lanes, in(reg32) value, options(nomem)) };
    lanes
}

/// Combines the lanes' values by any update up to `Xor` but `FloatAdd`, with the instruction that Ampere added.
#[cfg(target_feature = "sm_80")]
#[inline(always)]
pub fn reduce_among(mask: u32, update: crate::arch::Update, value: u32) -> u32 {
    use crate::arch::Update;
    macro_rules! choose {
        ($($update:ident $name:literal)*) => {
            match update {
                $(Update::$update => {
                    unsafe extern "C" {
                        #[link_name = concat!("llvm.nvvm.redux.sync.", $name)]
                        safe fn reduce(value: u32, mask: u32) -> u32;
                    }
                    reduce(value, mask)
                })*
                _ => unreachable!(),
            }
        };
    }
    choose!(Add "add" Min "umin" Max "umax" SignedMin "min" SignedMax "max" And "and" Or "or" Xor "xor")
}

/// The same by shuffles, for Turing.
#[cfg(not(target_feature = "sm_80"))]
#[inline(always)]
pub fn reduce_among(mask: u32, update: crate::arch::Update, mut value: u32) -> u32 {
    let combine = |a: u32, b: u32| update.apply(4, a.into(), b.into()) as u32;
    let mut lanes = ballot_among(mask, true);
    if lanes == !0 {
        for step in 0..5 {
            value = combine(value, shuffle(Shuffle::Xor, value, 1 << step));
        }
        return value;
    }
    let of_first = |lanes: u32| shuffle_among(mask, Shuffle::Index, value, lanes.trailing_zeros(), 32);
    let mut result = of_first(lanes);
    while !lanes.is_power_of_two() {
        lanes &= lanes - 1;
        result = combine(result, of_first(lanes));
    }
    result
}

#[inline(always)]
pub fn yield_now() {
    // SAFETY: the thread only sleeps.
    unsafe { asm!("nanosleep.u32 40;") }
}

#[inline(always)]
pub fn sleep(nanoseconds: u32) {
    // SAFETY: the thread only sleeps.
    unsafe { asm!("nanosleep.u32 {};", in(reg32) nanoseconds) }
}
