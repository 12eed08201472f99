//! The tests of both crates. Each crate says how to launch the kernels: on the emulator, or through cust.

use std::iter::repeat_with;

use approx::assert_relative_eq;

use super::{copy, stencil, xor_sum};

fn floats(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    repeat_with(|| random.f32()).take(len).collect()
}

#[test]
fn the_copy_equals_its_source() {
    for len in [1, 255, 256, 257, 1000] {
        let src = floats(len);
        assert_eq!(copy(&src).unwrap(), src);
    }
}

#[test]
fn the_stencil_matches_a_nested_loop() {
    for side in [1, 15, 16, 17, 50] {
        let src = floats(side * side);
        let (dst, at) = (stencil(&src, side).unwrap(), |row: usize, column: usize| src[row * side + column]);
        for x in 0..side {
            for y in 0..side {
                assert_relative_eq!(dst[x * side + y], at(y, x) + at(x, y) + at(x, x) + at(y, y));
            }
        }
    }
}

#[test]
fn the_root_is_the_sum_of_the_pairs_xors() {
    assert_eq!(xor_sum(b"abcde").unwrap(), 111);
    for len in [1, 2, 511, 512, 513, 3001] {
        let mut bytes = vec![0; len];
        fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
        let xors = bytes.chunks(2).map(|pair| pair.iter().fold(0, |xor, byte| xor ^ byte));
        assert_eq!(xor_sum(&bytes).unwrap(), xors.fold(0, u8::wrapping_add));
    }
}
