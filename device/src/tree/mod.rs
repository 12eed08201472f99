//! A forest, as a kernel sees it.

pub mod fold;
pub mod layout;
pub mod spine;

use core::ops::Range;

use bytemuck::Pod;

pub use layout::NO_NODE;
use layout::{Layout, Section};

use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::slice::Slice;

/// An uploaded forest, which the kernel only reads.
///
/// Nodes are numbered from 0 in preorder. Every method takes constant time unless it says otherwise, and
/// fails the launch if there is no such node.
///
/// ```
/// use warpline_device::{SliceMut, TreeRef, kernel, thread};
///
/// kernel! {
///     /// Adds up the values of each node's children.
///     pub fn children_sums(tree: TreeRef<f32>, sums: SliceMut<f32>) {
///         let node = thread::index_1d();
///         if node < tree.len() {
///             sums.write(node, tree.children(node as u32).iter().map(|child| tree.value(child)).sum());
///         }
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let tree = device.upload(warpline::Tree::from_parents(&[warpline::NO_NODE, 0, 0], &[1.0, 2.0, 3.0])?)?;
/// let mut sums = device.zeros(tree.len())?;
/// device.launch(children_sums(), tree.len(), (&tree, &mut sums))?;
/// assert_eq!(sums.download()?, [5.0, 0.0, 0.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TreeRef<T> {
    block: Slice<u8>,
    len: u32,
    name_bytes: u32,
    values: core::marker::PhantomData<T>,
}

impl<T: Pod> TreeRef<T> {
    /// Views `block` as a forest.
    ///
    /// # Safety
    /// `block` is aligned to 16 bytes and has this layout, whose values are of type `T`.
    #[doc(hidden)]
    pub unsafe fn from_block(block: Slice<u8>, layout: Layout) -> Self {
        let (len, name_bytes) = (layout.nodes() as u32, layout.names().len() as u32);
        Self { block, len, name_bytes, values: core::marker::PhantomData }
    }

    /// The number of nodes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether there are no nodes.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The nodes without a parent, in order.
    #[inline(always)]
    pub fn roots(self) -> Slice<u32> {
        self.section(Section::Children).part(0, self.section(Section::ChildStarts).read(0) as usize)
    }

    /// The parent of `node`, unless it is a root.
    #[inline(always)]
    #[track_caller]
    pub fn parent(self, node: u32) -> Option<u32> {
        Some(self.section(Section::Parents).read(node as usize)).filter(|&parent| parent != NO_NODE)
    }

    /// The children of `node`, in order.
    #[inline(always)]
    #[track_caller]
    pub fn children(self, node: u32) -> Slice<u32> {
        part(self.section(Section::Children), self.section(Section::ChildStarts), node)
    }

    /// The indices of `node` and all its descendants.
    #[inline(always)]
    #[track_caller]
    pub fn subtree(self, node: u32) -> Range<u32> {
        node..self.section(Section::Ends).read(node as usize)
    }

    /// The name of `node` in UTF-8; empty if it has none.
    #[inline(always)]
    #[track_caller]
    pub fn name(self, node: u32) -> Slice<u8> {
        let names = self.layout().names();
        // SAFETY: the pool is part of the block.
        let pool = unsafe { self.block.part_unchecked(names.start, self.name_bytes as usize) };
        part(pool, self.section(Section::NameStarts), node)
    }

    /// The value of `node`.
    #[inline(always)]
    #[track_caller]
    pub fn value(self, node: u32) -> T {
        self.values().read(node as usize)
    }

    /// The value of every node.
    #[inline(always)]
    pub fn values(self) -> Slice<T> {
        // SAFETY: the values are part of the block, at a multiple of 16 bytes.
        unsafe { Slice::from_raw_parts(self.block.address() + self.layout().values().start, self.len()) }
    }

    /// The index of `node` in the input from which the forest was built.
    #[inline(always)]
    #[track_caller]
    pub fn input_index(self, node: u32) -> u32 {
        self.section(Section::InputIndices).read(node as usize)
    }

    /// Whether `node` is in the subtree of `ancestor`. A node is its own ancestor.
    #[inline(always)]
    #[track_caller]
    pub fn is_ancestor(self, ancestor: u32, node: u32) -> bool {
        self.section(Section::Ends).check_index(node as usize);
        self.subtree(ancestor).contains(&node)
    }

    /// The deepest node whose subtree holds both, unless they are in different trees. Takes O(log depth).
    #[inline(always)]
    #[track_caller]
    pub fn lowest_common_ancestor(self, a: u32, b: u32) -> Option<u32> {
        let (parents, jumps) = (self.section(Section::Parents), self.section(Section::Jumps));
        parents.check_index(a.max(b) as usize);
        let read = |section: Slice<u32>| move |node: u32| section.read(node as usize);
        Some(layout::lowest_common_ancestor(a, b, read(parents), read(jumps))).filter(|&node| node != NO_NODE)
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        Layout::new(self.len, size_of::<T>() as u32, self.name_bytes)
    }

    #[inline(always)]
    fn section(self, section: Section) -> Slice<u32> {
        let words = self.layout().section(section);
        // SAFETY: the section is part of the block, which is aligned.
        unsafe { Slice::from_raw_parts(self.block.address() + 4 * words.start, words.end - words.start) }
    }
}

/// The items from one start to the next.
#[inline(always)]
#[track_caller]
pub(crate) fn part<T: Pod>(items: Slice<T>, starts: Slice<u32>, index: u32) -> Slice<T> {
    let (start, end) = (starts.read(index as usize), starts.read(index as usize + 1));
    items.part(start as usize, end.wrapping_sub(start) as usize)
}

// SAFETY: the layout is C's, and `block` is the only memory.
unsafe impl<T: Pod> Param for TreeRef<T> {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("tree").holding(Footprint::value::<T>());

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.block.regions(visit);
    }
}
