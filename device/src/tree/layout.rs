//! Where each part of a forest lies in its block.
//!
//! ```text
//! | header | parents | ends | jumps | child starts | children | name starts | input indices | marks | values | names |
//!   32 B    <------------------ a u32 per node each, 32-byte aligned ---------------------->          T each   UTF-8
//! ```

use core::ops::Range;

/// Stands for "no node": the parent of a root, or the result of a search that found nothing.
pub const NO_NODE: u32 = u32::MAX;

/// The most nodes in a forest. The room above lets a kernel round up to whole tiles in 32 bits.
pub const MAX_NODES: usize = (u32::MAX - 0xffff) as usize;

/// The words before the first section: the number of nodes, a value's size, the pool's size, and zeros.
pub const HEADER_WORDS: usize = 8;

/// The arrays of 32-bit words in a block, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// Each node's parent, or [`NO_NODE`].
    Parents,
    /// The index after each node's last descendant.
    Ends,
    /// An ancestor of each node, at skew-binary distances: any ancestor is O(log depth) jumps or parents away.
    /// A root jumps to itself.
    Jumps,
    /// Where each node's children start in `Children`, and where the last node's end.
    ChildStarts,
    /// The roots, then the children of each node in turn.
    Children,
    /// Where each node's name starts in the pool, and where the last one ends.
    NameStarts,
    /// Each node's index in the input from which the forest was built.
    InputIndices,
}

/// The number of sections.
pub const SECTIONS: usize = Section::InputIndices as usize + 1;

/// The three sizes from which every offset in a block follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    len: u32,
    value_bytes: u32,
    name_bytes: u32,
}

impl Layout {
    /// The layout for `len` nodes with a value of `value_bytes` each, and `name_bytes` of names in all.
    #[inline(always)]
    pub const fn new(len: u32, value_bytes: u32, name_bytes: u32) -> Self {
        Self { len, value_bytes, name_bytes }
    }

    /// The block's first words.
    #[inline(always)]
    pub const fn header(self) -> [u32; HEADER_WORDS] {
        [self.len, self.value_bytes, self.name_bytes, 0, 0, 0, 0, 0]
    }

    /// The number of nodes.
    #[inline(always)]
    pub const fn nodes(self) -> usize {
        self.len as usize
    }

    /// The words from the start of one section to the next.
    #[inline(always)]
    pub const fn stride(self) -> usize {
        (self.nodes() + 1).next_multiple_of(8)
    }

    /// The words of a section.
    #[inline(always)]
    pub const fn section(self, section: Section) -> Range<usize> {
        let start = HEADER_WORDS + section as usize * self.stride();
        start..start + self.nodes() + matches!(section, Section::ChildStarts | Section::NameStarts) as usize
    }

    /// The bytes of the [marks](super::spine) of the spines.
    #[inline(always)]
    pub const fn marks(self) -> Range<usize> {
        let start = 4 * (HEADER_WORDS + SECTIONS * self.stride());
        start..start + self.nodes().div_ceil(super::spine::RUN) * size_of::<u16>()
    }

    /// The bytes of the values.
    #[inline(always)]
    pub const fn values(self) -> Range<usize> {
        let start = self.marks().end.next_multiple_of(32);
        start..start + self.nodes() * self.value_bytes as usize
    }

    /// The bytes of the pool of names.
    #[inline(always)]
    pub const fn names(self) -> Range<usize> {
        let start = self.values().end;
        start..start + self.name_bytes as usize
    }

    /// The size of the block, a multiple of 16.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        self.names().end.next_multiple_of(16)
    }
}

/// The deepest common ancestor of two nodes, or [`NO_NODE`], from the sections `Parents` and `Jumps`.
///
/// In preorder that is the first ancestor of the later node that does not come after the earlier one.
#[inline(always)]
pub fn lowest_common_ancestor(a: u32, b: u32, parent: impl Fn(u32) -> u32, jump: impl Fn(u32) -> u32) -> u32 {
    let (earlier, mut node) = (a.min(b), a.max(b));
    while node > earlier && node != NO_NODE {
        let far = jump(node);
        node = if (earlier..node).contains(&far) { far } else { parent(node) };
    }
    node
}
