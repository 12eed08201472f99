//! One-point crossover of one pair, by one thread, a warp or a block.
//!
//! The first child gets the first parent's genes before `cut` and the second parent's from it on.
//! The second child gets the rest. The launch fails unless `cut` lies within both parents and each
//! child is as long as the parent that gives it its tail. A child must not overlap a parent.
//!
//! These are four calls of [`copy`], and its rules hold: any alignment, global or shared memory, the
//! same arguments in every thread of the warp or block, and no barrier inside.
//!
//! ```
//! use warpline_device::genetic::{Random, Seed, crossover};
//! use warpline_device::{MatrixMut, MatrixRef, kernel, thread};
//!
//! kernel! {
//!     /// Crosses each row with its mirror image in the population, a block for each pair.
//!     pub fn opposites(parents: MatrixRef<u8>, seed: Seed, children: MatrixMut<u8>) {
//!         let a = thread::block_idx_x() as usize;
//!         let b = parents.rows() - 1 - a;
//!         let cut = Random::new(seed, a).below(parents.columns());
//!         crossover::block([parents.row(a), parents.row(b)], cut, [children.row(a), children.row(b)]);
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let parents = device.upload(warpline::Matrix::from_rows(&[[0; 8], [1; 8]])?)?;
//! let mut children = device.zero_matrix(2, 8)?;
//! device.launch(opposites(), warpline::Launch::blocks(1, 32), (&parents, Seed::new(7), &mut children))?;
//! let cut = Random::new(Seed::new(7), 0).below(8);
//! assert_eq!(children.download()?[0], [vec![0; cut], vec![1; 8 - cut]].concat());
//! # Ok::<(), warpline::Error>(())
//! ```

use bytemuck::Pod;

use crate::copy;
use crate::slice::Span;
use crate::slice::space::{Space, Writable};

macro_rules! teams {
    ($($(#[$doc:meta])* $team:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $team<T: Pod>(
            parents: [Span<T, impl Space>; 2],
            cut: usize,
            children: [Span<T, impl Writable>; 2],
        ) {
            let ([a, b], [first, second]) = (parents, children);
            copy::$team(a.part(0, cut), first.part(0, cut));
            copy::$team(b.part(0, cut), second.part(0, cut));
            copy::$team(b.part(cut, b.len() - cut), first.part(cut, first.len() - cut));
            copy::$team(a.part(cut, a.len() - cut), second.part(cut, second.len() - cut));
        }
    )*};
}

teams! {
    /// Crosses a pair with the calling thread alone.
    thread;
    /// Crosses a pair with all threads of the warp.
    warp;
    /// Crosses a pair with all threads of the block.
    block;
}
