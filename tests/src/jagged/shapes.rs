//! Lengths of rows or groups, from even to as uneven as can be.

use fastrand::Rng;

use crate::random;

pub fn offsets(lengths: &[u64]) -> Vec<u64> {
    let mut offsets = vec![0];
    for (part, len) in lengths.iter().enumerate() {
        offsets.push(offsets[part] + len);
    }
    offsets
}

pub fn random_lengths(count: usize, most: u64) -> Vec<u64> {
    let mut random = Rng::with_seed(count as u64 ^ most << 32);
    (0..count).map(|_| random.u64(..=most)).collect()
}

/// Shapes whose lengths and counts lie around a warp, a tile and a share, and whose giants have `giant` items.
pub fn all(giant: usize) -> Vec<Vec<u64>> {
    let mut shapes = vec![vec![], vec![0], vec![1], vec![0; 70], vec![1; 300], vec![32; 9]];
    shapes.extend(random::around(&[32, 256, 1024]).into_iter().map(|len| vec![len as u64, 0, 3]));
    shapes.extend(random::around(&[8, 32, 64]).into_iter().map(|count| [vec![2; count], vec![300]].concat()));
    shapes.extend([1, 6, 20, 100].map(|most| random_lengths(giant / most as usize, most)));
    let (empty, one) = (vec![0; giant], vec![giant as u64]);
    shapes.push([&empty[..], &one, &empty, &[1]].concat());
    shapes.push([&one[..], &[1, 0, 2], &one, &empty].concat());
    shapes
}
