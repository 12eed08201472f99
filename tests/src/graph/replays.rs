//! A replay has the effect of a plain call, on every device.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpline::{
    Binary, Buffer, Cuts, Device, DeviceMatrix, Launch, Mutation, Order, Parents, Recombination, Result,
    RowLayout, Seed, Sum, Tournament,
};
use warpline_test_kernels::genetic as kernels;

use super::workload;
use crate::harness::{Outcome, Trial, assert_refused, assert_same, scaled};

pub fn tests() -> Vec<Trial> {
    tests![
        own_kernels: a_thousand_generations_match_plain_ones, a_kernel_that_cannot_launch_is_named,
            the_steps_end_at_a_block_beyond_its_bounds;
        every_device: every_kind_of_operation_replays, waits_and_transfers_are_refused_by_name, steps_may_change,
            dropping_is_safe_while_replays_are_queued, a_graph_can_be_a_step, other_threads_keep_working,
            a_fault_in_a_replay_reaches_the_next_wait, a_panic_ends_the_recording, real_genes_replay;
        once: other_jobs_of_a_rayon_thread_are_no_steps;
    ]
}

struct Run {
    population: DeviceMatrix<u8>,
    children: DeviceMatrix<u8>,
    fitness: Buffer<u32>,
    picks: Buffer<u64>,
}

impl Run {
    fn new(device: &Device) -> Result<Self> {
        let (rows, genes) = (scaled(device, 9, 301), scaled(device, 7, 45));
        let (population, children) = (device.zero_matrix(rows, genes)?, device.zero_matrix(rows, genes)?);
        Ok(Self { population, children, fitness: device.zeros(rows)?, picks: device.zeros(rows)? })
    }

    /// Mutation is frequent, so that the population never settles and every generation's draws count.
    fn generation(&mut self, seed: Seed) -> Result<()> {
        let Self { population, children, fitness, picks } = self;
        let device = &population.device().clone();
        device.launch(kernels::count_ones(), population.rows(), (&*population, &mut *fitness))?;
        device.select_winners_into(&*fitness, Tournament::lowest_of(2), seed, &mut *picks)?;
        let parents = Parents::picked(&*population, &*picks);
        device.recombine_into(parents, Recombination::uniform(0.8), seed, &mut *children)?;
        device.mutate(&mut *children, Mutation::flip_bits(0.05, 8), seed)?;
        device.keep_fittest(&*population, &*fitness, 2, Order::Ascending, &mut *children)?;
        std::mem::swap(population, children);
        Ok(())
    }
}

fn a_thousand_generations_match_plain_ones(device: &Device) -> Outcome {
    let (mut plain, count) = (Run::new(device)?, scaled(device, 50, 1000) as u32);
    (1..=count).try_for_each(|generation| plain.generation(Seed::new(5).with_generation(generation)))?;

    let mut graph = device.graph(Run::new(device)?, |run, replay| run.generation(replay.seed(5)));
    let before = device.counters();
    (0..count).try_for_each(|_| graph.replay())?;
    let [before, after] =
        [before, device.counters()].map(|all| (all.allocations, all.uploads, all.downloads));
    assert_eq!((after, graph.replays()), (before, count.into()));
    let [found, expected] = [graph.buffers(), &plain].map(|run| run.population.download());
    assert_same(found?.values(), expected?.values(), "the last generation");
    Ok(())
}

fn a_kernel_that_cannot_launch_is_named(device: &Device) -> Outcome {
    let mut graph = device.graph(device.zeros(1)?, |out, _| {
        device.launch(kernels::draws(), Launch::blocks(1, 1025), (Seed::new(1), out))
    });
    assert_refused(graph.replay(), &["draws"]);
    Ok(())
}

fn the_steps_end_at_a_block_beyond_its_bounds(device: &Device) -> Outcome {
    let mut graph = device.graph(device.zeros(1)?, |count, _| {
        [32, 64, 32].into_iter().try_for_each(|threads| {
            device.launch(kernels::count_in_a_warp(), Launch::blocks(1, threads), (&mut *count,))
        })
    });
    assert_refused(graph.replay(), &["count_in_a_warp"]);
    assert_eq!(graph.buffers().download()?, [1]);
    Ok(())
}

fn real_genes_replay(device: &Device) -> Outcome {
    let step = |genes: &mut DeviceMatrix<f32>, seed: Seed| {
        let bounds = || -4.0..=4.0;
        device.mutate(&mut *genes, Mutation::gaussian(0.5, 1.0, bounds()), seed)?;
        let mut blended = device.recombine(&*genes, Recombination::blend(0.8, 0.5, bounds()), seed)?;
        device.mutate(&mut blended, Mutation::polynomial(0.5, 20.0, bounds()), seed)?;
        device.recombine_into(&blended, Recombination::simulated_binary(0.8, 15.0, bounds()), seed, genes)
    };
    let (start, count) = (|| device.zero_matrix(scaled(device, 9, 301), 13), scaled(device, 10, 1000) as u32);
    let (mut plain, mut graph) =
        (start()?, device.graph(start()?, |genes, replay| step(genes, replay.seed(5))));
    for generation in 1..=count {
        step(&mut plain, Seed::new(5).with_generation(generation))?;
        graph.replay()?;
    }
    assert_same(graph.buffers().download()?.values(), plain.download()?.values(), "the last generation");
    Ok(())
}

/// The layout's tables are built during the first replay.
fn every_kind_of_operation_replays(device: &Device) -> Outcome {
    let rows = workload::rows(device, 0)?;
    let results = workload::room(&rows)?;
    let mut graph =
        device.graph((rows, results), |(rows, results), _| workload::run(rows, results.view_mut()));
    for seed in 1..=3 {
        let next = workload::rows(device, seed)?;
        device.copy_into(next.values(), graph.buffers_mut().0.values_mut())?;
        graph.replay()?;
        assert_same(&graph.buffers().1.view().cast()?.download()?, &workload::expected(&next)?, seed);
        device.release_unused_memory()?;
    }
    Ok(())
}

fn waits_and_transfers_are_refused_by_name(device: &Device) -> Outcome {
    type Step = fn(&Device, &mut Buffer<u32>) -> Result<()>;
    let cases: [(&str, Step); 11] = [
        ("a download", |_, buffer| buffer.download().map(drop)),
        ("a download", |device, _| device.zeros::<u8>(1)?.into_host().map(drop)),
        ("a download", |device, buffer| buffer.view().queue_download(&mut device.pinned_zeros(2)?)),
        ("an upload", |_, buffer| buffer.view_mut().upload(&[8, 9])),
        ("an upload", |device, _| device.upload(vec![1]).map(drop)),
        ("a wait", |device, _| device.wait()),
        ("a timing", |device, _| device.time(|| Ok(())).map(drop)),
        ("releasing memory", |device, _| device.release_unused_memory()),
        ("a move", |_, buffer| buffer.move_to(&Device::cpu())),
        ("waits for its result", |device, buffer| device.reduce(&*buffer, Sum).map(drop)),
        ("waits for its result", |_, buffer| RowLayout::from_lengths(&*buffer).map(drop)),
    ];
    for (name, step) in cases {
        let mut graph = device.graph(device.upload(&[1, 2])?, |buffer, _| {
            buffer.slice_mut(..1)?.fill_zero()?;
            step(device, buffer)
        });
        assert_refused(graph.replay(), &[name, "graph", "between replays"]);
        assert_eq!((graph.replays(), graph.buffers().download()?), (0, vec![0, 2]), "{name}");
    }
    Ok(())
}

/// Adds `amount` to each value, through a new buffer.
fn add(values: &mut Buffer<u64>, amount: u64) -> Result<()> {
    *values = values.device().map_with(&*values, Binary::Add, amount)?;
    Ok(())
}

fn steps_may_change(device: &Device) -> Outcome {
    let mut graph = device.graph(device.zeros(300)?, |values, replay| {
        let number = replay.number();
        (0..number % 4).try_for_each(|_| add(values, number))?;
        values.slice_mut(..(number % 3) as usize)?.fill_zero()
    });
    let mut expected = vec![0; 300];
    for number in 1..=30 {
        graph.replay()?;
        expected.iter_mut().for_each(|value| *value += number % 4 * number);
        expected[..(number % 3) as usize].fill(0);
    }
    assert_same(&graph.into_buffers().download()?, &expected, "the sums");
    Ok(())
}

fn dropping_is_safe_while_replays_are_queued(device: &Device) -> Outcome {
    let (len, mut total) = (scaled(device, 100, 1 << 22), device.zeros::<u64>(1)?);
    let mut graph = device.graph(device.zeros(len)?, |values, _| {
        add(values, 1)?;
        device.reduce_into(&*values, Sum, &mut total)
    });
    (0..20).try_for_each(|_| graph.replay())?;
    *graph.buffers_mut() = device.zeros(len)?;
    (0..10).try_for_each(|_| graph.replay())?;
    drop(graph);
    // These take the memory that was freed.
    let later = [device.zeros::<u64>(len)?, device.zeros(len)?];
    assert_eq!(total.download()?, [10 * len as u64]);
    assert_eq!(later.map(|zeros| device.reduce(&zeros, Sum).ok()), [Some(0); 2]);
    Ok(())
}

fn a_graph_can_be_a_step(device: &Device) -> Outcome {
    let inner = device.graph(device.zeros(2)?, |values, replay| add(values, replay.number()));
    let mut outer = device.graph(inner, |inner, _| {
        inner.replay()?;
        inner.replay()?;
        assert_refused(device.wait(), &["graph"]);
        add(inner.buffers_mut(), 100)
    });
    (0..2).try_for_each(|_| outer.replay())?;
    assert_eq!(outer.buffers().buffers().download()?, [210, 210]);
    Ok(())
}

fn other_threads_keep_working(device: &Device) -> Outcome {
    let mut graph = device.graph(device.zeros(100)?, |values, replay| {
        add(values, 1)?;
        let sum = std::thread::scope(|scope| scope.spawn(|| device.reduce(&*values, Sum)).join());
        assert_eq!(sum.expect("the thread passed")?, 100 * (2 * replay.number() - 1));
        add(values, 1)
    });
    (0..3).try_for_each(|_| graph.replay())?;

    let count = |amount| -> Result<Vec<u64>> {
        let mut graph = device.graph(device.zeros(1)?, |values, _| add(values, amount));
        (0..100).try_for_each(|_| graph.replay())?;
        graph.buffers().download()
    };
    std::thread::scope(|scope| {
        for (amount, thread) in [1, 2, 3].map(|amount| (amount, scope.spawn(move || count(amount)))) {
            assert_eq!(thread.join().expect("the thread passed")?, [100 * amount]);
        }
        Ok(())
    })
}

fn other_jobs_of_a_rayon_thread_are_no_steps() -> Outcome {
    let device = Device::cpu();
    let (other, mut found) = (device.upload(b"abc")?, None);
    // The thread runs the waiting job in the middle of the steps, as it may while an operation's tasks are out.
    let mut graph = device.graph(None, |ran, _| {
        *ran = rayon::yield_now();
        Ok(())
    });
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.scope(|scope| {
        scope.spawn(|_| found = Some(other.download()));
        graph.replay()
    })?;
    assert_eq!(graph.buffers(), &Some(rayon::Yield::Executed));
    assert_eq!(found.expect("the job has run")?, b"abc");
    Ok(())
}

fn a_fault_in_a_replay_reaches_the_next_wait(device: &Device) -> Outcome {
    let (parents, picks) = (device.zero_matrix::<u8>(2, 3)?, device.upload(&[0, 2])?);
    let mut graph = device.graph(device.zero_matrix(2, 3)?, |children, replay| {
        device.crossover_into(Parents::picked(&parents, &picks), Cuts::random(1.0, replay.seed(1)), children)
    });
    graph.replay()?;
    assert_refused(device.wait(), &["parent index at position 1"]);
    Ok(device.wait()?)
}

fn a_panic_ends_the_recording(device: &Device) -> Outcome {
    let mut graph = device.graph(device.zeros(1)?, |values, _| {
        add(values, 1)?;
        std::panic::resume_unwind(Box::new(()))
    });
    assert!(catch_unwind(AssertUnwindSafe(|| graph.replay())).is_err());
    assert_eq!(graph.buffers().download()?, [1]);
    Ok(())
}
