//! Shapes of rows that fall on the edges of the kernels' tiles, and numbers that fall on the edges of their types.

use warpline::{Device, DeviceJagged, Jagged, Number, Pod, Result};

use crate::harness::scaled;
use crate::random;

/// The lengths of some rows.
pub type Shape = Vec<usize>;

fn lengths(seed: u64, rows: usize, longest: usize) -> Shape {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..rows).map(|_| random.usize(..=longest)).collect()
}

/// Every kind of shape, for kernels whose tiles have `tile` values.
pub fn shapes(device: &Device, tile: usize) -> Vec<Shape> {
    let (tiny, empty) = (lengths(1, 150, 3), vec![0; 9 * 512 + 7]);
    let total = scaled(device, tile + tile / 4, 70_000);
    vec![
        vec![],
        vec![0, 0],
        vec![1],
        // Even rows need no offsets. The last of them may be short, or empty.
        [vec![50; total / 50], vec![7]].concat(),
        [vec![3; total / 3], vec![0]].concat(),
        vec![tile; 2],
        vec![tile + 1; 2],
        lengths(2, total / 4, 8),
        lengths(3, total / 300 + 1, 600),
        // These end before, on and after the edges of a thread's, a warp's and a tile's values.
        [random::around(&[4, 16, 32, 128, tile / 8]), vec![tile - 1, 0, tile + 1]].concat(),
        vec![tile - 1, 1, 0, 0, tile, 0, 1],
        [&tiny[..], &[scaled(device, 2 * tile + 9, 150_000)], &tiny].concat(),
        // So many empty rows that a tile searches for those of its values.
        [&empty[..], &[5, 40], &empty, &tiny, &empty, &[2], &empty].concat(),
    ]
}

pub fn jagged<T: Pod>(shape: &[usize], values: impl FnOnce(usize) -> Vec<T>) -> Jagged<T> {
    let offsets = offsets(shape);
    Jagged::from_parts(values(offsets[shape.len()] as usize), offsets)
        .expect("the offsets are running totals")
}

pub fn offsets(shape: &[usize]) -> Vec<u64> {
    let ends = shape.iter().scan(0, |end, &len| {
        *end += len as u64;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// Rows of random words, on the host and on the device. No word is 0.
pub fn words(device: &Device, shape: &[usize]) -> Result<(Jagged<u32>, DeviceJagged<u32>)> {
    let rows =
        jagged(shape, |len| random::values::<u32>(4, len).into_iter().map(|word| word.max(1)).collect());
    device.upload(&rows).map(|uploaded| (rows, uploaded))
}

/// The row and the column of each value.
pub fn positions(shape: &[usize]) -> Vec<(usize, usize)> {
    let mut positions = Vec::new();
    for (row, &len) in shape.iter().enumerate() {
        (0..len).for_each(|column| positions.push((row, column)));
    }
    positions
}

/// A number of any type, which a reference computes with.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Exact {
    Integer(i128),
    Float(f64),
}

/// A type of number under test.
pub trait Sample: Number {
    /// Its extremes, the numbers around zero, and for floats the infinities and both kinds of NaN.
    fn edges() -> Vec<Self>;
    fn exact(self) -> Exact;
    /// Wraps an integer, or rounds to a float.
    fn of(number: Exact) -> Self;
    /// What a cast of `number` must give.
    fn saturating(number: Exact) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn edges() -> Vec<Self> {
                let (least, greatest) = (Self::MIN as i128, Self::MAX as i128);
                // The last rounds to another `f32` if it goes through `f64`.
                let large = [greatest / 2 + 1, greatest - 1, greatest, (1 << 60) + (1 << 36) + 1];
                let edges = [least, least + 1, -7, -1, 0, 1, 2, 7, 200].into_iter().chain(large);
                edges.map(|edge| edge as Self).collect()
            }
            fn exact(self) -> Exact {
                Exact::Integer(self.into())
            }
            fn of(number: Exact) -> Self {
                match number {
                    Exact::Integer(integer) => integer as Self,
                    Exact::Float(float) => float as Self,
                }
            }
            fn saturating(number: Exact) -> Self {
                match number {
                    Exact::Integer(integer) => integer.clamp(Self::MIN.into(), Self::MAX.into()) as Self,
                    float => Self::of(float),
                }
            }
        }
    )*};
}
integers!(u8, i32, u32, i64, u64);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn edges() -> Vec<Self> {
                let least = Self::from_bits(1);
                let sizes = [0.0, least, 0.5, 2.5, 300.75, 3e9, 1e19, Self::MAX, Self::INFINITY, Self::NAN];
                sizes.into_iter().flat_map(|size| [size, -size]).collect()
            }
            fn exact(self) -> Exact {
                Exact::Float(self.into())
            }
            fn of(number: Exact) -> Self {
                match number {
                    Exact::Integer(integer) => integer as Self,
                    Exact::Float(float) => float as Self,
                }
            }
            fn saturating(number: Exact) -> Self {
                Self::of(number)
            }
        }
    )*};
}
floats!(f32, f64);

/// Runs a generic test for each type of number.
macro_rules! each_type {
    ($test:ident $(, $first:ty)?: $($argument:expr),*) => {{
        $test::<$($first,)? u8>($($argument),*)?;
        $test::<$($first,)? i32>($($argument),*)?;
        $test::<$($first,)? u32>($($argument),*)?;
        $test::<$($first,)? i64>($($argument),*)?;
        $test::<$($first,)? u64>($($argument),*)?;
        $test::<$($first,)? f32>($($argument),*)?;
        $test::<$($first,)? f64>($($argument),*)
    }};
}
pub(super) use each_type;

pub fn exact<T: Sample>(values: &[T]) -> Vec<Exact> {
    values.iter().map(|value| value.exact()).collect()
}

/// Asserts that the numbers are the same, with the signs of their zeros. Any NaN is as good as another.
#[track_caller]
pub fn assert_identical(found: &[Exact], expected: &[Exact], case: std::fmt::Arguments) {
    assert_eq!(found.len(), expected.len(), "{case}");
    for (at, pair) in found.iter().zip(expected).enumerate() {
        let is_same = match pair {
            (Exact::Float(found), Exact::Float(expected)) => {
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan()
            }
            (found, expected) => found == expected,
        };
        assert!(is_same, "{case}: element {at} is {:?}, not {:?}", pair.0, pair.1);
    }
}
