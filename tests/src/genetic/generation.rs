//! Whole generations, and the parts for users' kernels.

use warpline::{Counters, Cuts, Device, DeviceKind, Launch, Matrix, Mutation, Parents, Seed, Tournament};
use warpline_test_kernels::genetic as kernels;

use super::reference::{self, SEED, VECTORS};
use crate::harness::{Outcome, Trial, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![own_kernels: generations_stay_on_the_device_and_match_the_cpu, kernels_draw_as_the_host_does, one_pair_in_a_kernel]
}

/// Breeds for the most ones. Returns the last population, and the counters before and after the generations.
fn evolve(device: &Device) -> warpline::Result<(Matrix<u8>, [Counters; 2])> {
    let (rows, genes, run) = (101, 45, Seed::new(9));
    let (mut population, mut children) = (device.zero_matrix(rows, genes)?, device.zero_matrix(rows, genes)?);
    let (mut fitness, mut picks) = (device.zeros::<u32>(rows)?, device.zeros(rows)?);
    device.mutate(&mut population, Mutation::reset(1.0, 0..=1), run)?;
    let before = device.counters();
    for seed in (1..=25).map(|generation| run.with_generation(generation)) {
        device.launch(kernels::count_ones(), rows, (&population, &mut fitness))?;
        device.select_winners_into(&fitness, Tournament::highest_of(3), seed, &mut picks)?;
        device.crossover_into(
            Parents::picked(&population, &picks),
            Cuts::random(0.8, seed),
            &mut children,
        )?;
        device.mutate(&mut children, Mutation::flip_bits(0.01, 1), seed)?;
        std::mem::swap(&mut population, &mut children);
    }
    let after = device.counters();
    Ok((population.download()?, [before, after]))
}

fn generations_stay_on_the_device_and_match_the_cpu(device: &Device) -> Outcome {
    let ((population, counters), (on_cpu, cpu_counters)) = (evolve(device)?, evolve(&Device::cpu())?);
    for pair in [counters, cpu_counters] {
        let [before, after] =
            pair.map(|counters| (counters.allocations, counters.uploads, counters.downloads));
        assert_eq!(before, after);
    }
    // On the CPU the built-in operations are no launches.
    let each = if device.kind() == DeviceKind::Cpu { 1 } else { 4 };
    assert_eq!(counters[1].launches - counters[0].launches, 25 * each);
    assert_same(population.values(), on_cpu.values(), "the last generation");
    let ones = population.values().iter().filter(|&&gene| gene == 1).count();
    assert!(ones * 10 > population.values().len() * 9, "only {ones} ones");
    Ok(())
}

fn kernels_draw_as_the_host_does(device: &Device) -> Outcome {
    let mut out = device.zeros(1)?;
    for (counter, key, expected) in VECTORS {
        device.launch(kernels::philox_block(), 1, (counter, key, &mut out))?;
        assert_eq!(out.download()?, [expected]);
    }
    let mut draws = device.zeros(300)?;
    device.launch(kernels::draws(), 300, (SEED, &mut draws))?;
    let expected = |item| {
        let fraction = reference::below(item, 2, 1 << 24) as f32 / 16_777_216.0;
        [reference::draw(item, 0), reference::below(item, 1, 1000) as u64, fraction.to_bits().into()]
    };
    assert_same(&draws.download()?, &(0..300).map(expected).collect::<Vec<_>>(), "draws");
    Ok(())
}

fn one_pair_in_a_kernel(device: &Device) -> Outcome {
    let teams = [
        (kernels::pair_by_thread(), [1, 1, 1]),
        (kernels::pair_by_warp(), [8, 4, 1]),
        (kernels::pair_by_block(), [7, 5, 3]),
    ];
    for genes in [0, 1, 9, 333] {
        let cuts = [0, genes.min(1), genes / 2, genes];
        let parents = Matrix::from_vec(8, genes, random::values::<u16>(1, 8 * genes))?;
        let gene = |child: usize, gene: usize| parents[child ^ usize::from(gene >= cuts[child / 2])][gene];
        let expected: Vec<_> = (0..8 * genes).map(|cell| gene(cell / genes, cell % genes)).collect();
        for (kernel, block) in teams {
            let mut children = device.zero_matrix(8, genes)?;
            let args = (&device.upload(&parents)?, &device.upload(&cuts)?, &mut children);
            device.launch(kernel, Launch::new([4, 1, 1], block), args)?;
            assert_same(children.download()?.values(), &expected, format_args!("{kernel:?}, {genes} genes"));
        }
    }
    Ok(())
}
