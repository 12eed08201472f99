//! Reads a folder of text files of ragged rows, standardizes each row to find its outliers, drops those, and prints
//! the median of each file. The text goes to the device once, and only the medians and a few counts come back.
//!
//! `cargo run --release --example clean_medians -- FOLDER`. Without a folder, it reads two small tables.

use warpline::io::{Input, TableReader};
use warpline::{Compare, Device, Per};

/// A value is an outlier if it lies this many standard deviations from the mean of its row, or more.
const LIMIT: f64 = 2.0;

fn main() -> warpline::Result<()> {
    let mut inputs: Vec<Input> = std::env::args_os().skip(1).map(Input::path).collect();
    if inputs.is_empty() {
        inputs.push(Input::stream("first.txt", "1 2 3 2 1 2 90\n5 6 8\n".as_bytes()));
        inputs.push(Input::stream("second.csv", "10,11,12,11,10,-70\n".as_bytes()));
    }
    let device = Device::best()?;
    let dataset = device.read_files::<f64>(&TableReader::new(), inputs)?;
    dataset.notes().iter().for_each(|note| eprintln!("{note}"));
    let (names, files) = dataset.into_parts();

    let scores = device.standardize_rows(&files)?;
    let is_usual = device.map_with(&scores, Compare::AbsLess, LIMIT)?;
    let kept = device.filter(&files, &is_usual)?;
    let medians = device.median(&kept, Per::Group)?.into_host()?;

    for (name, median) in names.iter().zip(medians) {
        println!("{name}: {median}");
    }
    let (all, left) = (files.values().len(), kept.values().len());
    println!("{} of {all} values were outliers", all - left);
    Ok(())
}
