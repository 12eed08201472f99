//! Elitism.

use warpline::{Counters, Device, Fitness, Matrix, MatrixViewMut, Mutation, Order, Parents, Recombination};

use crate::harness::{Outcome, Trial, assert_refused, assert_same};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_device: the_fittest_come_first, every_type_of_fitness_is_ranked, warm_generations_allocate_and_transfer_nothing, bad_arguments_are_refused]
}

fn the_fittest_come_first(device: &Device) -> Outcome {
    // A small population has a kernel of its own, and top-k treats short, medium and long rows differently.
    let cases = [
        (0, 3, 0),
        (5, 0, 2),
        (1, 1, 1),
        (40, 301, 40),
        (513, 2, 513),
        (1024, 8, 8),
        (5000, 1, 3),
        (20_000, 3, 33),
    ];
    for ((rows, genes, k), order) in
        cases.into_iter().flat_map(|case| [(case, Order::Ascending), (case, Order::Descending)])
    {
        let population = Matrix::from_vec(rows, genes, random::values::<u16>(1, rows * genes))?;
        let grades = random::values::<u8>(2, rows);
        let fitness: Vec<f32> =
            grades.iter().map(|&grade| if grade < 32 { f32::NAN } else { grade.into() }).collect();
        let mut ranking: Vec<usize> = (0..rows).collect();
        ranking.sort_by_cached_key(|&row| match (grades[row], order) {
            (..32, _) => 256,
            (grade, Order::Ascending) => i32::from(grade),
            (grade, Order::Descending) => -i32::from(grade),
        });

        let pitch = genes + 2;
        let mut expected = random::values::<u16>(3, 1 + (k + 1) * pitch);
        let mut cells = device.upload(&expected)?;
        let next = MatrixViewMut::new(k + 1, genes, pitch, cells.slice_mut(1..)?)?;
        device.keep_fittest(&device.upload(&population)?, &device.upload(&fitness)?, k, order, next)?;
        for (place, &row) in ranking[..k].iter().enumerate() {
            expected[1 + place * pitch..][..genes].copy_from_slice(&population[row]);
        }
        assert_same(&cells.download()?, &expected, format_args!("{k} of {rows} x {genes}, {order:?}"));
    }
    Ok(())
}

fn every_type_of_fitness_is_ranked(device: &Device) -> Outcome {
    /// Checks the rows in ascending and in descending order of `fitness`.
    fn check<F: Fitness>(device: &Device, fitness: &[F], expected: [&[u8]; 2]) -> Outcome {
        let (rows, fitness) = (fitness.len(), device.upload(fitness)?);
        let population = device.upload(Matrix::from_vec(rows, 1, (0..rows as u8).collect())?)?;
        for (order, expected) in [Order::Ascending, Order::Descending].into_iter().zip(expected) {
            let mut next = device.zero_matrix(rows, 1)?;
            device.keep_fittest(&population, &fitness, rows, order, &mut next)?;
            assert_eq!(next.download()?.values(), expected, "{} {order:?}", std::any::type_name::<F>());
        }
        Ok(())
    }
    let floats = [-f64::NAN, 0.0, f64::INFINITY, -0.0, -1.5, f64::NAN, f64::NEG_INFINITY, 2.0, -3.0];
    let expected: [&[u8]; 2] = [&[6, 8, 4, 1, 3, 7, 2, 0, 5], &[2, 7, 1, 3, 4, 8, 6, 0, 5]];
    check(device, &floats, expected)?;
    check(device, &floats.map(|value| value as f32), expected)?;
    let expected: [&[u8]; 2] = [&[2, 0, 3, 1], &[1, 3, 0, 2]];
    check(device, &[-1, i32::MAX, i32::MIN, 0], expected)?;
    check(device, &[-1, i64::MAX, i64::MIN, 0], expected)?;
    check(device, &[1, u32::MAX, 0, 1 << 31], expected)?;
    check(device, &[1, u64::MAX, 0, 1 << 63], expected)
}

fn warm_generations_allocate_and_transfer_nothing(device: &Device) -> Outcome {
    for rows in [100, 10_000] {
        let (population, mut children) = (device.zero_matrix::<f32>(rows, 2)?, device.zero_matrix(rows, 2)?);
        let (fitness, picks) = (device.upload(random::values::<i64>(1, rows))?, device.zeros(rows)?);
        let mut generation = |seed: u64| -> warpline::Result<_> {
            let blend = Recombination::blend(0.9, 0.5, -1.0..=1.0);
            device.recombine_into(Parents::picked(&population, &picks), blend, seed, &mut children)?;
            device.mutate(&mut children, Mutation::gaussian(0.01, 0.1, -1.0..=1.0), seed)?;
            device.keep_fittest(&population, &fitness, 8, Order::Descending, &mut children)?;
            let Counters { allocations, uploads, downloads, .. } = device.counters();
            Ok([allocations, uploads, downloads])
        };
        assert_eq!(generation(1)?, generation(2)?);
    }
    Ok(())
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let population = device.zero_matrix::<u8>(4, 3)?;
    let keep = |device: &Device, values, k, (rows, genes)| {
        let (fitness, mut next) = (device.zeros::<f32>(values)?, device.zero_matrix(rows, genes)?);
        device.keep_fittest(&population, &fitness, k, Order::Ascending, &mut next)
    };
    assert_refused(keep(device, 3, 1, (4, 3)), &["4 fitness values", "not 3"]);
    assert_refused(keep(device, 4, 5, (9, 3)), &["5 fittest of 4"]);
    assert_refused(keep(device, 4, 2, (1, 3)), &["1 x 3", "2 rows of 3 genes"]);
    assert_refused(keep(device, 4, 2, (4, 2)), &["4 x 2", "2 rows of 3 genes"]);
    assert_refused(keep(&device.new_stream()?, 4, 2, (4, 3)), &["another device"]);
    Ok(())
}
