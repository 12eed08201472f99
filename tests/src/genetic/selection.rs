//! Tournament selection.

use warpline::{Device, Fitness, Tournament};

use super::reference::{self, SEED, SELECTION};
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: winners_are_the_best_of_their_draws, ranks_win_as_often_as_theory_says, bad_arguments_are_refused;
        large: more_than_32_bits_of_rows;
    ]
}

fn naive<T: Fitness>(fitness: &[T], size: usize, lowest: bool, tournament: usize) -> u64 {
    let entrants: Vec<_> =
        (0..size).map(|n| reference::below(SELECTION + tournament, n, fitness.len())).collect();
    let beats = |a: usize, b: usize| if lowest { fitness[a] < fitness[b] } else { fitness[a] > fitness[b] };
    let mut numbers = entrants.iter().filter(|&&row| fitness[row].partial_cmp(&fitness[row]).is_some());
    let unbeaten = numbers.find(|&&row| !entrants.iter().any(|&other| beats(other, row)));
    *unbeaten.unwrap_or(&entrants[0]) as u64
}

fn check<T: Fitness>(device: &Device, fitness: &[T]) -> Outcome {
    let on_device = device.upload(fitness)?;
    for (size, count) in [(1, 255), (2, 257), (3, scaled(device, 256, 20_000)), (8, 1), (2, 0)] {
        for (lowest, tournament) in
            [(false, Tournament::highest_of(size)), (true, Tournament::lowest_of(size))]
        {
            let expected: Vec<_> =
                (0..count).map(|index| naive(fitness, size as usize, lowest, index)).collect();
            let winners = device.select_winners(&on_device, tournament, SEED, count)?.download()?;
            assert_same(
                &winners,
                &expected,
                format_args!("{tournament:?} of {}", std::any::type_name::<T>()),
            );
        }
    }
    Ok(())
}

fn winners_are_the_best_of_their_draws(device: &Device) -> Outcome {
    check(device, &random::values::<u32>(1, 1000))?;
    check(device, &random::values::<i32>(2, 1000))?;
    check(device, &random::values::<u64>(3, 1))?;
    check(device, &random::values::<u64>(3, 77))?;
    check(device, &random::values::<i64>(4, 77))?;
    let special = [f64::NAN, 0.0, -0.0, 1.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, -f64::NAN, -2.5];
    check(device, &special)?;
    check(device, &special.map(|value| value as f32))
}

fn ranks_win_as_often_as_theory_says(device: &Device) -> Outcome {
    let winners = device
        .select_winners(&device.upload(&[0, 1, 2, 3])?, Tournament::highest_of(2), 5, 16_000)?
        .download()?;
    for (row, expected) in (0..).zip([1000, 3000, 5000, 7000]) {
        let wins = winners.iter().filter(|&&winner| winner == row).count();
        assert!(wins.abs_diff(expected) < 250, "row {row} won {wins} times");
    }
    Ok(())
}

fn bad_arguments_are_refused(device: &Device) -> Outcome {
    let (fitness, empty, pair) =
        (device.zeros::<f32>(3)?, device.zeros::<f32>(0)?, Tournament::highest_of(2));
    assert_refused(device.select_winners(&fitness, Tournament::highest_of(0), 1, 4), &["at least 1 entrant"]);
    assert_refused(device.select_winners(&empty, pair, 1, 4), &["empty population"]);
    assert!(device.select_winners(&empty, pair, 1, 0)?.is_empty());
    let other = device.new_stream()?;
    assert_refused(other.select_winners(&fitness, pair, 1, 4), &["fitness", "another device"]);
    assert_refused(
        device.select_winners_into(&fitness, pair, 1, &mut other.zeros(1)?),
        &["winners", "another device"],
    );
    Ok(())
}

fn more_than_32_bits_of_rows(device: &Device) -> Outcome {
    let fitness = random::values::<u32>(5, (1 << 32) + (1 << 26));
    let winners = device
        .select_winners(&device.upload(&fitness)?, Tournament::highest_of(2), SEED, 100_000)?
        .download()?;
    assert!(winners.iter().any(|&winner| winner >> 32 > 0));
    assert_same(
        &winners,
        &(0..100_000).map(|index| naive(&fitness, 2, false, index)).collect::<Vec<_>>(),
        "winners",
    );
    Ok(())
}
