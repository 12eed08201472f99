//! Lengths that fall on every edge of the kernels' pieces, tiles and shares.

use warpline::{ArgMax, Count, Device, DeviceKind, Jagged, Max, Stats, Sum, Xor};

use super::reference::check;
use super::table::{EVERY_WAY, Per, Shape, Table, lengths};
use crate::harness::{Outcome, Trial, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: nothing, runs_of_empty_rows, a_giant_among_tiny_rows, rows_that_end_on_edges, random_shapes, flat_at_any_alignment, flat_in_many_turns, scans_of_many_tiles, uneven_rows_around_the_tile;
        large: more_than_32_bits_of_values;
    ]
}

/// An exact sum shows a lost or doubled value, and an index a wrong order or origin.
pub fn check_shape(device: &Device, shape: Shape, ways: &[Per]) -> Outcome {
    let values = |len| random::values::<u32>(1, len).into_iter().map(|value| value % 1000 + 1).collect();
    let table = Table::<u32>::new(device, shape, values)?;
    ways.iter().try_for_each(|&per| check(&table, per, Sum).and_then(|()| check(&table, per, ArgMax)))
}

fn nothing(device: &Device) -> Outcome {
    let shapes = [vec![], vec![vec![]], vec![vec![0]], vec![vec![], vec![0; 300], vec![]], vec![vec![1]]];
    shapes.into_iter().try_for_each(|shape| check_shape(device, shape, &EVERY_WAY))
}

fn runs_of_empty_rows(device: &Device) -> Outcome {
    let empty = vec![0; scaled(device, 2500, 100_000)];
    let shape = vec![empty.clone(), vec![5, 700], empty.clone(), lengths(2, 300, 1), empty];
    check_shape(device, shape, &EVERY_WAY)?;
    check_shape(device, [vec![vec![]; 5000], vec![vec![2, 3]], vec![vec![]; 100]].concat(), &EVERY_WAY)
}

fn a_giant_among_tiny_rows(device: &Device) -> Outcome {
    let (tiny, giant) = (lengths(3, scaled(device, 200, 5000), 3), vec![scaled(device, 12_000, 400_000)]);
    for rows in [[&giant, &tiny, &tiny], [&tiny, &giant, &tiny], [&tiny, &tiny, &giant]] {
        check_shape(device, vec![rows.into_iter().flatten().copied().collect()], &[Per::Row])?;
    }
    check_shape(device, vec![tiny.clone(), giant, tiny], &EVERY_WAY)
}

fn rows_that_end_on_edges(device: &Device) -> Outcome {
    let total = scaled(device, 6000, 140_000);
    // A unit, the longest rows that stay whole, what a tile keeps, its stride and its size, and a scan's tile.
    let mut edges = vec![4, 32, 48, 256, 1024, 1280, 8192];
    edges.extend((total > 65_536).then_some(65_536));
    for len in random::around(&edges) {
        let mut rows = vec![len; total.div_ceil(len).min(scaled(device, 330, 20_000))];
        // Even rows are taken without their offsets, and those with an empty one in front are not.
        if len % 2 == 1 {
            check_shape(device, vec![rows.clone()], &[Per::Row])?;
        }
        rows.insert(0, 0);
        check_shape(device, vec![rows], &[Per::Row])?;
    }
    Ok(())
}

/// Bytes and wide values have tiles of other lengths, and wide results a tile that keeps less.
fn uneven_rows_around_the_tile(device: &Device) -> Outcome {
    let shape = |seed, longest: &[usize]| {
        let rows =
            |&longest: &usize| lengths(seed, scaled(device, 3, 300) * longest.max(512) / longest, longest);
        vec![longest.iter().flat_map(rows).collect()]
    };
    let bytes = Table::<u8>::new(device, shape(1, &[3, 70, 1100, 6000]), |len| random::values(2, len))?;
    check(&bytes, Per::Row, Sum).and_then(|()| check(&bytes, Per::Row, Stats))?;
    let wide = Table::new(device, shape(3, &[2, 20, 140, 700]), |len| random::floats(4, len))?;
    check(&wide, Per::Row, Max).and_then(|()| check(&wide, Per::Row, Stats))
}

fn random_shapes(device: &Device) -> Outcome {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..scaled(device, 5, 20) {
        let mut group = |_| {
            let longest = 1 << random.u32(..12);
            lengths(random.u64(..), random.usize(..=scaled(device, 2500, 40_000) / longest), longest)
        };
        check_shape(device, (0..4).map(&mut group).collect(), &EVERY_WAY)?;
    }
    Ok(())
}

fn flat_at_any_alignment(device: &Device) -> Outcome {
    let (bytes, words) = (random::values::<u8>(6, 9000), random::values::<u32>(7, 9000));
    let (device_bytes, device_words) = (device.upload(&bytes)?, device.upload(&words)?);
    for (case, len) in random::around(&[1, 4, 16, 512, 640, 4096, 8192]).into_iter().enumerate() {
        let range = case * 7 % 37..case * 7 % 37 + len;
        let sum: u64 = bytes[range.clone()].iter().map(|&byte| u64::from(byte)).sum();
        assert_eq!(device.reduce(device_bytes.slice(range.clone())?, Sum)?, sum, "{range:?}");

        let (input, mut expected) = (device_words.slice(range.clone())?, vec![0; len + 8]);
        let (mut out, mut xor) = (device.zeros(len + 8)?, 0);
        for (result, word) in expected[case % 5..].iter_mut().zip(&words[range.clone()]) {
            xor ^= word;
            *result = xor;
        }
        assert_eq!(device.reduce(input, Xor)?, xor, "{range:?}");
        device.scan_into(input, Xor, out.slice_mut(case % 5..case % 5 + len)?)?;
        assert_same(&out.download()?, &expected, format_args!("{range:?}"));
    }
    Ok(())
}

/// More values than all blocks load at once, which is 32 KiB each.
fn flat_in_many_turns(device: &Device) -> Outcome {
    let turn = scaled(device, 3, 396) * 8192;
    let words = random::values::<i32>(8, 2 * turn + 5000);
    let on_device = device.upload(&words)?;
    for (start, len) in random::around(&[turn, 2 * turn + 1024]).into_iter().enumerate() {
        let (input, words) = (on_device.slice(start..start + len)?, &words[start..start + len]);
        assert_eq!(device.reduce(input, Sum)?, words.iter().map(|&word| i64::from(word)).sum::<i64>());
        assert_eq!(Some(&device.reduce(input, Max)?), words.iter().max());
    }
    Ok(())
}

/// Enough tiles for two levels of looking back on the emulator, and four elsewhere.
fn scans_of_many_tiles(device: &Device) -> Outcome {
    let len = scaled(device, 7 * 2048, 200 * 2048);
    let values =
        |len| (0..).zip(random::values::<u16>(8, len)).map(|(at, noise)| at + u32::from(noise)).collect();
    let table = Table::<u32>::new(device, vec![vec![1500, len, 0, 2000]], values)?;
    check(&table, Per::All, ArgMax)?;
    check(&table, Per::Row, ArgMax)?;

    // A count shows a tile that is lost or taken twice, which a maximum hides.
    let len = 1024 * if device.kind() == DeviceKind::Gpu { 37_000 } else { 170 };
    let rows = device.upload(Jagged::from_parts(vec![0u8; len], vec![0, 1500, len as u64])?)?;
    let counts = device.scan_rows(&rows, Count)?.download()?;
    assert!(counts.into_iter().eq((1..=1500).chain(1..=len as u64 - 1500)));
    Ok(())
}

fn more_than_32_bits_of_values(device: &Device) -> Outcome {
    const WIDTH: usize = 1000;
    let (len, giant) = ((1 << 32) + 40_000_123, (1 << 32) + 12_345);
    let mut values = random::values::<u8>(9, len);
    values.iter_mut().for_each(|value| *value /= 2);
    values[giant - 7] = 200;
    let sum = |values: &[u8]| values.iter().map(|&value| u64::from(value)).sum::<u64>();
    let cut =
        |starts: &mut dyn Iterator<Item = usize>| starts.chain([len]).map(|start| start as u64).collect();

    let jagged = Jagged::from_parts(values, cut(&mut [0].into_iter().chain((giant..len).step_by(WIDTH))))?;
    let rows = device.upload(&jagged)?;
    assert_eq!(device.reduce(rows.values(), Sum)?, sum(jagged.values()));
    assert_eq!(device.reduce_rows(&rows, ArgMax)?.download()?[0], giant as u64 - 7);
    assert!(device.reduce_rows(&rows, Sum)?.download()?.into_iter().eq(jagged.iter_rows().map(sum)));
    let running = jagged.iter_rows().flat_map(|row| {
        row.iter().scan(0, |xor, value| {
            *xor ^= value;
            Some(*xor)
        })
    });
    assert!(device.scan_rows(&rows, Xor)?.download()?.into_iter().eq(running));
    let maxima = device.reduce_columns(&rows, Max)?.download()?;
    assert!(maxima[WIDTH..] == jagged[0][WIDTH..]);
    drop((rows, maxima));

    let jagged = Jagged::from_parts(jagged.into_parts().0, cut(&mut (0..len).step_by(WIDTH)))?;
    let mut sums = vec![0; WIDTH];
    for row in jagged.iter_rows() {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u64::from(value));
    }
    assert_same(&device.reduce_columns(&device.upload(jagged)?, Sum)?.download()?, &sums, "columns");
    Ok(())
}
