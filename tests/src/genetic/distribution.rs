//! Comparing samples with the distribution that defines them.

use warpline_device::Float;

/// The Kolmogorov-Smirnov test, which a right sample fails once in a thousand seeds. `chance(x)` is that of `x` or less.
#[track_caller]
pub fn assert_follows(mut sample: Vec<f64>, chance: &dyn Fn(f64) -> f64, case: &str) {
    sample.sort_by(f64::total_cmp);
    let count = sample.len() as f64;
    for (rank, &value) in sample.iter().enumerate() {
        let (found, expected) = ((rank as f64 + 0.5) / count, chance(value));
        assert!(
            (found - expected).abs() < 1.95 / count.sqrt(),
            "{case}: {found} are below {value}, not {expected}"
        );
    }
}

/// The chance that a standard normal draw is at most `x`.
pub fn normal(x: f64) -> f64 {
    0.5 * Float::erfc(-x / 2f64.sqrt())
}

/// Asserts that `count` is within four standard deviations of what `trials` trials with this chance give.
#[track_caller]
pub fn assert_count(count: usize, trials: usize, chance: f64, case: &str) {
    let mean = trials as f64 * chance;
    assert!(
        (count as f64 - mean).abs() <= 4.0 * (mean * (1.0 - chance)).sqrt(),
        "{case}: {count}, not {mean}"
    );
}
