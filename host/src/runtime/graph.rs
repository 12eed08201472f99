//! Steps that are replayed with one launch.

use std::fmt;

use warpline_device::genetic::Seed;

use super::cuda;
use super::device::Device;
use super::recording::Recording;
use crate::error::Result;

/// A sequence of operations and kernels that a GPU runs with one launch, with the buffers that they work on.
///
/// Launching a kernel takes the host about 3 µs, which is longer than a small kernel runs. A graph pays that once for
/// all its steps. [`Device::graph`] makes one.
///
/// Every [`replay`](Self::replay) calls the function of the steps, and has the same effect as a plain call. On a GPU
/// the first one records the kernels as a CUDA graph, and later ones only hand that graph their arguments. So the
/// steps may swap buffers, and give each replay its own seed or rate. The CPU and the emulator just run them.
///
/// Dropping a graph, or any of its buffers, while replays are queued is safe.
///
/// ```
/// use warpline::{Binary, Device};
///
/// let device = Device::best()?;
/// let buffers = (device.upload(&[1_u32, 2, 3])?, device.zeros::<u32>(3)?);
/// let mut graph = device.graph(buffers, |(now, next), _| {
///     device.map_with_into(&*now, Binary::Mul, 2, &mut *next)?;
///     std::mem::swap(now, next);
///     Ok(())
/// });
/// for _ in 0..10 {
///     graph.replay()?;
/// }
/// assert_eq!(graph.buffers().0.download()?, [1024, 2048, 3072]);
/// # Ok::<(), warpline::Error>(())
/// ```
pub struct Graph<'a, B> {
    device: Device,
    buffers: B,
    steps: Box<Steps<'a, B>>,
    replays: u64,
    recorded: Option<cuda::Graph>,
}

type Steps<'a, B> = dyn FnMut(&mut B, Replay) -> Result<()> + Send + 'a;

/// Which replay of a [`Graph`] the steps are called for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replay(u64);

impl Replay {
    /// The number of this replay, counted from 1.
    pub fn number(self) -> u64 {
        self.0
    }

    /// Fresh random draws for each replay: the seed of `run`, with the replay's number as its generation.
    ///
    /// Generations have 32 bits, so the draws repeat after 2³² replays.
    pub fn seed(self, run: u64) -> Seed {
        Seed::new(run).with_generation(self.0 as u32)
    }
}

impl Device {
    /// A graph of the work that `steps` queues on this device. Nothing runs before its first [replay](Graph::replay).
    ///
    /// `buffers` is any value, usually a tuple or a struct of all that the steps write. The graph keeps it alive, and
    /// lends it out between replays. The steps may borrow what they only read.
    ///
    /// ```
    /// use warpline::{Device, Mutation};
    ///
    /// let device = Device::best()?;
    /// let mut graph = device.graph(device.zero_matrix::<u64>(1, 4)?, |genes, replay| {
    ///     device.mutate(genes, Mutation::reset(1.0, 0..=u64::MAX), replay.seed(42))
    /// });
    /// graph.replay()?;
    /// let first = graph.buffers().download()?;
    /// graph.replay()?;
    /// assert_ne!(graph.buffers().download()?, first);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn graph<'a, B>(
        &self,
        buffers: B,
        steps: impl FnMut(&mut B, Replay) -> Result<()> + Send + 'a,
    ) -> Graph<'a, B> {
        Graph { device: self.clone(), buffers, steps: Box::new(steps), replays: 0, recorded: None }
    }

    /// Not generic, so that it is compiled once.
    fn replay(
        &self,
        recorded: &mut Option<cuda::Graph>,
        steps: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        // Inside another graph, ours or a foreign one, the steps become a part of that.
        if self.is_recording() || self.is_captured()? {
            return steps();
        }
        let (_recording, hold) = (Recording::start(self), self.cuda().map(|stream| stream.hold()));
        steps()?;
        hold.map_or(Ok(()), |hold| hold.launch(recorded))
    }
}

impl<B> Graph<'_, B> {
    /// Queues the steps, and does not wait.
    ///
    /// Fails as the steps do, and if one of them waits, uploads or downloads. The steps before the one that failed
    /// still run, and the next replay has the same number.
    pub fn replay(&mut self) -> Result<()> {
        let replay = Replay(self.replays + 1);
        self.device.replay(&mut self.recorded, &mut || (self.steps)(&mut self.buffers, replay))?;
        self.replays += 1;
        Ok(())
    }

    /// The number of replays so far.
    pub fn replays(&self) -> u64 {
        self.replays
    }

    /// The buffers, to read between replays.
    pub fn buffers(&self) -> &B {
        &self.buffers
    }

    /// The buffers, to write or replace between replays.
    pub fn buffers_mut(&mut self) -> &mut B {
        &mut self.buffers
    }

    /// Gives the buffers back. Queued replays still run.
    pub fn into_buffers(self) -> B {
        self.buffers
    }
}

impl<B> fmt::Debug for Graph<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Graph({} replays on {})", self.replays, self.device)
    }
}
