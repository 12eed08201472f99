//! Search by name: the names that are wanted form a hash table, and each node looks its own name up.

use super::PTX;
use crate::tree::{NO_NODE, part};
use crate::{Slice, SliceMut, thread};

/// The slot at which the search for a name starts, in a table of `slots`, a power of two.
#[inline(always)]
pub fn first_slot(name: impl Iterator<Item = u8>, slots: usize) -> usize {
    // FNV-1a, with its well-mixed upper half folded into the lower.
    let hash = name
        .fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    (hash ^ (hash >> 32)) as usize & (slots - 1)
}

/// The first query that asks for `name`. A slot holds a query or [`NO_NODE`], and collisions take the next.
#[inline(always)]
fn look_up(name: Slice<u8>, slots: Slice<u32>, starts: Slice<u32>, pool: Slice<u8>) -> Option<usize> {
    let mut slot = first_slot(name.iter(), slots.len());
    loop {
        let query = slots.read(slot);
        if query == NO_NODE {
            return None;
        }
        let wanted = part(pool, starts, query);
        if wanted.len() == name.len() && (0..name.len()).all(|index| wanted.read(index) == name.read(index)) {
            return Some(query as usize);
        }
        slot = (slot + 1) & (slots.len() - 1);
    }
}

family_kernel! {
    /// Marks every query as not found, a thread each.
    pub fn names_clear(found: SliceMut<u32>) {
        let query = thread::index_1d();
        if query < found.len() {
            found.write(query, NO_NODE);
        }
    }

    /// A thread for each node, which offers itself to the first query for its name.
    pub fn names_search(name_starts: Slice<u32>, names: Slice<u8>, slots: Slice<u32>, starts: Slice<u32>, pool: Slice<u8>, found: SliceMut<u32>) {
        let node = thread::index_1d();
        if node + 1 < name_starts.len()
            && let Some(query) = look_up(part(names, name_starts, node as u32), slots, starts, pool)
            // Most nodes of a common name can stay out of the queue for the atomic.
            && found.atomic_load(query) > node as u32
        {
            found.atomic_min(query, node as u32);
        }
    }

    /// Gives each query the answer of the first one for the same name, a thread each.
    pub fn names_repeat(firsts: Slice<u32>, found: SliceMut<u32>) {
        let query = thread::index_1d();
        if let Some(first) = firsts.get(query).filter(|&first| first as usize != query) {
            found.write(query, found.read(first as usize));
        }
    }
}
