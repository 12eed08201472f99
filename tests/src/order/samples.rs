//! Rows of every kind of length and content, and their order by std's stable sort.

use std::cmp::Ordering;

use fastrand::Rng;
use warpline::{Device, DeviceKind, Jagged, Number, Order};

use crate::random;

/// Calls a generic function with each element type, and with a different number for each.
macro_rules! for_each_type {
    ($test:ident($($argument:expr),*)) => {
        for_each_type!(@ $test, ($($argument),*): f32 0, u8 1, f64 2, i32 3, u64 4, u32 5, i64 6)
    };
    (@ $test:ident, $arguments:tt: $($type:ident $seed:literal),*) => {{
        $(for_each_type!(@@ $test, $type, $seed, $arguments);)*
    }};
    (@@ $test:ident, $type:ident, $seed:literal, ($($argument:expr),*)) => {
        $test::<$type>($($argument,)* $seed)?
    };
}

pub trait Element: Number {
    /// The values that are easily got wrong.
    const SPECIAL: &[Self];

    fn from_small(number: i8) -> Self;
    fn to_f64(self) -> f64;

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! elements {
    ($($type:ident $special:expr;)*) => {$(
        impl Element for $type {
            const SPECIAL: &[Self] = &$special;

            fn from_small(number: i8) -> Self {
                number as Self
            }
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
    (integers $($type:ident)*) => {
        elements! { $($type [0, 1, $type::MIN, $type::MIN + 1, $type::MAX - 1, $type::MAX, $type::MAX / 2 + 1];)* }
    };
    (floats $($type:ident)*) => {
        elements! { $($type [
            0.0, -0.0, $type::INFINITY, $type::NEG_INFINITY, $type::MAX, $type::MIN, $type::from_bits(1),
            -$type::from_bits(1), $type::NAN, -$type::NAN, $type::from_bits(!0), $type::from_bits(!0 >> 1),
            $type::from_bits($type::INFINITY.to_bits() + 1),
        ];)* }
    };
}
elements!(integers u8 i32 u32 i64 u64);
elements!(floats f32 f64);

/// The kinds of content that [`row`] makes.
pub const CONTENTS: usize = 8;

pub fn row<T: Element>(content: usize, len: usize, random: &mut Rng) -> Vec<T> {
    let mut values = random::values::<T>(random.u64(..), len);
    let mut replace = |pick: &mut dyn FnMut(T, &mut Rng) -> T| {
        values.iter_mut().for_each(|value| *value = pick(*value, random))
    };
    let special = |random: &mut Rng| T::SPECIAL[random.usize(..T::SPECIAL.len())];
    match content % CONTENTS {
        // Any bits, of which some are NaN.
        0 => {}
        1 => replace(&mut |_, random| T::from_small(random.i8(-3..=3))),
        2 => replace(&mut |_, random| special(random)),
        3 => replace(&mut |_, random| {
            Some(special(random)).filter(|value| !value.is_nan()).unwrap_or(T::SPECIAL[1])
        }),
        4 => replace(&mut |_, _| T::SPECIAL[len % T::SPECIAL.len()]),
        _ => replace(&mut |value, _| if value.is_nan() { T::SPECIAL[0] } else { value }),
    }
    match content % CONTENTS {
        6 => values.sort_by(|&a, &b| compare(a, b, Order::Ascending)),
        7 => values.sort_by(|&a, &b| compare(a, b, Order::Descending)),
        _ => {}
    }
    values
}

/// Rows of these lengths, whose content takes turns.
pub fn rows<T: Element>(lengths: &[usize], seed: usize) -> Jagged<T> {
    let mut random = Rng::with_seed(seed as u64);
    Jagged::from(Vec::from_iter(
        lengths.iter().enumerate().map(|(index, &len)| row(index + seed, len, &mut random)),
    ))
}

/// Rows of middling lengths, most of whose values would share one bucket of equal width.
pub fn lopsided<T: Element>(seed: usize) -> Jagged<T> {
    type Content<'a> = &'a dyn Fn(usize, &mut Rng) -> i64;
    let (random, bits) = (&mut Rng::with_seed(seed as u64), 8 * size_of::<T>() as u32);
    let mut rows = Vec::new();
    for len in [17, 40, 65, 127, 128, 129, 513, 3000] {
        let contents: [Content; 5] = [
            // Every magnitude, with and without a sign.
            &|_, random| random.i64(0..) >> random.u32(64 - bits..64),
            &|_, random| random.i64(..) >> random.u32(64 - bits..64),
            // One outlier, above different values and above mostly equal ones.
            &|index, random| if index == 7 { 1 << (bits - 2) } else { random.i64(0..1 << (bits / 2)) },
            &|index, random| if index == 7 { 1 << (bits - 2) } else { random.i64(-90..10).max(0) },
            // The least values at every sixteenth place.
            &|index, random| random.i64(0..8) << if index % 16 == 0 { 0 } else { bits - 5 },
        ];
        let value = |word: i64| bytemuck::pod_read_unaligned::<T>(&word.to_le_bytes()[..size_of::<T>()]);
        rows.extend(
            contents.map(|content| Vec::from_iter((0..len).map(|index| value(content(index, random))))),
        );
    }
    Jagged::from(rows)
}

/// Lengths around every edge between two ways to treat a row, and runs of rows that fill a warp in each way.
///
/// Long rows are slow on the emulator and in the reference, so each `seed` gets one side of each of their edges.
/// On the emulator, only the first three seeds get all of those.
pub fn lengths(device: &Device, seed: usize) -> Vec<usize> {
    let mut random = Rng::with_seed(seed as u64);
    let mut lengths = random::around(&[1, 8, 16, 32, 64, 96, 512, 1024]);
    for most in [3, 8, 16, 40, 150] {
        lengths.extend((0..70.min(3000 / most)).map(|_| random.usize(..=most)));
    }
    lengths.extend((0..200).map(|_| if random.u8(..10) == 0 { random.usize(..100) } else { 0 }));
    let edges: &[usize] = match device.kind() {
        DeviceKind::Cpu => &[2048, 1 << 16],
        DeviceKind::Emulator if seed < 3 => &[2048, 4096, 8192],
        DeviceKind::Emulator => &[4096, 2048, 2048, 8192][seed % 4..][..1],
        _ => &[2048, 2048, 2048, 4096, 4096, 4096, 6144, 8192, 8192, 8192, 12288, 16384, 16384, 100_000],
    };
    for (index, edge) in edges.iter().enumerate() {
        lengths.extend([edge + 1 - (index + seed) % 3, index % 2 * 5]);
    }
    lengths
}

/// The length of a row that has many tiles, or on the CPU several bands.
pub fn giant(device: &Device) -> usize {
    match device.kind() {
        DeviceKind::Cpu => 270_001,
        DeviceKind::Emulator => 25_001,
        _ => 700_001,
    }
}

fn compare<T: Element>(a: T, b: T, order: Order) -> Ordering {
    match (a.partial_cmp(&b), order) {
        (Some(ordering), Order::Ascending) => ordering,
        (Some(ordering), Order::Descending) => ordering.reverse(),
        (None, _) => a.is_nan().cmp(&b.is_nan()),
    }
}

pub fn argsort<T: Element>(row: &[T], order: Order) -> Vec<u64> {
    let mut columns = Vec::from_iter(0..row.len() as u64);
    let compare: &dyn Fn(&u64, &u64) -> Ordering = &|&a, &b| compare(row[a as usize], row[b as usize], order);
    columns.sort_by(compare);
    columns
}

/// Asserts that the values have the same bits, naming the first that does not.
#[track_caller]
pub fn assert_bits<T: warpline::Pod + std::fmt::Debug>(found: &[T], expected: &[T], case: &str) {
    assert_eq!(found.len(), expected.len(), "{case}: the lengths differ");
    if bytemuck::cast_slice::<T, u8>(found) != bytemuck::cast_slice::<T, u8>(expected) {
        let at =
            (0..found.len()).find(|&at| bytemuck::bytes_of(&found[at]) != bytemuck::bytes_of(&expected[at]));
        panic!("{case}: element {at:?} is {:?}, not {:?}", at.map(|at| found[at]), at.map(|at| expected[at]));
    }
}
