//! A reduction of rows that applies a function to each value first, so that the results are never stored.
//!
//! The engine that reduces rows does the work, with an operator that wraps the function and the user's operator. That
//! engine tells an operator only a value's index. But a lane folds a run of values from one row, so the wrapper looks
//! the row up at the run's first value and keeps it. The table of the tiles' first rows makes that search short.
//!
//! An operator's settings have no room for the rows and operands. So those wait in shared memory.

use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::transmute;

use bytemuck::{Pod, Zeroable};

use super::context::{Context, Per, unpack};
use super::cuts::Row;
use super::tuning::TILE;
use crate::function::{Function, Position};
use crate::operator::Operator;
use crate::operator::engine::Settings;
use crate::operator::engine::rows::{self, RowShape};
use crate::operator::run::Run;
use crate::{Shared, Slice, SliceMut, shared_array, thread};

/// The parameters of [`run`]. The settings are those of the function, and then those of the operator.
pub type Params = ([Settings; 2], Slice<u8>, Context, RowShape, SliceMut<u8>, SliceMut<u64>, SliceMut<u8>);

type ContextWords = [u64; size_of::<Context>() / 8];

/// The function's settings, and the context.
#[cfg_attr(target_os = "cuda", inline(always))]
fn parked() -> (Shared<Settings>, Shared<ContextWords>) {
    (shared_array![Settings; 1], shared_array![ContextWords; 1])
}

/// Writes the reduction of each row's results.
///
/// # Safety
/// As for [`rows::run`], with the rows of `context`, whose tiles have [`TILE`] values. The operands are aligned, and
/// there is one for everything that `per` names.
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run<T: Pod, F: Function<T>, O: Operator<F::Output>>(
    ([function, operator], values, context, shape, scratch, tally, out): Params,
) {
    if thread::thread_idx_x() == 0 {
        parked().0.write(0, function);
        // SAFETY: a context is words, without padding.
        parked().1.write(0, unsafe { transmute::<Context, ContextWords>(context) });
    }
    thread::sync_threads();
    // SAFETY: passed on to the caller.
    unsafe {
        rows::run::<T, Fused<F, O>>((operator, values, context.cuts.offsets, shape, scratch, tally, out))
    }
}

/// The operator `O`, applied to the results of the function that [`run`] has parked.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Fused<F, O>(O, PhantomData<F>);

/// The function, with the row that it last saw and that row's operand.
struct Mapper<F, P> {
    function: F,
    per: Per,
    known: Cell<(Row, P)>,
}

#[cfg_attr(target_os = "cuda", inline(always))]
fn context() -> Context {
    // SAFETY: `run` wrote these words from a context.
    unsafe { transmute::<ContextWords, Context>(parked().1.read(0)) }
}

impl<F: Pod, P: Pod> Mapper<F, P> {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn new() -> Self {
        let (Context { per, scalar, .. }, none) = (context(), Row { index: 0, start: 0, end: 0 });
        Self { function: unpack(parked().0.read(0)), per, known: Cell::new((none, unpack(scalar))) }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn apply<T>(&self, value: T, index: usize) -> F::Output
    where
        F: Function<T, Operand = P>,
    {
        let per = if size_of::<P>() == 0 { Per::All } else { self.per };
        let (mut row, mut operand) = self.known.get();
        let needs_row = F::USES_POSITION || matches!(per, Per::Row | Per::Column);
        // SAFETY: the engine folds only real values, and the kernel's caller vouches for their operands.
        unsafe {
            if needs_row && !(row.start..row.end).contains(&index) {
                let context = context();
                row = context.cuts.row(context.cuts.row_of(index, index / TILE));
                if per == Per::Row {
                    operand = context.operand(row.index);
                }
                self.known.set((row, operand));
            }
            if matches!(per, Per::Column | Per::Value) {
                operand = context().operand(if per == Per::Column { index - row.start } else { index });
            }
        }
        self.function.apply(value, operand, Position::new(row.index, index - row.start))
    }
}

impl<T, F: Function<T>, O: Operator<F::Output>> Operator<T> for Fused<F, O> {
    type State = O::State;
    type Output = O::Output;
    // The loop that takes one row in any order would look that row up for each value.
    const COMMUTATIVE: bool = false;

    #[inline(always)]
    fn identity(self) -> O::State {
        self.0.identity()
    }
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn lift(self, value: T, index: u64) -> O::State {
        self.0.lift(Mapper::<F, _>::new().apply(value, index as usize), index)
    }
    #[inline(always)]
    fn combine(self, left: O::State, right: O::State) -> O::State {
        self.0.combine(left, right)
    }
    #[inline(always)]
    fn finish(self, state: O::State, origin: u64) -> O::Output {
        self.0.finish(state, origin)
    }
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __fold(self, run: impl Run<T>) -> O::State {
        let mapper = Mapper::<F, _>::new();
        let push = |state, value, place| {
            let index = run.index(place);
            self.0.push(state, mapper.apply(value, index as usize), index)
        };
        run.fold(self.identity(), push, |left, right| self.combine(left, right))
    }
}
