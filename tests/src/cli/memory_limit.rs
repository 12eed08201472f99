//! `--memory-limit`, and `warpline jagged` on data that it cuts into chunks.

use std::fs::File;

use fastrand::Rng;
use warpline::io::{Dataset, ElementType, Real, write_npy_bits, write_packed};
use warpline::{Device, Jagged3, Matrix};

use super::{Sandbox, finish};
use crate::columns::columns_of;
use crate::harness::{Outcome, Trial, scaled};
use crate::random::around;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            rows_around_the_size_of_a_chunk_match_the_reference,
            tables_around_the_size_of_a_chunk_match_the_reference,
            random_shapes_match_the_reference_under_any_limit,
            ties_nan_and_infinities_carry_over_chunks,
            the_variance_stays_accurate_far_from_zero,
            text_and_integers_give_the_same_bytes_on_every_run,
            a_job_that_cannot_be_cut_is_refused_with_the_flag;
        once:
            the_flag_wins_over_the_variable_and_auto_finds_room,
            uneven_columns_fit_in_twice_their_data_and_128_mib;
    ]
}

type Files = Vec<Vec<Vec<f64>>>;

const PER: [&str; 5] = ["row", "file", "column", "file-column", "all"];
const STATS: &str = "count,min,max,argmin,argmax,sum,mean,var,std";

// What a chunk holds under the least limit.
const CHUNK_F64S: usize = 4062;
const CHUNK_F32S: usize = 8080;
const CHUNK_ROWS_OF_ONE: usize = 339;
const CHUNK_COLUMNS: usize = 46;

/// Each result's keys, and its values with their positions.
fn parts(files: &Files, per: &str) -> Vec<(String, Vec<(usize, f64)>)> {
    let flat = |rows: &[Vec<f64>]| rows.concat().into_iter().enumerate().collect();
    let columns = |key: &str, rows: &[Vec<f64>]| -> Vec<_> {
        columns_of(rows).into_iter().enumerate().map(|(at, column)| (format!("{key}{at},"), column)).collect()
    };
    let named = files.iter().enumerate().map(|(file, rows)| (format!("f{file},"), rows));
    match per {
        "row" => named
            .flat_map(|(key, rows)| {
                rows.chunks(1).enumerate().map(move |(at, row)| (format!("{key}{at},"), flat(row)))
            })
            .collect(),
        "file" => named.map(|(key, rows)| (key, flat(rows))).collect(),
        "column" => columns("", &files.concat()),
        "file-column" => named.flat_map(|(key, rows)| columns(&key, rows)).collect(),
        _ => vec![(String::new(), flat(&files.concat()))],
    }
}

/// The [`STATS`] of some values, each with the error that rounding may cause. The sum has `digits`.
fn reference(part: &[(usize, f64)], digits: f64) -> [(f64, f64); 9] {
    let values = || part.iter().map(|&(_, value)| value);
    let first = |better: fn(f64, f64) -> bool| {
        let best = part.iter().reduce(|best, next| if better(next.1, best.1) { next } else { best });
        *part.iter().find(|(_, value)| value.is_nan()).or(best).unwrap()
    };
    let (min, max) = (first(|a, b| a < b), first(|a, b| a > b));
    let (count, sum) = (part.len() as f64, values().sum::<f64>());
    let shifted = || values().map(|value| value - min.1);
    let centre = shifted().sum::<f64>() / count;
    let variance = shifted().map(|value| (value - centre).powi(2)).sum::<f64>() / count;
    let slack = 1e-11 * values().map(f64::abs).sum::<f64>();
    [
        (count, 0.0),
        (min.1, 0.0),
        (max.1, 0.0),
        (min.0 as f64, 0.0),
        (max.0 as f64, 0.0),
        (sum, slack + digits * sum.abs()),
        (sum / count, slack / count),
        (variance, 1e-10 * variance),
        (variance.sqrt(), 1e-10 * variance.sqrt()),
    ]
}

/// Packs `files` as `T`, and checks each grouping and statistic under `limit`.
fn check<T: Real>(device: &Device, files: &Files, limit: &str, narrow: fn(f64) -> T) -> Outcome {
    let data = Jagged3::from_groups(files).map(narrow);
    let files = &data.clone().map(Into::into).to_groups();
    let sandbox = Sandbox::new();
    let names = (0..files.len()).map(|file| format!("f{file}")).collect();
    write_packed(File::create(sandbox.path("d.npz"))?, &Dataset::new(names, data)?)?;
    let digits = if size_of::<T>() == 4 { 2e-7 } else { 0.0 };
    for per in PER {
        let call =
            format!("jagged d.npz --per {per} --stats {STATS} --memory-limit {limit} --device {device}");
        let (csv, parts) = (sandbox.run(&call).stdout(), parts(files, per));
        assert_eq!(csv.lines().count(), 1 + parts.len(), "{call}");
        for (line, (key, part)) in csv.lines().skip(1).zip(parts) {
            let cells = line.strip_prefix(&key).unwrap_or_else(|| panic!("{call}: {line} lacks {key}"));
            if part.is_empty() {
                assert_eq!(cells, "0,,,,,0,,,", "{call}");
                continue;
            }
            for ((cell, stat), (expected, slack)) in
                cells.split(',').zip(STATS.split(',')).zip(reference(&part, digits))
            {
                let found: f64 = cell.parse()?;
                let found = if ["min", "max"].contains(&stat) { narrow(found).into() } else { found };
                let is_close = expected.is_finite() && (found - expected).abs() <= slack;
                let is_right = is_close || found == expected || (found.is_nan() && expected.is_nan());
                assert!(is_right, "{call}: the {stat} of {key} is {found}, not {expected}");
            }
        }
    }
    Ok(())
}

/// Files with rows of these lengths.
fn fill(lengths: &[Vec<usize>], mut value: impl FnMut() -> f64) -> Files {
    let mut row = |&len: &usize| (0..len).map(|_| value()).collect();
    lengths.iter().map(|rows| rows.iter().map(&mut row).collect()).collect()
}

fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut random = Rng::with_seed(seed);
    move || (random.f64() - 0.5) * f64::from(1 << random.u32(..12))
}

fn rows_around_the_size_of_a_chunk_match_the_reference(device: &Device) -> Outcome {
    let lengths = |chunk| [vec![0, 3], around(&[chunk]), vec![], vec![2 * chunk, 0], vec![chunk], vec![1]];
    check(device, &fill(&lengths(CHUNK_F64S), noise(1)), "64K", |value| value)?;
    check(device, &fill(&lengths(CHUNK_F32S), noise(2)), "64K", |value| value as f32)
}

fn tables_around_the_size_of_a_chunk_match_the_reference(device: &Device) -> Outcome {
    let wide = around(&[CHUNK_COLUMNS, 2 * CHUNK_COLUMNS]).into_iter().map(|width| vec![width; 70]);
    let tall = around(&[CHUNK_ROWS_OF_ONE, 128]).into_iter().map(|rows| vec![1; rows]);
    // Many files, many empty rows, and columns that start late.
    let odd =
        [vec![vec![]; 300], vec![vec![2]; 300], vec![[vec![0; 4000], vec![1; 2000], vec![60]].concat()]];
    let lengths: Vec<_> = wide.chain(tall).chain(odd.concat()).collect();
    check(device, &fill(&lengths, noise(3)), "64K", |value| value)
}

fn random_shapes_match_the_reference_under_any_limit(device: &Device) -> Outcome {
    for seed in 0..scaled(device, 2, 8) as u64 {
        let mut random = Rng::with_seed(seed);
        let mut up_to = |bits: u32| {
            let bits = random.u32(..=bits);
            random.usize(..1 << bits)
        };
        let rows = scaled(device, 7, 10) as u32;
        let lengths: Vec<_> = (0..12).map(|_| (0..up_to(rows)).map(|_| up_to(11)).collect()).collect();
        let limit = ["64K", "100kB", "256K", "2MiB"][seed as usize % 4];
        check(device, &fill(&lengths, noise(seed)), limit, |value| value)?;
    }
    Ok(())
}

fn ties_nan_and_infinities_carry_over_chunks(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(4);
    let mut files = fill(&[vec![8000; 2], vec![6; 2000]], || f64::from(random.i8(-2..=2)));
    check(device, &files, "64K", |value| value as f32)?;
    for at in [900, 1900] {
        let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY * (at as f64 - 1000.0)];
        files[1][at][..4].copy_from_slice(&odd);
        (files[0][0][4 * at], files[0][1][4 * at]) = (f64::INFINITY, f64::NAN);
    }
    check(device, &files, "64K", |value| value)
}

fn the_variance_stays_accurate_far_from_zero(device: &Device) -> Outcome {
    for (centre, spread) in [(1e15, 8.0), (-1e9, 1.0), (0.1, 0.0)] {
        let mut random = Rng::with_seed(5);
        let files = fill(&[vec![8000], vec![3; 3000]], || centre + spread * random.f64());
        check(device, &files, "64K", |value| value)?;
    }
    Ok(())
}

fn text_and_integers_give_the_same_bytes_on_every_run(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(6);
    let matrix = Matrix::from_vec(200, 60, (0..12_000).map(|_| random.i32(..)).collect())?;
    let mut npy = Vec::new();
    write_npy_bits(&mut npy, &matrix, ElementType::I32)?;
    let line = |row: &[i32]| row.iter().map(|value| format!("{value} ")).collect::<String>() + "\n";
    let text: String = matrix.iter_rows().map(line).collect();
    let sandbox = Sandbox::with([("m.npy", npy), ("m.txt", text.into_bytes())]);
    for per in ["column", "all"] {
        let run = |file, stats, limit| {
            let call =
                format!("jagged {file} --per {per} --stats {stats} --memory-limit {limit} --device {device}");
            sandbox.run(&call).stdout()
        };
        assert_eq!(run("m.npy", STATS, "64K"), run("m.txt", STATS, "64K"));
        let exact = "count,sum,mean,min,max,argmin,argmax";
        assert_eq!(run("m.npy", exact, "64K"), run("m.npy", exact, "none"));
    }
    Ok(())
}

/// A matrix that is larger than the least limit.
fn with_matrix() -> Sandbox {
    Sandbox::with([("m", ("1 ".repeat(200) + "\n").repeat(200).as_str()), ("out", "old")])
}

fn a_job_that_cannot_be_cut_is_refused_with_the_flag(device: &Device) -> Outcome {
    let sandbox = with_matrix();
    for call in ["stencil m", "crossover m --rate 1 --seed 1"] {
        let run = sandbox.run(&format!("{call} -o out --memory-limit 64K --device {device}"));
        run.assert_refused(&["out of memory", "--memory-limit"]);
        assert_eq!(sandbox.read("out"), b"old");
    }
    assert!(sandbox.run(&format!("demo --memory-limit 64K --device {device}")).stdout().contains("ok"));
    Ok(())
}

fn the_flag_wins_over_the_variable_and_auto_finds_room() -> Outcome {
    let sandbox = with_matrix();
    for (flags, variable, status) in [
        ("--device cpu", "64K", 1),
        ("--device cpu --memory-limit 1G", "64K", 0),
        ("--device cpu --memory-limit none", "64K", 0),
        ("--device cpu", "", 0),
        ("--device cpu", "much", 2),
        ("", "64K", 0),
    ] {
        let mut command = sandbox.command(&format!("stencil m {flags}"));
        let run = finish(command.env("WARPLINE_MEMORY_LIMIT", variable), b"");
        assert_eq!(run.status, Some(status), "{flags} {variable}: {}", run.stderr);
    }
    Ok(())
}

/// A state for each column of each 128 of these rows would take nine times their size.
fn uneven_columns_fit_in_twice_their_data_and_128_mib() -> Outcome {
    const BANDS: usize = 400;
    let data = Jagged3::from_groups(&fill(&[[vec![1; 127], vec![10_000]].concat().repeat(BANDS)], || 1.0));
    let kibibytes = (2 * (size_of_val(data.values()) + size_of_val(data.row_offsets())) + (128 << 20)) >> 10;
    let sandbox = Sandbox::new();
    write_packed(File::create(sandbox.path("d.npz"))?, &Dataset::new(vec!["f".into()], data)?)?;
    for per in ["column", "file-column"] {
        let call =
            format!("RAYON_NUM_THREADS=2 exec warpline jagged d.npz --per {per} --stats sum --device cpu");
        let csv = sandbox.shell(&format!("ulimit -d {kibibytes}; {call}")).stdout();
        let sums = csv.lines().skip(1).map(|line| line.rsplit(',').next()?.parse().ok());
        assert!(sums.eq((0..10_000).map(|column| Some(if column == 0 { 128 * BANDS } else { BANDS }))));
    }
    Ok(())
}
