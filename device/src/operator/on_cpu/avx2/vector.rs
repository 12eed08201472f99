//! AVX2's operations on a vector of any number type. A *mask* has all bits set in some lanes, and none in the others.

use core::arch::x86_64::*;

use crate::operator::Number;

pub type Vector = __m256i;

const U8: u8 = 1;
const INT32: u8 = 4;
const F32: u8 = 5;
const F64: u8 = 9;

/// One of the constants above, or 8 for integers of 64 bits.
const fn kind<T: Number>() -> u8 {
    size_of::<T>() as u8 + T::IS_FLOAT as u8
}

/// The number of values in a vector.
pub const fn lanes<T>() -> usize {
    size_of::<Vector>() / size_of::<T>()
}

#[inline(always)]
fn is_signed<T: Number>() -> bool {
    T::LEAST.to_word() != 0
}

/// Applies an operation on `f32` or `f64` to vectors' bits.
macro_rules! floats {
    (f32, $operation:expr, $($vector:expr),*) => {
        _mm256_castps_si256($operation($(_mm256_castsi256_ps($vector)),*))
    };
    (f64, $operation:expr, $($vector:expr),*) => {
        _mm256_castpd_si256($operation($(_mm256_castsi256_pd($vector)),*))
    };
}

/// Compiles each function for AVX2, and offers it for inlining.
macro_rules! avx2 {
    ($($function:item)*) => {$(
        #[inline]
        #[target_feature(enable = "avx2")]
        $function
    )*};
}
pub(super) use avx2;

/// Lane `at` of a vector of `T`.
#[inline(always)]
pub fn lane<T: bytemuck::Pod>(vector: &Vector, at: usize) -> T {
    const { assert!(align_of::<T>() <= align_of::<Vector>() && size_of::<T>().is_power_of_two()) };
    // SAFETY: the lane lies within the vector, is aligned, and any bits are a valid `T`.
    unsafe { *core::ptr::from_ref(vector).cast::<T>().add(at % lanes::<T>()) }
}

/// [`load`] for the last few values of all.
#[cold]
#[inline(never)]
fn padded(bytes: &[u8]) -> [u8; 32] {
    let mut vector = [0; 32];
    vector[..bytes.len()].copy_from_slice(bytes);
    vector
}

avx2! {
    /// The values from `at` on, with zeros for those beyond the end.
    pub fn load<T: Number>(values: &[T], at: usize) -> Vector {
        if at < values.len().saturating_sub(lanes::<T>() - 1) {
            // SAFETY: a whole vector lies within the values.
            unsafe { _mm256_loadu_si256(values.as_ptr().add(at).cast()) }
        } else {
            bytemuck::cast(padded(bytemuck::cast_slice(values.get(at..).unwrap_or_default())))
        }
    }

    pub fn splat<T: Number>(value: T) -> Vector {
        match const { size_of::<T>() } {
            1 => _mm256_set1_epi8(value.to_word() as i8),
            4 => _mm256_set1_epi32(value.to_word() as i32),
            _ => _mm256_set1_epi64x(value.to_word() as i64),
        }
    }

    pub fn zeros() -> Vector {
        _mm256_setzero_si256()
    }

    pub fn ones() -> Vector {
        _mm256_set1_epi8(-1)
    }

    /// The mask of the first `count` lanes, or of all.
    pub fn first_lanes<T>(count: usize) -> Vector {
        #[repr(align(64))]
        struct Edge([[u8; 32]; 2]);
        static EDGE: Edge = Edge([[0xff; 32], [0; 32]]);
        let skipped = 32 - count.min(lanes::<T>()) * size_of::<T>();
        // SAFETY: at most 32 of the 64 bytes are skipped.
        unsafe { _mm256_loadu_si256(EDGE.0.as_ptr().cast::<u8>().add(skipped).cast()) }
    }

    /// A bit for each byte of a mask.
    pub fn bits(mask: Vector) -> u32 {
        _mm256_movemask_epi8(mask) as u32
    }

    /// `chosen` in the lanes of `mask`, and `other` in the rest.
    pub fn select(mask: Vector, chosen: Vector, other: Vector) -> Vector {
        _mm256_blendv_epi8(other, chosen, mask)
    }

    pub fn equal<T: Number>(a: Vector, b: Vector) -> Vector {
        match const { kind::<T>() } {
            U8 => _mm256_cmpeq_epi8(a, b),
            INT32 => _mm256_cmpeq_epi32(a, b),
            F32 => floats!(f32, _mm256_cmp_ps::<_CMP_EQ_OQ>, a, b),
            F64 => floats!(f64, _mm256_cmp_pd::<_CMP_EQ_OQ>, a, b),
            _ => _mm256_cmpeq_epi64(a, b),
        }
    }

    /// The lanes in which `new` is greater than `best`, or without `UP` less.
    pub fn beats<T: Number, const UP: bool>(new: Vector, best: Vector) -> Vector {
        let (mut a, mut b) = if UP { (new, best) } else { (best, new) };
        if const { !T::IS_FLOAT } && !is_signed::<T>() {
            let top = splat(T::from_word(1 << (8 * size_of::<T>() - 1)));
            (a, b) = (_mm256_xor_si256(a, top), _mm256_xor_si256(b, top));
        }
        match const { kind::<T>() } {
            U8 => _mm256_cmpgt_epi8(a, b),
            INT32 => _mm256_cmpgt_epi32(a, b),
            F32 => floats!(f32, _mm256_cmp_ps::<_CMP_GT_OQ>, a, b),
            F64 => floats!(f64, _mm256_cmp_pd::<_CMP_GT_OQ>, a, b),
            _ => _mm256_cmpgt_epi64(a, b),
        }
    }

    /// `new` in the lanes where it [`beats`] `best`, and `best` in the rest.
    pub fn better<T: Number, const UP: bool>(new: Vector, best: Vector) -> Vector {
        match const { kind::<T>() } {
            U8 if UP => _mm256_max_epu8(new, best),
            U8 => _mm256_min_epu8(new, best),
            INT32 => match (UP, is_signed::<T>()) {
                (true, true) => _mm256_max_epi32(new, best),
                (true, false) => _mm256_max_epu32(new, best),
                (false, true) => _mm256_min_epi32(new, best),
                (false, false) => _mm256_min_epu32(new, best),
            },
            F32 if UP => floats!(f32, _mm256_max_ps, new, best),
            F32 => floats!(f32, _mm256_min_ps, new, best),
            F64 if UP => floats!(f64, _mm256_max_pd, new, best),
            F64 => floats!(f64, _mm256_min_pd, new, best),
            _ => select(beats::<T, UP>(new, best), new, best),
        }
    }

    /// Adds floats, or integers of 64 bits.
    pub fn add<T: Number>(a: Vector, b: Vector) -> Vector {
        match const { kind::<T>() } {
            F32 => floats!(f32, _mm256_add_ps, a, b),
            F64 => floats!(f64, _mm256_add_pd, a, b),
            _ => _mm256_add_epi64(a, b),
        }
    }

    /// The lanes of floats that hold a NaN.
    pub fn nans<T: Number>(values: Vector) -> Vector {
        match const { kind::<T>() } {
            F32 => floats!(f32, _mm256_cmp_ps::<_CMP_UNORD_Q>, values, values),
            _ => floats!(f64, _mm256_cmp_pd::<_CMP_UNORD_Q>, values, values),
        }
    }

    /// The lanes of floats that an `Ignoring` with this limit leaves out, which is either every NaN or the gaps.
    pub fn ignored<T: Number>(values: Vector, limit: u64) -> Vector {
        let gaps = match const { kind::<T>() } {
            F32 => equal::<u32>(values, splat::<u32>(crate::__gap_bits!(f32))),
            _ => equal::<u64>(values, splat::<u64>(crate::__gap_bits!(f64))),
        };
        // Every bit of the limit is set for every NaN, and only the lowest for the gaps.
        _mm256_or_si256(gaps, _mm256_and_si256(nans::<T>(values), splat(limit as i64 >> 1)))
    }

    /// The `f64` of the first four lanes, and of the next four where there are that many. Not for bytes.
    pub fn doubles<T: Number>(values: Vector) -> [Vector; 2] {
        let halves = [_mm256_castsi256_si128(values), _mm256_extracti128_si256::<1>(values)];
        match const { kind::<T>() } {
            F64 => [values; 2],
            F32 => [
                _mm256_castpd_si256(_mm256_cvtps_pd(_mm_castsi128_ps(halves[0]))),
                _mm256_castpd_si256(_mm256_cvtps_pd(_mm_castsi128_ps(halves[1]))),
            ],
            INT32 => [words_as_doubles::<T>(halves[0]), words_as_doubles::<T>(halves[1])],
            _ => {
                // Each half goes into the mantissa of a power of two, and the powers are taken off again.
                let bias = if is_signed::<T>() { 1u64 << 63 } else { 0 };
                let (low_power, high_power) = ((1u64 << 52) as f64, (1u128 << 84) as f64);
                let low = _mm256_blend_epi32::<0xaa>(values, splat(low_power));
                let high = _mm256_xor_si256(_mm256_srli_epi64::<32>(values), splat(high_power + bias as f64));
                [add::<f64>(add::<f64>(high, splat(-(high_power + bias as f64 + low_power))), low); 2]
            }
        }
    }

    fn words_as_doubles<T: Number>(words: __m128i) -> Vector {
        if is_signed::<T>() {
            return _mm256_castpd_si256(_mm256_cvtepi32_pd(words));
        }
        let lowered = _mm256_cvtepi32_pd(_mm_xor_si128(words, _mm_set1_epi32(i32::MIN)));
        add::<f64>(_mm256_castpd_si256(lowered), splat(-f64::from(i32::MIN)))
    }

    /// The upper 32 bits of integers of 64, with their sign.
    pub fn upper_halves<T: Number>(values: Vector) -> Vector {
        let (upper, signs) = (_mm256_srli_epi64::<32>(values), _mm256_srai_epi32::<31>(values));
        if is_signed::<T>() { _mm256_blend_epi32::<0xaa>(upper, signs) } else { upper }
    }

    /// `a - b` of `f64`, and its square.
    pub fn distance(a: Vector, b: Vector) -> [Vector; 2] {
        let distance = floats!(f64, _mm256_sub_pd, a, b);
        [distance, floats!(f64, _mm256_mul_pd, distance, distance)]
    }

    /// The sum of all lanes, as by [`add`].
    pub fn sum_of<T: Number>(mut values: Vector) -> T {
        values = add::<T>(values, _mm256_permute2x128_si256::<1>(values, values));
        values = add::<T>(values, _mm256_shuffle_epi32::<0x4e>(values));
        if const { size_of::<T>() == 4 } {
            values = add::<T>(values, _mm256_shuffle_epi32::<0xb1>(values));
        }
        lane(&values, 0)
    }

    /// The best of all lanes, in each lane.
    pub fn best_of<T: Number, const UP: bool>(mut values: Vector) -> Vector {
        if const { size_of::<T>() == 1 } {
            let flip = if UP { ones() } else { zeros() };
            return _mm256_xor_si256(splat(least_byte(_mm256_xor_si256(values, flip))), flip);
        }
        values = better::<T, UP>(_mm256_permute2x128_si256::<1>(values, values), values);
        values = better::<T, UP>(_mm256_shuffle_epi32::<0x4e>(values), values);
        if const { size_of::<T>() == 4 } {
            values = better::<T, UP>(_mm256_shuffle_epi32::<0xb1>(values), values);
        }
        values
    }

    pub fn least_byte(bytes: Vector) -> u8 {
        let half = _mm_min_epu8(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256::<1>(bytes));
        _mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16::<8>(half)))) as u8
    }
}
