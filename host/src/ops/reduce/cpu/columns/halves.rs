//! Folding a strip's rows by halves, which spreads them over the cores and keeps the rounding error of a sum small.
//!
//! A scan first folds each left half. Then it sweeps both halves at once, the right one from the left one's total.

use std::ops::Range;

use warpline_device::operator::on_cpu::{BLOCK_ROWS, Block, Piece};

use super::super::fold::both;
use super::super::layout::TASK;
use super::states::States;
use super::strips::{Room, Strip};

/// The most candidates whose blocks are joined one after another.
const LEAF_ROWS: usize = 32 * BLOCK_ROWS;

/// An operator together with its values.
pub trait Fold: Sync {
    /// Sets `states` to those of the block's columns.
    fn fold(&self, block: Block, states: &mut States);
    /// Joins the states of later rows on to `states`.
    fn append(&self, states: &mut States, later: &States);
}

/// Writes the results of a block's pieces, given its width and the states of all earlier rows, which it may spoil.
type Sweep<'a> = &'a (dyn Fn(&[Piece], usize, &mut States) + Sync);

/// The states of all of the strip's columns.
pub fn reduce<'a>(fold: &dyn Fold, strip: &Strip, room: &'a mut Room) -> &'a States {
    Halves { fold, strip }.fold(0..strip.candidates, room, None);
    &room.total
}

pub fn scan(fold: &dyn Fold, strip: &Strip, room: &mut Room, sweep: Sweep) {
    let (halves, all, mut tree) = (Halves { fold, strip }, 0..strip.candidates, Tree::default());
    if halves.split(&all).is_some() {
        halves.fold(all.clone(), room, Some(&mut tree));
    }
    halves.sweep(all, &States::default(), &tree, room, sweep);
}

/// What folding a range of candidates by halves leaves for its sweep.
#[derive(Default)]
struct Tree {
    left_total: States,
    halves: Option<Box<[Tree; 2]>>,
}

struct Halves<'a> {
    fold: &'a dyn Fold,
    strip: &'a Strip<'a>,
}

impl Halves<'_> {
    /// The two halves of `candidates` and whether those repay two threads, unless it is a leaf.
    fn split(&self, candidates: &Range<usize>) -> Option<([Range<usize>; 2], bool)> {
        if candidates.len() <= BLOCK_ROWS {
            return None;
        }
        let cost = self.strip.cost(candidates) + candidates.len();
        let middle = candidates.start + (candidates.len() / 2).next_multiple_of(BLOCK_ROWS);
        let halves = [candidates.start..middle, middle..candidates.end];
        (candidates.len() > LEAF_ROWS || cost > 4 * TASK).then_some((halves, cost > 2 * TASK))
    }

    /// Leaves the states of `candidates` in `room.total`.
    fn fold(&self, mut candidates: Range<usize>, room: &mut Room, tree: Option<&mut Tree>) {
        let Some(([left, right], is_large)) = self.split(&candidates) else {
            room.total.clear();
            while let Some(block) = self.strip.next_block(&mut candidates, &mut room.pieces) {
                self.add(block, &mut room.block, &mut room.total);
            }
            return;
        };
        let (mut other, mut trees) = (Box::<Room>::default(), tree.is_some().then(Box::<[Tree; 2]>::default));
        let [mut first, mut second] = trees.as_mut().map_or([None, None], |trees| trees.each_mut().map(Some));
        both(is_large, &mut || self.fold(left.clone(), room, first.take()), &mut || {
            self.fold(right.clone(), &mut other, second.take());
        });
        if let Some(tree) = tree {
            *tree = Tree { left_total: room.total.clone(), halves: trees };
        }
        self.fold.append(&mut room.total, &other.total);
    }

    /// Joins the states of `block` on to `total`, by way of `own`.
    fn add(&self, block: Block, own: &mut States, total: &mut States) {
        if total.len() == 0 {
            return self.fold.fold(block, total);
        }
        self.fold.fold(block, own);
        self.fold.append(total, own);
    }

    /// `seed` has the states of all earlier rows.
    fn sweep(&self, mut candidates: Range<usize>, seed: &States, tree: &Tree, room: &mut Room, sweep: Sweep) {
        if let (Some(([left, right], is_large)), Some(trees)) = (self.split(&candidates), &tree.halves) {
            return both(
                is_large,
                &mut || self.sweep(left.clone(), seed, &trees[0], room, sweep),
                &mut || {
                    let mut seed = seed.clone();
                    self.fold.append(&mut seed, &tree.left_total);
                    self.sweep(right.clone(), &seed, &trees[1], &mut Box::default(), sweep);
                },
            );
        }
        room.total.clear();
        while let Some(block) = self.strip.next_block(&mut candidates, &mut room.pieces) {
            // Each block starts afresh from sums of whole blocks, so that the errors of its running sums end with it.
            room.block.set(seed, block.width);
            self.fold.append(&mut room.block, &room.total);
            sweep(block.pieces, block.width, &mut room.block);
            if !candidates.is_empty() {
                self.add(block, &mut room.block, &mut room.total);
            }
        }
    }
}
