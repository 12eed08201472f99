//! Runs the stencil on a `Vec<Vec<f32>>`, with no flattening, pitch or grid size in sight.

use warpline::{Device, Matrix};

fn main() -> warpline::Result<()> {
    let rows: Vec<Vec<f32>> = (0..4).map(|x| (0..4).map(|y| (4 * x + y) as f32).collect()).collect();

    let device = Device::best()?;
    let source = device.upload(Matrix::from_rows(&rows)?)?;
    let result = device.stencil(&source)?.download()?;

    println!("on {device}:");
    for row in result.iter_rows() {
        println!("{row:5?}");
    }
    Ok(())
}
