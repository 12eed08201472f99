//! Users' kernels on the CPU device, which runs blocks at the same time and threads in a loop.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::sync::{Barrier, Mutex};

use warpline::{Device, Launch};
use warpline_device::fence;
use warpline_device::prelude::*;

use crate::harness::{Outcome, Trial, assert_refused, assert_same};

pub fn tests() -> Vec<Trial> {
    tests![once: every_thread_runs_once, blocks_run_at_the_same_time, blocks_may_wait_for_each_other, failures_name_their_thread, launches_from_inside_a_pool]
}

fn on_threads(count: usize, test: impl FnOnce(&Device) -> warpline::Result<()> + Send) -> Outcome {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(count).build()?.install(|| test(&Device::cpu()))?)
}

/// Counts each thread at its own place. Those from `first_to_wait` on in each block let others run first.
#[kernel]
fn visit(first_to_wait: u32, counts: SliceMut<u32>) {
    if thread::block_rank() >= first_to_wait {
        thread::yield_now();
    }
    let row = thread::block_idx_z() * thread::grid_dim_y() + thread::block_idx_y();
    let block = row * thread::grid_dim_x() + thread::block_idx_x();
    counts.atomic_add((block * thread::block_size() + thread::block_rank()) as usize, 1);
}

fn every_thread_runs_once() -> Outcome {
    on_threads(3, |device| {
        for (grid, block) in [
            ([1, 1, 1], [1, 1, 1]),
            ([700, 1, 1], [33, 1, 1]),
            ([3, 4, 5], [5, 3, 2]),
            ([2, 9, 1], [1, 1, 7]),
        ] {
            for first_to_wait in [0, 1, 6, u32::MAX] {
                let threads = grid.iter().chain(&block).product::<u32>() as usize;
                let mut counts = device.zeros(threads)?;
                device.launch(visit(), Launch::new(grid, block), (first_to_wait, &mut counts))?;
                assert_same(&counts.download()?, &vec![1; threads], format_args!("{grid:?} of {block:?}"));
            }
        }
        Ok(())
    })
}

fn blocks_run_at_the_same_time() -> Outcome {
    static ALL_THREE: Barrier = Barrier::new(3);
    static HOST_THREADS: Mutex<Vec<std::thread::ThreadId>> = Mutex::new(Vec::new());
    #[kernel]
    fn meet() {
        ALL_THREE.wait();
        HOST_THREADS.lock().unwrap().push(std::thread::current().id());
    }
    on_threads(3, |device| device.launch(meet(), Launch::blocks(3, 1), ()))?;
    assert_eq!(HashSet::<_>::from_iter(HOST_THREADS.lock()?.iter()).len(), 3);
    Ok(())
}

/// Each block waits for the one at `offset` from it, if there is one, and writes one more than that did.
#[kernel]
fn chain(offset: isize, links: SliceMut<u32>) {
    let own = thread::block_idx_x() as usize;
    if thread::block_rank() == 5 {
        let other = Some(own.wrapping_add_signed(offset)).filter(|&other| other < links.len());
        while other.is_some_and(|other| links.atomic_load(other) == 0) {
            thread::yield_now();
        }
        fence();
        links.atomic_store(own, other.map_or(0, |other| links.atomic_load(other)) + 1);
    }
    thread::sync_threads();
}

fn blocks_may_wait_for_each_other() -> Outcome {
    for threads in [1, 3] {
        on_threads(threads, |device| {
            let mut links = device.zeros(300)?;
            device.launch(chain(), Launch::blocks(300, 8), (-1, &mut links))?;
            assert_eq!(links.download()?, Vec::from_iter(1..=300));
            // Four blocks are under way together, however few cores there are.
            let mut links = device.zeros(4)?;
            device.launch(chain(), Launch::blocks(4, 8), (1, &mut links))?;
            assert_eq!(links.download()?, [4, 3, 2, 1]);
            Ok(())
        })?;
    }
    on_threads(2, |device| {
        assert_refused(
            device.launch(chain(), Launch::blocks(2, 6), (0, &mut device.zeros(2)?)),
            &["thread 5", "waits in a loop"],
        );
        Ok(())
    })
}

#[kernel]
fn fails(how: u32, out: SliceMut<u32>) {
    match (thread::index_1d(), how) {
        (4101, 0) => out.write(9, 1),
        // Unlike `panic!`, this prints nothing among the test results.
        (4101, 1) => resume_unwind(Box::new("no such gene")),
        (4101, 2) => {}
        (_, 2) => thread::sync_threads(),
        _ => {}
    }
}

fn failures_name_their_thread() -> Outcome {
    let (device, launch) = (Device::cpu(), Launch::blocks(100, 64));
    let run = |how| device.launch(fails(), launch, (how, &mut device.zeros(9)?));
    assert_refused(run(0), &["block 64, thread 5", "index 9 is out of bounds for length 9", "native.rs:"]);
    assert_refused(run(1), &["block 64, thread 5", "no such gene"]);
    assert_refused(run(2), &["block 64", "thread 5 has returned"]);
    Ok(run(3)?)
}

/// A worker that waits for its launch takes other jobs of the pool meanwhile, which launch on the same device.
fn launches_from_inside_a_pool() -> Outcome {
    use rayon::prelude::*;
    on_threads(3, |device| {
        (0..50).into_par_iter().try_for_each(|_| {
            let mut counts = device.zeros(640)?;
            device.launch(visit(), Launch::blocks(10, 64), (60, &mut counts))?;
            counts.download().map(|counts| assert_eq!(counts, [1; 640]))
        })
    })
}
