//! The kernels of a genetic algorithm for the knapsack problem.
//!
//! A chromosome has a gene for each item, which is 1 if it wants that item packed.

#![no_std]

use warpline_device::{MatrixMut, MatrixRef, Slice, SliceMut, block, copy, kernel, thread};

/// An item's weight and value.
pub type Item = [u32; 2];

/// Packs the wanted items in order, passing over those that no longer fit, so that every chromosome is
/// a valid answer. Yields each packed item with its index. The kernel and the host both call this.
pub fn pack(
    genes: impl Iterator<Item = u8>,
    items: impl Iterator<Item = Item>,
    mut room: u32,
) -> impl Iterator<Item = (usize, Item)> {
    items.enumerate().zip(genes).filter_map(move |((index, [weight, value]), gene)| {
        let packed = gene == 1 && weight <= room;
        packed.then(|| {
            room -= weight;
            (index, [weight, value])
        })
    })
}

kernel! {
    /// Writes the value that each chromosome packs, a thread for each.
    pub fn rate(population: MatrixRef<u8>, items: Slice<Item>, capacity: u32, fitness: SliceMut<u32>) {
        let row = thread::index_1d();
        if row < population.rows() {
            let packed = pack(population.row(row).iter(), items.iter(), capacity);
            fitness.write(row, packed.map(|(_, [_, value])| value).sum());
        }
    }

    /// Copies the fittest chromosome over the first child, so that the best is never lost, and writes
    /// its fitness to `best`. It runs in one block.
    pub fn keep_best(
        population: MatrixRef<u8>,
        fitness: Slice<u32>,
        children: MatrixMut<u8>,
        best: SliceMut<u32>,
    ) {
        let mut own = [0, 0];
        let mut row = thread::block_rank();
        while let Some(value) = fitness.get(row as usize) {
            own = fitter(own, [value, row]);
            row += thread::block_size();
        }
        let [value, row] = block::reduce(own, fitter);
        copy::block(population.row(row as usize), children.row(0));
        if thread::block_rank() == 0 {
            best.write(0, value);
        }
    }
}

/// The better of two pairs of a fitness and a row.
fn fitter(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    if b[0] > a[0] { b } else { a }
}

#[cfg(test)]
mod tests {
    use warpline::{Device, Launch, Matrix, Result};

    #[test]
    fn items_that_do_not_fit_are_passed_over() -> Result<()> {
        let device = Device::emulator();
        let items = device.upload(&[[4, 40], [5, 7], [2, 1]])?;
        let population = device.upload(&Matrix::from_rows(&[[0, 0, 0], [0, 1, 1], [1, 1, 1]])?)?;
        let mut fitness = device.zeros(3)?;
        device.launch(super::rate(), 3, (&population, &items, 7, &mut fitness))?;
        assert_eq!(fitness.download()?, [0, 8, 41]);
        Ok(())
    }

    #[test]
    fn the_fittest_becomes_the_first_child() -> Result<()> {
        let device = Device::emulator();
        let population = device.upload(&Matrix::from_rows(&[[0, 0], [0, 1], [1, 0]])?)?;
        let (mut children, mut best) = (device.zero_matrix(2, 2)?, device.zeros(1)?);
        let args = (&population, &device.upload(&[3, 5, 9])?, &mut children, &mut best);
        device.launch(super::keep_best(), Launch::blocks(1, 2), args)?;
        assert_eq!(children.download()?.values(), [1, 0, 0, 0]);
        assert_eq!(best.download()?, [9]);
        Ok(())
    }
}
