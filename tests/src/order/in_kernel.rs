//! `warp::sort` and `block::sort` in a user's kernels.

use warpline::{Device, Launch};
use warpline_test_kernels::sort::{sort_blocks, sort_warps, sort_warps_down};

use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![own_kernels: each_warp_sorts_its_items, a_block_of_any_shape_sorts_and_loses_no_item_of_a_tie]
}

fn each_warp_sorts_its_items(device: &Device) -> Outcome {
    for threads in [1, 5, 32, 33, 87] {
        let launch = Launch::blocks(1, threads as u32);
        let mut words = random::values::<u32>(1, threads);
        let mut items = device.upload(words.as_chunks::<1>().0)?;
        device.launch(sort_warps(), launch, (&mut items,))?;
        words.chunks_mut(32).for_each(<[u32]>::sort_unstable);
        assert_same(items.download()?.as_flattened(), &words, threads);

        let mut floats = random::floats(2, 8 * threads);
        let mut items = device.upload(floats.as_chunks::<8>().0)?;
        device.launch(sort_warps_down(), launch, (&mut items,))?;
        floats.chunks_mut(8 * 32).for_each(|warp| warp.sort_by(|a, b| b.total_cmp(a)));
        assert_same(items.download()?.as_flattened(), &floats, threads);
    }
    Ok(())
}

fn a_block_of_any_shape_sorts_and_loses_no_item_of_a_tie(device: &Device) -> Outcome {
    for shape in [[1, 1, 1], [31, 1, 1], [33, 1, 1], [64, 1, 1], [7, 5, 3], [200, 1, 1], [1024, 1, 1]] {
        let len = 4 * shape.iter().product::<u32>() as usize;
        let pairs = Vec::from_iter(
            random::values::<u8>(3, 2 * len).into_iter().zip(0..).map(|(key, tag)| [u32::from(key), tag]),
        );
        let mut items = device.upload(pairs.as_chunks::<4>().0)?;
        device.launch(sort_blocks(), Launch::new([2, 1, 1], shape), (&mut items,))?;
        for (found, given) in items.download()?.as_flattened_mut().chunks_mut(len).zip(pairs.chunks(len)) {
            assert!(found.is_sorted_by_key(|pair| pair[0]), "{shape:?}");
            found.sort_by_key(|pair| pair[1]);
            assert_same(found, given, format_args!("{shape:?}"));
        }
    }
    Ok(())
}
