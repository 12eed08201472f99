//! Reads a folder of text files of ragged rows, and prints the mean of each column of each file.
//!
//! `cargo run --release --example column_means -- FOLDER`. Without a folder, it reads two small tables.

use warpline::io::{Input, TableReader};
use warpline::{Device, Jagged, Mean};

fn main() -> warpline::Result<()> {
    let mut inputs: Vec<Input> = std::env::args_os().skip(1).map(Input::path).collect();
    if inputs.is_empty() {
        inputs.push(Input::stream("first.txt", "1 2 3\n5 6\n".as_bytes()));
        inputs.push(Input::stream("second.csv", "left;right\n0,5;10\n1,5\n".as_bytes()));
    }
    let device = Device::best()?;
    let dataset = device.read_files::<f64>(&TableReader::new(), inputs)?;
    dataset.notes().iter().for_each(|note| eprintln!("{note}"));
    let (names, files) = dataset.into_parts();

    let means = device.reduce_group_columns(&files, Mean)?.into_host()?;
    let means = Jagged::from_parts(means, files.column_offsets().to_vec())?;

    for (name, means) in names.iter().zip(means.iter_rows()) {
        println!("{name}: {means:?}");
    }
    Ok(())
}
