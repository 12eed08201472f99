//! How many threads a launch has.

/// The threads of a launch. A `usize` converts to [`Launch::for_items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    grid: [usize; 3],
    block: [u32; 3],
    shared_bytes: usize,
}

/// A launch within every GPU's limits.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Shape {
    pub fn threads(self) -> usize {
        self.block.iter().product::<u32>() as usize
    }

    pub fn blocks(self) -> u64 {
        self.grid.map(u64::from).iter().product()
    }
}

impl Launch {
    /// No kernel can have too many registers for a block of this size.
    const THREADS: u32 = 256;
    /// The most shared memory that any GPU gives a block.
    const SHARED_BYTES: usize = 227 << 10;

    /// At least one thread for each item, along x. The kernel must ignore an index past the last.
    pub fn for_items(items: usize) -> Self {
        Self::blocks(items.div_ceil(Self::THREADS as usize), Self::THREADS)
    }

    /// `blocks` blocks of `threads` threads, along x.
    pub fn blocks(blocks: usize, threads: u32) -> Self {
        Self { grid: [blocks, 1, 1], block: [threads, 1, 1], shared_bytes: 0 }
    }

    /// A grid and a block of up to three dimensions.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid: grid.map(|size| size as usize), block, shared_bytes: 0 }
    }

    /// Gives each block `bytes` of dynamic shared memory, which [`warpline_device::dynamic_shared`] reaches.
    ///
    /// With the kernel's own arrays, a block may have 64 KiB on Turing, at least 99 KiB on later GPUs, and
    /// 227 KiB on an H100. The CPU and the emulator allow 227 KiB. A launch with more fails.
    #[must_use]
    pub fn shared_memory(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// The launch, if it is within the limits.
    pub(super) fn shape(self) -> Result<Shape, String> {
        let Self { grid, block, shared_bytes } = self;
        let threads: u128 = block.map(u128::from).iter().product();
        if !(1..=1024).contains(&threads) || block[2] > 64 {
            return Err(format!("a block of {block:?} is not 1 to 1024 threads with at most 64 along z"));
        }
        if grid[0] > i32::MAX as usize || grid[1].max(grid[2]) > usize::from(u16::MAX) {
            return Err(format!("a grid of {grid:?} exceeds the limit of [2147483647, 65535, 65535]"));
        }
        if shared_bytes > Self::SHARED_BYTES {
            return Err(too_much_shared(shared_bytes, Self::SHARED_BYTES));
        }
        Ok(Shape { grid: grid.map(|size| size as u32), block, shared_bytes: shared_bytes as u32 })
    }
}

pub(super) fn too_much_shared(bytes: usize, limit: usize) -> String {
    format!("{bytes} bytes of dynamic shared memory exceed the {limit} that a block can get; ask for less")
}

impl From<usize> for Launch {
    fn from(items: usize) -> Self {
        Self::for_items(items)
    }
}
