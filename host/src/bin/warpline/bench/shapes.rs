//! The lengths of the rows in the cases of reduce and scan.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::inputs;

/// How long the rows are.
#[derive(Clone, Copy)]
pub enum Shape {
    Even(usize),
    /// Each length from 0 to this is as likely.
    UpTo(u64),
    /// Geometric from 0, with a mean of 12.
    Geometric,
    /// Log-normal, with a median of 20 and a sigma of 1.
    LogNormal,
    /// Nine rows in ten are empty, and the others have 1 to 99 values.
    Sparse,
    /// Pareto from 4 to 10^7, with an exponent of 1.1.
    Pareto,
    /// The middle row holds half of the values, and the others 50 each.
    Giant,
    /// This many rows share the values.
    Few(usize),
}

impl Shape {
    /// The offsets of rows that hold `values` in all. The last row is cut short where those end.
    pub fn offsets(self, values: usize) -> Vec<u64> {
        let mut offsets = self.offsets_until(values, &|_, end| end >= values);
        *offsets.last_mut().expect("offsets start with 0") = values as u64;
        offsets
    }

    /// The offsets of the fewest rows whose number and end are enough. Only `Giant` and `Few` depend on `values`.
    pub fn offsets_until(self, values: usize, is_enough: &dyn Fn(usize, usize) -> bool) -> Vec<u64> {
        let mut offsets = vec![0];
        loop {
            let done = offsets.len() - 1;
            let batch = done..done + (done / 4).max(1024);
            offsets.par_extend(batch.into_par_iter().map(|row| self.length(row, values) as u64));
            let mut end = 0;
            for offset in &mut offsets[done..] {
                end += *offset;
                *offset = end;
            }
            if let Some(rows) = first_enough(&offsets, is_enough) {
                offsets.truncate(rows + 1);
                return offsets;
            }
        }
    }

    fn length(self, row: usize, values: usize) -> usize {
        // Above 0, and at most 1.
        let uniform = |seed| ((inputs::word(seed, row) >> 11) + 1) as f64 / (1u64 << 53) as f64;
        match self {
            Self::Even(len) => len,
            Self::UpTo(longest) => (inputs::word(2, row) % (longest + 1)) as usize,
            Self::Geometric => (uniform(2).ln() / (12.0f64 / 13.0).ln()) as usize,
            Self::LogNormal => {
                let normal = (-2.0 * uniform(2).ln()).sqrt() * (TAU * uniform(3)).cos();
                (20.0 * normal.exp()).round() as usize
            }
            Self::Sparse if uniform(2) <= 0.9 => 0,
            Self::Sparse => 1 + (inputs::word(3, row) % 99) as usize,
            Self::Pareto => (4.0 / uniform(2).powf(1.0 / 1.1)).min(1e7) as usize,
            Self::Giant if row == values / 200 => values / 2,
            Self::Giant => 50,
            Self::Few(rows) => values.div_ceil(rows),
        }
    }
}

/// The least number of rows, from 1, that is enough together with their end. More rows must be enough too.
pub fn first_enough(offsets: &[u64], is_enough: &dyn Fn(usize, usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (1, offsets.len());
    while low < high {
        let middle = low.midpoint(high);
        if is_enough(middle, offsets[middle] as usize) { high = middle } else { low = middle + 1 }
    }
    (low < offsets.len()).then_some(low)
}

#[test]
fn the_shapes_have_the_lengths_that_they_promise() {
    let lengths = |shape: Shape| {
        let offsets = shape.offsets(1 << 20);
        assert_eq!((offsets[0], offsets[offsets.len() - 1]), (0, 1 << 20));
        let mut lengths: Vec<u64> = offsets.array_windows().map(|[start, end]| end - start).collect();
        lengths.sort_unstable();
        move |share: f64| lengths[((lengths.len() - 1) as f64 * share) as usize]
    };
    let mean = f64::from(1 << 20) / Shape::Geometric.offsets(1 << 20).len() as f64;
    assert!((11.8..12.2).contains(&mean), "{mean}");
    let [log_normal, sparse, giant] = [Shape::LogNormal, Shape::Sparse, Shape::Giant].map(lengths);
    // One sigma above the median is 20 e.
    assert!(log_normal(0.5) == 20 && (53..=56).contains(&log_normal(0.8413)));
    assert_eq!((sparse(0.89), sparse(0.91) > 0, sparse(1.0)), (0, true, 99));
    assert_eq!((giant(0.999), giant(1.0)), (50, 1 << 19));
}
