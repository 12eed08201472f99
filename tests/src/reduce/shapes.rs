//! Lengths that fall on every edge of the kernels' chunks, tiles, shares and bands.

use warpline::{ArgMax, Count, Device, Jagged, Max, Sum, Xor};

use super::reference::check;
use super::table::{EVERY_WAY, Per, Shape, Table, lengths};
use crate::harness::{Outcome, Trial, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: nothing, runs_of_empty_rows, a_giant_among_tiny_rows, rows_that_end_on_edges, random_shapes, bands_of_every_height, flat_at_any_alignment, flat_in_many_turns, scans_of_many_tiles;
        large: more_than_32_bits_of_values;
    ]
}

/// An exact sum shows a lost or doubled value, and an index a wrong order or origin.
fn check_shape(device: &Device, shape: Shape, ways: &[Per]) -> Outcome {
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
    let mut edges = vec![4, 20, 32, 512, 640, 1024, 4096];
    edges.extend((total > 65_536).then_some(65_536));
    for len in random::around(&edges) {
        check_shape(
            device,
            vec![vec![len; total.div_ceil(len).min(scaled(device, 330, 20_000))]],
            &[Per::Row],
        )?;
    }
    Ok(())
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

fn bands_of_every_height(device: &Device) -> Outcome {
    let ways = [Per::Column, Per::GroupColumn];
    for rows in random::around(&[16, 128, 128 * 32]) {
        check_shape(device, vec![vec![3; rows]], &ways[..1])?;
        check_shape(device, vec![lengths(5, rows, 2), vec![2; 5]], &ways)?;
    }
    for len in random::around(&[50, 256]) {
        check_shape(device, vec![vec![len; 3], vec![len; scaled(device, 20, 700)]], &ways)?;
    }
    check_shape(device, vec![vec![2; scaled(device, 5000, 140_000)]], &ways)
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

/// Enough tiles for two levels of looking back on the emulator, and three elsewhere.
fn scans_of_many_tiles(device: &Device) -> Outcome {
    let len = scaled(device, 35 * 1024, 1100 * 1024);
    let values =
        |len| (0..).zip(random::values::<u16>(8, len)).map(|(at, noise)| at + u32::from(noise)).collect();
    let table = Table::<u32>::new(device, vec![vec![1500, len, 0, 2000]], values)?;
    // A count shows a tile that is lost or taken twice, which a maximum hides.
    check(&table, Per::Row, Count)?;
    check(&table, Per::All, ArgMax)?;
    check(&table, Per::Row, ArgMax)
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
