//! How many threads a launch has.

/// The threads of a launch. A `usize` converts to [`Launch::for_items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    grid: [usize; 3],
    block: [u32; 3],
}

/// A launch within every GPU's limits.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Launch {
    /// No kernel can have too many registers for a block of this size.
    const THREADS: u32 = 256;

    /// At least one thread for each item, along x. The kernel must ignore an index past the last.
    pub fn for_items(items: usize) -> Self {
        Self::blocks(items.div_ceil(Self::THREADS as usize), Self::THREADS)
    }

    /// `blocks` blocks of `threads` threads, along x.
    pub fn blocks(blocks: usize, threads: u32) -> Self {
        Self { grid: [blocks, 1, 1], block: [threads, 1, 1] }
    }

    /// A grid and a block of up to three dimensions.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid: grid.map(|size| size as usize), block }
    }

    /// The launch, if it is within the limits.
    pub(super) fn shape(self) -> Result<Shape, String> {
        let Self { grid, block } = self;
        let threads: u128 = block.map(u128::from).iter().product();
        if !(1..=1024).contains(&threads) || block[2] > 64 {
            return Err(format!("a block of {block:?} is not 1 to 1024 threads with at most 64 along z"));
        }
        if grid[0] > i32::MAX as usize || grid[1].max(grid[2]) > usize::from(u16::MAX) {
            return Err(format!("a grid of {grid:?} exceeds the limit of [2147483647, 65535, 65535]"));
        }
        Ok(Shape { grid: grid.map(|size| size as u32), block })
    }
}

impl From<usize> for Launch {
    fn from(items: usize) -> Self {
        Self::for_items(items)
    }
}
