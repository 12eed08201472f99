//! Indices, barriers and what a warp does together.

use cuda_std::warp::*;
use cuda_std::{f16, kernel, thread};

/// Each thread writes where it is, at its own index.
#[kernel]
pub unsafe fn places(out: *mut [u32; 8]) {
    let (place, across) = (thread::index_3d(), thread::index_2d());
    let size = thread::grid_dim() * thread::block_dim();
    *out.add(thread::index() as usize) = [
        place.x,
        place.y,
        place.z,
        across.y,
        thread::index_1d(),
        size.element_product(),
        thread::first().into(),
        lane_id(),
    ];
}

/// The threads below `staying` vote at three barriers. The others have returned by then.
#[kernel]
pub unsafe fn block_votes(staying: u32, out: *mut [u32; 4]) {
    let own = thread::thread_idx_x();
    if own >= staying {
        return;
    }
    *out.add(own as usize) = [
        thread::sync_threads_count(own % 3),
        thread::sync_threads_and(own + 1),
        thread::sync_threads_and(own),
        thread::sync_threads_or((own == 40).into()),
    ];
}

/// The lanes of `mask` and the others each do the same exchanges among themselves, at different calls.
#[kernel]
pub unsafe fn groups(mask: u32, values: &[i32], out: *mut [u32; 13]) {
    let lane = lane_id();
    let value = values[lane as usize];
    *out.add(lane as usize) = if mask >> lane & 1 == 1 { among(mask, value) } else { among(!mask, value) };
}

unsafe fn among(mask: u32, value: i32) -> [u32; 13] {
    use WarpReductionOp::*;
    sync_warp(mask);
    let active = activemask();
    [
        warp_vote_ballot(mask, value < 0),
        warp_vote_all(mask, value < 0).into(),
        warp_vote_any(mask, value < 0).into(),
        warp_match_any(mask, value & 3),
        warp_match_any(mask, f64::from(value & 3) / 8.0),
        warp_match_all(mask, i64::from(value >> 31) << 40).unwrap_or(0),
        warp_reduce(mask, value, Add) as u32,
        warp_reduce(mask, value, Min) as u32,
        warp_reduce(mask, value as u32, Max),
        warp_reduce(mask, value, And) as u32,
        warp_reduce(mask, value as u32, Or),
        warp_reduce(mask, value, Xor) as u32,
        active >> lane_id() & 1,
    ]
}

/// Each lane of one warp writes four shuffles of its number, in four types, with whether each was in range.
#[kernel]
pub unsafe fn shuffles(operand: u32, width: u32, out: *mut [[u32; 2]; 4]) {
    let lane = lane_id();
    let (index, up) =
        (warp_shuffle_idx(!0, lane as u8, operand, width), warp_shuffle_up(!0, lane as f32, operand, width));
    let down = warp_shuffle_down(!0, u128::from(lane) << 96, operand, width);
    let across = warp_shuffle_xor(!0, f16::from_bits(lane as u16), operand, width);
    *out.add(lane as usize) = [
        [index.0.into(), index.1.into()],
        [up.0 as u32, up.1.into()],
        [(down.0 >> 96) as u32, down.1.into()],
        [across.0.to_bits().into(), across.1.into()],
    ];
}

/// Lane 3 is left out of its own mask, or waits at a barrier while the others wait for it.
#[kernel]
pub unsafe fn wrong_mask(is_left_out: bool) {
    match (lane_id(), is_left_out) {
        (_, true) => sync_warp(!8),
        (3, false) => thread::sync_threads(),
        _ => sync_warp(!0),
    }
}
