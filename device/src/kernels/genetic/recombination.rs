//! The kernel of the crossovers that treat each gene on its own.
//!
//! A thread loads the same 16 bytes of both parents, [mixes](super::mixing) them, and writes those bytes of both
//! children. Vectors count from the start of a row, so that each holds whole genes. If the rows are not aligned for
//! vectors, loads are realigned and stores are narrower.

use super::mixing::{Mixer, PairDraws};
use super::pairing::Pairing;
use super::tuning::{RECOMBINING_BLOCKS, THREADS};
use super::unaligned::write_prefix;
use super::{Divisor, PTX};
use crate::bytes::{VECTOR, Vector, read_padded};
use crate::{MatrixMut, MatrixRef, thread};

family_kernel! {
    /// Mixes a vector of a pair in each thread. `vectors` is the number that would hold a row.
    ///
    /// # Safety
    /// The matrices are equally wide, there is a parent, and blocks have `THREADS`.
    pub unsafe fn recombine(
        parents: MatrixRef<u8>,
        pairing: Pairing,
        mixer: Mixer,
        vectors: Divisor,
        children: MatrixMut<u8>,
    ) {
        thread::launch_bounds::<THREADS, RECOMBINING_BLOCKS>();
        let index = thread::block_idx_x() as usize * THREADS as usize + thread::thread_idx_x() as usize;
        let (pair, vector) = vectors.divide(index);
        let (child, column) = (2 * pair, vector * VECTOR);
        if child >= children.rows() || column >= children.columns() {
            return;
        }
        let (from, to, has_partner) = (parents.cells(), children.cells(), child + 1 < children.rows());
        let origin = |child| pairing.parent(child, parents.rows()) * parents.pitch() + column;
        let (a, b) = (origin(child), origin(child + usize::from(has_partner)));
        let len = (children.columns() - column).min(VECTOR);
        let is_plain = len == VECTOR
            && (from.address() | parents.pitch() | to.address() | children.pitch()).is_multiple_of(VECTOR);

        let mut genes: [Vector; 2] = if is_plain {
            // SAFETY: the parents were checked, and the vector lies in their rows, which are aligned for it.
            unsafe { [from.read_packed(a), from.read_packed(b)] }
        } else {
            [read_padded(from, a), read_padded(from, b)]
        };
        if has_partner && let Some(draws) = PairDraws::if_crossed(pairing.seed, pair, pairing.rate) {
            genes = mixer.mix(column, draws.block(mixer.block_number(column)), genes);
        }

        let write = |child: usize, vector: Vector| {
            let target = child * children.pitch() + column;
            if is_plain {
                // SAFETY: the child exists, and the vector lies in its row, which is aligned for it.
                unsafe { to.write_packed(target, vector) }
            } else if len == VECTOR && (to.address() | children.pitch()).is_multiple_of(4) {
                for (lane, &word) in vector.iter().enumerate() {
                    // SAFETY: as above, for the vector's words.
                    unsafe { to.write_packed(target + 4 * lane, word) };
                }
            } else {
                write_prefix(to.part(target, len), vector);
            }
        };
        write(child, genes[0]);
        if has_partner {
            write(child + 1, genes[1]);
        }
    }
}
