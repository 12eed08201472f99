//! Help for debuggers and profilers.

use warpline_device::internal as device;

/// Stops in the GPU's debugger. The host has no such debugger, and goes on.
#[inline(always)]
pub fn breakpoint() {
    #[cfg(target_os = "cuda")]
    device::breakpoint();
}

/// Adds 1 for the warp to a counter that the GPU's profiler shows. Panics unless `counter` is 0 to 7.
#[inline(always)]
pub fn profiler_counter(counter: u32) {
    assert!(counter < 8, "the profiler's counters are 0 to 7");
    // The instruction takes only a constant.
    macro_rules! choose {
        ($($number:literal)*) => {$(
            #[cfg(target_os = "cuda")]
            if counter == $number {
                device::profiler_event::<$number>();
            }
        )*};
    }
    choose!(0 1 2 3 4 5 6 7);
}

/// The multiprocessor's count of cycles. On the host, a count of nanoseconds.
#[inline(always)]
pub fn clock() -> u64 {
    device::clock()
}
