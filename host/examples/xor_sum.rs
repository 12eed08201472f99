//! Prints every level of a short text's XOR/sum tree, then the root of each file that is named.

use std::fs::File;

use warpline::Device;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;

    let tree = device.xor_sum_levels(&device.upload(b"warpline")?)?;
    for (number, level) in tree.download()?.iter().enumerate() {
        println!("level {number}: {level:?}");
    }

    // A file streams through the device in chunks, so it may have any size.
    for path in std::env::args().skip(1) {
        let file = File::open(&path).map_err(|cause| format!("{path}: {cause}"))?;
        println!("{path}: {}", device.xor_sum_reader(file)?);
    }
    Ok(())
}
