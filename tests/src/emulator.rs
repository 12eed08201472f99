//! Deliberately broken kernels, which the emulator must catch.

use std::ops::Bound;
use std::panic::{catch_unwind, resume_unwind};

use warpline::{Device, Launch, Operator, Sum};
use warpline_device::{Kernel, SliceMut, kernel, operator_kernels, shared_array, thread, warp};

use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![once: races_in_shared_memory, divergence, bad_accesses, slices_take_ranges, hangs_and_panics, code_that_outlives_its_thread, a_failure_spoils_no_other_threads_launch, fresh_memory_is_poisoned, the_seed_sets_the_order]
}

/// A panic's payload, which is dropped after its thread has ended.
struct Late(fn());

impl Drop for Late {
    fn drop(&mut self) {
        self.0();
    }
}

/// A sum that panics on the value 1.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct NoOnes;

impl Operator<u32> for NoOnes {
    type State = u32;
    type Output = u32;

    fn identity(self) -> u32 {
        0
    }
    fn lift(self, value: u32, _: u64) -> u32 {
        if value == 1 { resume_unwind(Box::new("a one")) } else { value }
    }
    fn combine(self, left: u32, right: u32) -> u32 {
        left + right
    }
    fn finish(self, sum: u32, _: u64) -> u32 {
        sum
    }
}

operator_kernels!(NoOnes, u32 => no_ones_rows, no_ones_columns, no_ones_scan);

kernel! {
    /// Reads a neighbour's slot and then overwrites its own, with a barrier of each `kind` before:
    /// 0 for none, 1 for the warp, 2 for the block.
    fn rotate(distance: usize, kinds: [u32; 2], out: SliceMut<u32>) {
        let (tile, i) = (shared_array![u32; 64], thread::thread_idx_x() as usize);
        let sync = |kind| match kind {
            1 => warp::sync_warp(),
            2 => thread::sync_threads(),
            _ => {}
        };
        tile.write(i, i as u32);
        sync(kinds[0]);
        out.write(i, tile.read(i ^ distance));
        sync(kinds[1]);
        tile.write(i, 0);
    }

    fn histogram_without_barrier(out: SliceMut<u32>) {
        let counts = shared_array![u32; 1];
        counts.atomic_add(0, 1);
        out.write(thread::index_1d(), counts.read(0));
    }

    fn barrier_in_a_destructor(out: SliceMut<u32>) {
        struct SyncOnDrop;
        impl Drop for SyncOnDrop {
            fn drop(&mut self) {
                thread::sync_threads();
            }
        }
        let _sync = SyncOnDrop;
        thread::sync_threads();
        out.write(thread::index_1d() + 1, 1);
    }

    fn barrier_for_some(_out: SliceMut<u32>) {
        if thread::index_1d() != 64 + 7 {
            thread::sync_threads();
        }
    }

    #[allow(clippy::if_same_then_else)]
    fn two_barriers(_out: SliceMut<u32>) {
        if thread::thread_idx_x() < 32 {
            thread::sync_threads();
        } else {
            thread::sync_threads();
        }
    }

    fn shuffle_for_some(_out: SliceMut<u32>) {
        if thread::thread_idx_x() != 40 {
            warp::shuffle_down(1u32, 1);
        }
    }

    fn one_too_far(out: SliceMut<u32>) {
        out.write(thread::index_1d() + 1, 1);
    }

    fn unchecked_too_far(out: SliceMut<u32>) {
        // SAFETY: not met, but the emulator checks it.
        unsafe { out.write_unchecked(thread::index_1d() + 1, 1) };
    }

    fn forged_span(out: SliceMut<u32>) {
        // SAFETY: not met, but the emulator checks it.
        unsafe { SliceMut::<u32>::from_raw_parts(out.address(), 999) }.write(128, 1);
    }

    fn misaligned(out: SliceMut<u32>) {
        // SAFETY: not met, but the emulator checks it.
        unsafe { out.write_packed(1, [0u32; 4]) };
    }

    fn too_much_shared(_out: SliceMut<u32>) {
        shared_array![u8; 49 << 10].write(thread::index_1d(), 0);
    }

    fn narrow_bounds(_out: SliceMut<u32>) {
        thread::launch_bounds::<32, 1>();
    }

    fn waits_forever(out: SliceMut<u32>) {
        while thread::index_1d() == 3 && out.atomic_load(0) == 0 {
            thread::yield_now();
        }
    }

    fn panics(_out: SliceMut<u32>) {
        thread::sync_threads();
        if thread::index_1d() == 69 {
            // Unlike `panic!`, this prints nothing among the test results.
            resume_unwind(Box::new("no such gene"));
        }
    }

    fn panics_late(which: usize) {
        let destructors: [fn(); 5] = [
            thread::sync_threads,
            warp::sync_warp,
            thread::yield_now,
            thread::launch_bounds::<1, 1>,
            || resume_unwind(Box::new(Late(thread::sync_threads))),
        ];
        thread::sync_threads();
        resume_unwind(Box::new(Late(destructors[which])));
    }

    fn resists_unwinding(out: SliceMut<u32>) {
        if thread::thread_idx_x() > 0 && catch_unwind(thread::sync_threads).is_err() {
            resume_unwind(Box::new(Late(thread::sync_threads)));
        }
        out.write(0, 1);
    }

    fn measures_slices(start: usize, end: usize, out: SliceMut<u32>) {
        let after_start = (Bound::Excluded(start), Bound::Unbounded);
        let parts = [out.slice(start..end), out.slice(start..=end), out.slice(..end), out.slice(after_start)];
        for (index, part) in parts.iter().enumerate() {
            out.write(2 * index, ((part.address() - out.address()) / 4) as u32);
            out.write(2 * index + 1, part.len() as u32);
        }
    }

    fn reads_fresh_shared(out: SliceMut<u32>) {
        out.write(thread::index_1d(), shared_array![u32; 1].read(0));
    }

    fn arrivals(out: SliceMut<u32>) {
        out.write(out.atomic_add(0, 1) as usize + 1, thread::index_1d() as u32);
    }
}

/// Runs two blocks of 64 threads on 128 zeros.
fn run(kernel: Kernel<(SliceMut<u32>,)>) -> warpline::Result<Vec<u32>> {
    let device = Device::emulator();
    let mut out = device.zeros(128)?;
    device.launch(kernel, Launch::blocks(2, 64), (&mut out,))?;
    out.download()
}

fn races_in_shared_memory() -> Outcome {
    assert_refused(run(histogram_without_barrier()), &["race", "no barrier"]);
    for seed in 0..5 {
        let device = Device::emulator_with_seed(seed);
        let mut out = device.zeros(64)?;
        let mut run =
            |distance, kinds| device.launch(rotate(), Launch::blocks(1, 64), (distance, kinds, &mut out));
        for (distance, kinds) in [(1, [0, 2]), (1, [2, 0]), (32, [1, 2]), (32, [2, 1])] {
            assert_refused(run(distance, kinds), &["kernel rotate: block 0, thread ", "race", "no barrier"]);
        }
        run(1, [1, 1])?;
        run(32, [2, 2])?;
        assert_eq!(out.download()?, (0..64).map(|i| i ^ 32).collect::<Vec<_>>());
    }
    Ok(())
}

fn divergence() -> Outcome {
    assert_refused(
        run(barrier_for_some()),
        &["block 1, thread 0", "barrier at", "emulator.rs:", "thread 7 has returned"],
    );
    assert_refused(run(two_barriers()), &["diverge", "thread 32 waits at the barrier"]);
    assert_refused(run(shuffle_for_some()), &["thread 32", "its warp", "thread 40 has returned"]);
    Ok(())
}

fn bad_accesses() -> Outcome {
    for kernel in [one_too_far(), unchecked_too_far(), barrier_in_a_destructor()] {
        assert_refused(
            run(kernel),
            &["block 1, thread 63", "index 128 is out of bounds for length 128", "emulator.rs:"],
        );
    }
    assert_refused(run(forged_span()), &["out of bounds of every argument"]);
    assert_refused(run(misaligned()), &["16 bytes", "misaligned"]);
    assert_refused(run(too_much_shared()), &["50176 bytes"]);
    assert_refused(run(narrow_bounds()), &["64 threads", "32"]);
    Ok(())
}

fn hangs_and_panics() -> Outcome {
    assert_refused(run(waits_forever()), &["block 0, thread 3", "waits in a loop"]);
    assert_refused(run(panics()), &["block 1, thread 5", "no such gene"]);
    Ok(())
}

fn slices_take_ranges() -> Outcome {
    let device = Device::emulator();
    let mut out = device.zeros(8)?;
    let mut measure =
        |start, end| device.launch(measures_slices(), Launch::blocks(1, 1), (start, end, &mut out));
    assert_refused(measure(5, 2), &["5..2", "length 8", "emulator.rs:"]);
    assert_refused(measure(2, 8), &["7 elements from index 2", "length 8"]);
    assert_refused(measure(2, usize::MAX), &["out of bounds"]);
    measure(2, 5)?;
    assert_eq!(out.download()?, [2, 3, 2, 4, 0, 5, 3, 5]);
    Ok(())
}

fn code_that_outlives_its_thread() -> Outcome {
    let device = Device::emulator();
    for which in 0..5 {
        assert_refused(device.launch(panics_late(), Launch::blocks(2, 3), (which,)), &["it panicked"]);
    }
    assert_refused(run(resists_unwinding()), &["diverge", "thread 0 has returned"]);
    Ok(())
}

/// A reduce that is cut short has counted some of its blocks as finished.
fn a_failure_spoils_no_other_threads_launch() -> Outcome {
    let (device, mut values) = (Device::emulator(), vec![2_u32; 20_000]);
    values[19_999] = 1;
    let values = device.upload(values)?;
    std::thread::scope(|scope| {
        scope.spawn(|| (0..20).for_each(|_| assert_refused(device.reduce(&values, NoOnes), &["a one"])));
        (0..20).try_for_each(|_| device.reduce(&values, Sum).map(|sum| assert_eq!(sum, 39_999)))
    })?;
    Ok(())
}

fn fresh_memory_is_poisoned() -> Outcome {
    assert_eq!(run(reads_fresh_shared())?, [0xFBFB_FBFB; 128]);
    // The gap after a padded row is global memory that nothing has written.
    let device = Device::emulator();
    let matrix = device.upload(warpline::Matrix::from_vec(2, 513, vec![0u32; 2 * 513])?)?;
    assert_eq!(matrix.view().cells().download()?[513], 0xFBFB_FBFB);
    Ok(())
}

fn the_seed_sets_the_order() -> Outcome {
    let order = |seed| {
        let device = Device::emulator_with_seed(seed);
        let mut out = device.zeros(1 + 6 * 16)?;
        device.launch(arrivals(), Launch::blocks(6, 16), (&mut out,))?;
        out.slice(1..)?.download()
    };
    let mut first = order(1)?;
    assert_eq!(first, order(1)?);
    assert_ne!(first, order(2)?);
    first.sort_unstable();
    assert_eq!(first, (0..96).collect::<Vec<_>>());
    Ok(())
}
