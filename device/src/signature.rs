//! The hash by which the host knows that a PTX entry takes the parameters that it is about to pass.
//!
//! A kernel's crate is compiled twice, with different settings, so one spelling can be two types.

/// The most bytes that a kernel's parameters may take. With more, the driver refuses the whole module.
const PARAM_BYTES: usize = 4096;

/// What both builds of a kernel must agree on about a type.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    size: usize,
    align: usize,
    hash: Hash,
}

impl Footprint {
    /// That of plain data.
    pub const fn value<T>() -> Self {
        Self::of::<T>("value")
    }

    /// That of a `T` which gives access to memory in the way that `kind` names.
    pub(crate) const fn of<T>(kind: &str) -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self { size, align, hash: Hash::START.text(kind).word(size as u64).word(align as u64) }
    }

    /// Adds what the type points to or is made of.
    pub(crate) const fn holding(self, part: Self) -> Self {
        Self { hash: self.hash.word(part.hash.0), ..self }
    }
}

/// Hashes a kernel's declaration, its parameters, and the types as which it reads untyped memory.
///
/// Only a package's library has PTX, but its programs and tests can have the same module paths.
/// Panics, which in a constant fails the build, if the parameters are too large.
pub const fn signature(
    declaration: &str,
    in_library: bool,
    params: &[Footprint],
    untyped: &[Footprint],
) -> u64 {
    assert!(bytes(params) <= PARAM_BYTES, "a kernel's parameters may take 4096 bytes; pass more in a buffer");
    Hash::START.text(declaration).word(in_library as u64).footprints(params).footprints(untyped).0
}

/// Writes a [`signature`] into the PTX entry that calls this.
#[inline(always)]
pub fn mark_signature<const HASH: u64>() {
    crate::arch::signature::<HASH>();
}

/// The size of the parameters, each at its alignment.
const fn bytes(mut params: &[Footprint]) -> usize {
    let mut end = 0_usize;
    while let [param, rest @ ..] = params {
        (end, params) = (end.next_multiple_of(param.align) + param.size, rest);
    }
    end
}

/// FNV-1a.
#[derive(Clone, Copy, Debug)]
struct Hash(u64);

impl Hash {
    const START: Self = Self(0xCBF2_9CE4_8422_2325);

    const fn byte(self, byte: u8) -> Self {
        Self((self.0 ^ byte as u64).wrapping_mul(0x100_0000_01B3))
    }

    /// Skips blanks, which compilers place differently.
    const fn text(mut self, text: &str) -> Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            if !byte.is_ascii_whitespace() {
                self = self.byte(*byte);
            }
            bytes = rest;
        }
        self
    }

    const fn word(mut self, word: u64) -> Self {
        let mut shift = 0;
        while shift < u64::BITS {
            (self, shift) = (self.byte((word >> shift) as u8), shift + 8);
        }
        self
    }

    const fn footprints(mut self, mut footprints: &[Footprint]) -> Self {
        while let [footprint, rest @ ..] = footprints {
            (self, footprints) = (self.word(footprint.hash.0), rest);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::{Footprint, signature};

    #[test]
    fn a_program_does_not_match_its_library() {
        assert_ne!(signature("package;kernel", true, &[], &[]), signature("package;kernel", false, &[], &[]));
    }

    #[test]
    #[should_panic = "4096 bytes"]
    fn padding_counts_towards_the_limit() {
        let (byte, words) = (Footprint::value::<u8>(), Footprint::value::<[u64; 511]>());
        signature("", true, &[byte, words, byte], &[]);
    }
}
