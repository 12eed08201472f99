//! `warpline bench`.

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: the_sweep_ends_with_its_median_and_its_worst_cell, filters_select_cells_of_the_sweep]
}

/// The fields of each row, from a small run on the CPU.
fn rows(filters: &str) -> Vec<Vec<String>> {
    let call = format!("bench {filters} --device cpu --shrink 8192 --runs 1 --format csv");
    let table = Sandbox::new().run(&call).stdout();
    table.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

fn the_sweep_ends_with_its_median_and_its_worst_cell() -> Outcome {
    let rows = rows("sweep/");
    let (cells, summaries) = rows.split_at(13 * 4 * 8);
    let mut shares = cells.iter().map(|cell| cell[3].parse()).collect::<Result<Vec<f64>, _>>()?;
    shares.sort_by(f64::total_cmp);
    assert_eq!(summaries.len(), 2);
    for (summary, (name, rank)) in summaries.iter().zip([("sweep/median", 207), ("sweep/worst", 0)]) {
        assert_eq!((summary[0].as_str(), summary[3].parse()?), (name, shares[rank]));
        assert!(cells.iter().any(|cell| cell[1..] == summary[1..]), "{summary:?}");
    }
    Ok(())
}

fn filters_select_cells_of_the_sweep() -> Outcome {
    let names: Vec<_> =
        rows("sweep/columns-sum/u8/50 scan-sum/i64/g").into_iter().map(|row| row[0].clone()).collect();
    assert_eq!(
        names,
        ["sweep/columns-sum/u8/50", "sweep/scan-sum/i64/geometric", "sweep/scan-sum/i64/giant"]
    );
    Ok(())
}
