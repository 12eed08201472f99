//! The trait that every operator implements.

use bytemuck::Pod;

use super::run::Run;

/// A way to fold values of type `T` into one result.
///
/// Each value is lifted to a state, neighbouring states are combined, and the last state is turned
/// into the output. [`combine`](Self::combine) must be associative, but need not commute.
/// [`operator_kernels!`](crate::operator_kernels) makes an operator usable on every device, and
/// [`tree_kernels!`](crate::tree_kernels) on trees too.
///
/// A state holds only values of the input, all from one row, column or group, and none of them twice. In a
/// tree it holds a stretch of one path, or consecutive nodes in preorder, which may be of several trees of a forest.
///
/// The operator itself may hold up to 32 bytes of settings, and its state up to 80 bytes. A `T`
/// has 1, 2, 4, 8 or 16 bytes. Other sizes do not compile.
pub trait Operator<T>: Pod + Send + Sync {
    /// What is known about a run of values.
    type State: Pod + Send + Sync;
    /// The result for a row, a column or a whole array.
    type Output: Pod + Send + Sync;

    /// Whether states may be combined in any order, which is faster: the CPU then uses SIMD, and
    /// a GPU reads a whole array in the order that suits its memory.
    const COMMUTATIVE: bool = false;

    /// Whether a kernel may fold made-up values whose results it drops, which saves it a test for each value.
    #[doc(hidden)]
    const __TAKES_PADDING: bool = false;

    /// The state of no values.
    fn identity(self) -> Self::State;

    /// The state of one value. `index` is its place among all values, or in a column its row.
    fn lift(self, value: T, index: u64) -> Self::State;

    /// The state of the values of `left`, followed by those of `right`.
    fn combine(self, left: Self::State, right: Self::State) -> Self::State;

    /// The result. `origin` is the index at which the row or group starts.
    fn finish(self, state: Self::State, origin: u64) -> Self::Output;

    /// Appends one value. Override this if there is a quicker way than to lift and combine.
    #[inline(always)]
    fn push(self, state: Self::State, value: T, index: u64) -> Self::State {
        self.combine(state, self.lift(value, index))
    }

    /// The state of a kernel's run of values. A built-in operator has a quicker way than through states.
    #[doc(hidden)]
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __fold(self, run: impl Run<T>) -> Self::State {
        let push = |state, value, place| self.push(state, value, run.index(place));
        run.fold(self.identity(), push, |left, right| self.combine(left, right))
    }

    /// Calls `work`, a kernel's loop over values, with this operator. An operator that tests a setting for each
    /// value can branch here instead, so that the loop is compiled a second time with that setting a constant.
    #[doc(hidden)]
    #[inline(always)]
    fn __unswitch<R>(self, work: impl FnOnce(Self) -> R) -> R {
        work(self)
    }

    /// Does a job of the CPU device. Only an [`Ignoring`](super::Ignoring) sets `IGNORES`, and gives its limit.
    #[cfg(not(target_os = "cuda"))]
    #[doc(hidden)]
    #[inline]
    fn __on_cpu<const IGNORES: bool>(self, job: impl super::on_cpu::Job<T, Self::State>, _limit: u64) {
        job.in_chains(self);
    }
}
