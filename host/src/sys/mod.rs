//! Helpers that know nothing of warpline: locks, large allocations, whole reads, threads and SIMD.

pub mod allocator;
pub mod copy;
mod file_at;
mod memory;
pub mod parallel;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub mod signal;
mod simd;

use std::io::{ErrorKind, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use file_at::FileAt;
pub use memory::{Aligned, NoMemory, address_space_is_free, host_vec, reserve};
pub use parallel::GRAIN;
#[cfg(target_arch = "x86_64")]
pub use simd::Avx2;
pub use simd::{prefetch, with_simd};

/// Locks state that stays valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The greatest of `least..=most` that `fits`, or else `least`. If a number fits, all lesser ones must.
pub fn last_that_fits(mut least: usize, mut most: usize, fits: impl Fn(usize) -> bool) -> usize {
    while least < most {
        let middle = most - (most - least) / 2;
        (least, most) = if fits(middle) { (middle, most) } else { (least, middle - 1) };
    }
    least
}

/// Fills `buffer`, and returns the number of bytes, which is short only at the end of `reader`.
pub fn read_fully(reader: &mut dyn Read, buffer: &mut [u8]) -> std::io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled = buffer.len().min(filled.saturating_add(count)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
