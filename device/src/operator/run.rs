//! A run: the values that a kernel folds in one go, before it makes a state of them.
//!
//! An operator's state must hold for any number of values, so it has 64-bit counts and indices. A run has at most
//! [`MOST_VALUES`], and knows each by a small number, its *place*. A built-in operator therefore folds a run into a
//! few narrow sums, and widens those to a state once.

use bytemuck::Pod;

/// The most values in a run. Every place is below this too.
pub const MOST_VALUES: u32 = 1 << 16;

/// Some values of one row or column, in order. Several lanes of a warp may share them.
pub trait Run<T>: Copy {
    /// Whether lanes share the values, so that [`fold`](Self::fold) merges.
    const IS_SHARED: bool;

    /// Folds the values and their places from `empty`. `merge` joins the sums of neighbouring parts.
    fn fold<S: Pod>(self, empty: S, push: impl Fn(S, T, u32) -> S, merge: impl Fn(S, S) -> S) -> S;

    /// If the run is shared, a value that `is_kept` accepts, and the same one for all lanes that fold a part.
    /// It is unspecified if there is none. In a long run, `choose` picks it from three.
    fn sample(self, is_kept: impl Fn(T) -> bool, choose: impl Fn([T; 3]) -> T) -> T;

    /// The index that the operator sees for the value at `place`.
    fn index(self, place: u32) -> u64;
}

/// A run without the values that a function refuses.
#[derive(Clone, Copy)]
pub(super) struct Filtered<R, F>(pub R, pub F);

impl<T: Copy, R: Run<T>, F: Fn(T) -> bool + Copy> Run<T> for Filtered<R, F> {
    const IS_SHARED: bool = R::IS_SHARED;

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn fold<S: Pod>(self, empty: S, push: impl Fn(S, T, u32) -> S, merge: impl Fn(S, S) -> S) -> S {
        let push = |sums, value, place| if self.1(value) { push(sums, value, place) } else { sums };
        self.0.fold(empty, push, merge)
    }

    #[inline(always)]
    fn sample(self, is_kept: impl Fn(T) -> bool, choose: impl Fn([T; 3]) -> T) -> T {
        self.0.sample(|value| self.1(value) && is_kept(value), choose)
    }

    #[inline(always)]
    fn index(self, place: u32) -> u64 {
        self.0.index(place)
    }
}
