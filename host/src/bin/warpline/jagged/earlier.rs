//! Tells the results of an earlier run from a table of the user's with the same titles.

use std::path::Path;

use clap::ValueEnum;

use super::{PerFlag, Stat, USUAL_STATS};

/// Whether a file that starts so must be results, in any format. This run's titles are `expected`, and
/// `has_names` says whether it calls columns by name.
pub fn starts_like_results(start: &[u8], expected: &[&str], has_names: bool) -> bool {
    // People call their own columns `p1` and `p2` too.
    let is_stat =
        |title: &str| Stat::parse(title).is_some() && (!title.starts_with('p') || expected.contains(&title));
    let text = String::from_utf8_lossy(start);
    if let Some(json) = text.strip_prefix("[\n") {
        let first = json.lines().next().unwrap_or_default().trim_end_matches(',');
        let is_title = |key: &String| is_stat(key) || ["file", "row", "column"].contains(&key.as_str());
        return serde_json::from_str::<serde_json::Map<_, _>>(first)
            .is_ok_and(|row| row.keys().all(is_title) && row.keys().any(|key| is_stat(key)));
    }
    let whole_lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let mut rows =
        whole_lines.map(|line| Vec::from_iter(line.split([',', ' ']).filter(|cell| !cell.is_empty())));
    let titles = rows.next().unwrap_or_default();
    let are_stats = |stats: &[&str]| !stats.is_empty() && stats.iter().all(|stat| is_stat(stat));
    let fits = |per: &&PerFlag| titles.strip_prefix(per.keys()).is_some_and(are_stats);
    let Some(per) = PerFlag::value_variants().iter().find(fits) else { return text == "[]\n" };
    let is_expected = titles == expected || titles[per.keys().len()..].join(",") == USUAL_STATS;
    let keys: Vec<_> = rows.map(|row| row.first().copied().unwrap_or_default()).collect();
    match per {
        PerFlag::All => is_expected && keys.len() == 1,
        PerFlag::Column => {
            is_expected && has_names || keys.iter().enumerate().all(|(at, key)| key.parse() == Ok(at))
        }
        _ => keys.first().is_none_or(|name| {
            Path::new(name).exists() || is_expected && name.contains(|c: char| !c.is_ascii_alphanumeric())
        }),
    }
}
