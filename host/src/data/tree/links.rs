//! The parents, children and jumps of a forest in preorder, from where each subtree ends.

use std::sync::atomic::Ordering::Relaxed;

use super::{NO_NODE, TASK, tour};
use crate::sys::parallel;

/// Fills the sections. `starts` has one word more than the others.
pub(super) fn link(
    ends: &[u32],
    parents: &mut [u32],
    jumps: &mut [u32],
    starts: &mut [u32],
    children: &mut [u32],
) {
    if tour::repays(ends.len()) {
        count_children(ends, parents, starts);
        parallel::join(&mut || link_jumps(parents, jumps), &mut || list_children(ends, starts, children));
        return;
    }
    // With few threads, one pass over the families is faster than counting first.
    let mut listed = 0;
    for (family, start) in starts.iter_mut().enumerate() {
        for_members(ends, family, |child| {
            parents[child as usize] = (family as u32).wrapping_sub(1);
            children[listed] = child;
            listed += 1;
        });
        *start = listed as u32;
    }
    link_jumps(parents, jumps);
}

/// Visits the members of a family. Family 0 is the roots, and family `node + 1` is the children of `node`.
#[inline(always)]
fn for_members(ends: &[u32], family: usize, mut visit: impl FnMut(u32)) {
    let (mut node, end) = (family as u32, if family == 0 { ends.len() as u32 } else { ends[family - 1] });
    while node < end {
        visit(node);
        node = ends[node as usize];
    }
}

/// Finds the parents, and where each family ends in the list of children.
fn count_children(ends: &[u32], parents: &mut [u32], starts: &mut [u32]) {
    let parents = parallel::atomics(parents);
    parallel::for_chunks(starts, TASK, &|task, counts| {
        for (family, count) in (task * TASK..).zip(counts) {
            *count = 0;
            for_members(ends, family, |child| {
                parents[child as usize].store((family as u32).wrapping_sub(1), Relaxed);
                *count += 1;
            });
        }
    });
    let mut listed = 0;
    for start in starts {
        listed += *start;
        *start = listed;
    }
}

fn list_children(ends: &[u32], starts: &[u32], children: &mut [u32]) {
    let place = |family: usize| family.checked_sub(1).map_or(0, |node| starts[node] as usize);
    parallel::divide(
        0..starts.len(),
        children,
        &place,
        &|families| families.len() <= TASK,
        &|families, children| {
            let mut listed = 0;
            for family in families {
                for_members(ends, family, |child| {
                    children[listed] = child;
                    listed += 1;
                });
            }
        },
    );
}

/// Myers' rule: where the parent's jump and the one after it are equally long, a node jumps over both.
fn link_jumps(parents: &[u32], jumps: &mut [u32]) {
    // A jump of rank k spans 2^k - 1 levels.
    let mut ranks = vec![0u8; parents.len()];
    for (node, &parent) in parents.iter().enumerate() {
        if parent == NO_NODE {
            jumps[node] = node as u32;
            continue;
        }
        let (rank, next) = (ranks[parent as usize], jumps[parent as usize] as usize);
        (jumps[node], ranks[node]) = if rank == ranks[next] { (jumps[next], rank + 1) } else { (parent, 1) };
    }
}
