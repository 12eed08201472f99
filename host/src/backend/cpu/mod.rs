//! The operations as native code: rayon for the cores, and loops that the compiler vectorises.

pub mod batch;
pub mod copy;
pub mod genetic;
pub mod reduce;
pub mod stencil;
pub mod tree;
pub mod xor_sum;

/// Bytes in one task: enough to repay handing it to another thread.
pub const GRAIN: usize = 256 << 10;

/// Runs `work` compiled for the widest vectors that this processor has. Mark the closure, and what
/// it calls, `#[inline(always)]`.
#[inline(always)]
pub fn with_simd<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { avx2(work) };
    }
    work()
}
