//! The fitness kernel of a genetic algorithm for the Rastrigin function.
//!
//! The function is a bowl with ripples. It has a local minimum near every point with whole coordinates, and is 0 at
//! the origin alone. A chromosome has a gene for each coordinate.

#![no_std]

use core::f32::consts::PI;

use warpline_device::{Float, MatrixRef, SliceMut, kernel, thread};

/// One coordinate's share, `x² + 10 (1 - cos 2πx)`. Written with a sine, it keeps its precision near the optimum.
fn term(x: f32) -> f32 {
    let sine = Float::sin(PI * x);
    x * x + 20.0 * sine * sine
}

kernel! {
    /// Writes the function's value at each chromosome, a thread for each.
    pub fn rastrigin(population: MatrixRef<f32>, cost: SliceMut<f32>) {
        let row = thread::index_1d();
        if row < population.rows() {
            cost.write(row, population.row(row).iter().map(term).sum());
        }
    }
}

#[cfg(test)]
mod tests {
    use warpline::{Device, Matrix, Result};

    #[test]
    fn known_points_have_their_values() -> Result<()> {
        let device = Device::emulator();
        let population = device.upload(&Matrix::from_rows(&[[0.0, 0.0], [1.0, -2.0], [0.5, 0.0]])?)?;
        let mut cost = device.zeros(3)?;
        device.launch(super::rastrigin(), 3, (&population, &mut cost))?;
        assert_eq!(cost.download()?, [0.0, 5.0, 20.25]);
        Ok(())
    }
}
