//! The input sizes from which `--device auto` takes the GPU.
//!
//! A run pays for opening the GPU, and wins that back only where moving a gigabyte and computing on it
//! there takes less than computing on it here. Both depend on the number of cores.
//!
//! The figures here are the only record of those costs. They are from an H100 with 16 Xeon cores, of which `taskset` chose
//! two. docs/performance.md gives the method.

use warpline::internal::address_space_is_free;
use warpline::io::Input;

/// Milliseconds to open and close the GPU.
const START: f64 = 350.0;

/// With less device memory, the CPU parses.
const PARSING_MEMORY: usize = 32 << 20;

/// Milliseconds for each GiB of numbers in memory, or for `jagged` of text, on 2 cores and on 16.
type Cost = [f64; 2];

/// The least size in bytes at which the GPU is faster, if there is one.
fn break_even(threads: usize, cpu: Cost, gpu: Cost) -> u64 {
    // One part of the work spreads over the threads, and the rest does not.
    let spread = (1.0 / threads as f64 - 1.0 / 16.0) / (1.0 / 2.0 - 1.0 / 16.0);
    let cost = |[on_two, on_sixteen]: Cost| on_sixteen + (on_two - on_sixteen) * spread;
    let saving = cost(cpu) - cost(gpu);
    if saving > 0.0 { (START / saving * f64::from(1 << 30)) as u64 } else { u64::MAX }
}

/// Reading the file takes most of the time on either device, so no size repays the GPU.
pub const XORSUM: u64 = u64::MAX;

pub fn stencil() -> u64 {
    break_even(rayon::current_num_threads(), [300.0, 47.0], [335.0, 142.0])
}

pub fn crossover() -> u64 {
    break_even(rayon::current_num_threads(), [213.0, 49.0], [338.0, 143.0])
}

/// Whether `jagged` is faster on the GPU. It goes by the text whose size is known, as the GPU gains little on arrays.
pub fn files_repay_the_gpu(inputs: &[Input], memory_limit: usize) -> bool {
    let text: u64 = inputs.iter().filter_map(Input::text_size).sum();
    // Under a `ulimit`, the driver and the pinned buffers may not fit.
    address_space_is_free()
        && memory_limit >= PARSING_MEMORY
        && text >= break_even(rayon::current_num_threads(), [960.0, 210.0], [350.0, 54.0])
}

pub fn tree() -> u64 {
    break_even(rayon::current_num_threads(), [1030.0, 240.0], [464.0, 531.0])
}

#[test]
fn the_gpu_pays_sooner_with_fewer_cores() {
    let at = |threads| break_even(threads, [450.0, 100.0], [100.0, 100.0]);
    assert_eq!([at(2), at(16), at(64)], [1 << 30, u64::MAX, u64::MAX]);
    assert!(at(1) < at(2) && at(2) < at(4) && at(4) < u64::MAX);
}
