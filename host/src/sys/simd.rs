//! Loops that the compiler vectorises for the processor that runs them, and safe AVX2 instructions.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// Runs `work` compiled for the widest vectors that this processor has. Mark the closure, and what
/// it calls, `#[inline(always)]`.
#[inline(always)]
pub fn with_simd<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx) = Avx2::detect() {
        return avx.run(work);
    }
    work()
}

/// Proof that the processor has AVX2, and the instructions on bits and floats that came with it.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub struct Avx2(());

/// Makes each instruction a safe method.
#[cfg(target_arch = "x86_64")]
macro_rules! instructions {
    ($($name:ident($($argument:ident),*) -> $result:ty = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        pub fn $name(self, $($argument: __m256i),*) -> $result {
            // SAFETY: the processor has AVX2, and the instruction touches no memory.
            unsafe { $intrinsic($($argument),*) }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        (has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt"))
            .then_some(Self(()))
    }

    /// As [`with_simd`].
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has these features.
        unsafe { avx2(work) }
    }

    // A number is the bits of an element. Only those with 128 move anything between the halves of a vector.
    instructions! {
        and(a, b) -> __m256i = _mm256_and_si256;
        or(a, b) -> __m256i = _mm256_or_si256;
        not_and(a, b) -> __m256i = _mm256_andnot_si256;
        add_8(a, b) -> __m256i = _mm256_add_epi8;
        saturating_sub_8(a, b) -> __m256i = _mm256_subs_epu8;
        add_64(a, b) -> __m256i = _mm256_add_epi64;
        sub_32(a, b) -> __m256i = _mm256_sub_epi32;
        min_32(a, b) -> __m256i = _mm256_min_epu32;
        equal_8(a, b) -> __m256i = _mm256_cmpeq_epi8;
        greater_8(a, b) -> __m256i = _mm256_cmpgt_epi8;
        signs_8(a) -> i32 = _mm256_movemask_epi8;
        blend_8(a, b, takes_b) -> __m256i = _mm256_blendv_epi8;
        shuffle_8(a, indices) -> __m256i = _mm256_shuffle_epi8;
        shift_in_8(a, before) -> __m256i = _mm256_alignr_epi8::<15>;
        swap_64(a) -> __m256i = _mm256_shuffle_epi32::<0b0100_1110>;
        first_64(a, b) -> __m256i = _mm256_unpacklo_epi64;
        swap_128(a) -> __m256i = _mm256_permute4x64_epi64::<0b0100_1110>;
        first_128(a, b) -> __m256i = _mm256_permute2x128_si256::<0x20>;
        second_128(a, b) -> __m256i = _mm256_permute2x128_si256::<0x31>;
        high_32(a) -> __m256i = _mm256_srli_epi64::<32>;
        mul_low_32(a, b) -> __m256i = _mm256_mul_epu32;
        sum_distances_8(a, b) -> __m256i = _mm256_sad_epu8;
        dot_8(a, b) -> __m256i = _mm256_maddubs_epi16;
        dot_16(a, b) -> __m256i = _mm256_madd_epi16;
        pack_32(a, b) -> __m256i = _mm256_packus_epi32;
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which faults on no address.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}
