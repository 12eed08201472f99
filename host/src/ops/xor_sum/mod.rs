//! The XOR/sum tree of bytes on a device.

mod cpu;
mod plan;

use warpline_device::kernels::xor_sum::LevelSpan;

use crate::error::{Result, ensure};
use crate::runtime::{Buffer, Device, View, ViewMut};

/// Every level of an XOR/sum tree, on a device. [`Device::xor_sum_levels`] makes one.
///
/// Level 0 holds the XORs, and the last level is the root. The tree of no bytes is the one level `[0]`.
#[derive(Debug)]
pub struct XorSumTree {
    bytes: Buffer<u8>,
    levels: Vec<LevelSpan>,
}

/// Lays out the levels above `len` bytes, each on a cache line of its own, and returns them with their room.
fn lay_out(len: usize) -> (Vec<LevelSpan>, usize) {
    let (mut levels, mut start, mut len) = (Vec::new(), 0, len.max(1));
    while levels.is_empty() || len > 1 {
        len = len.div_ceil(2);
        levels.push(LevelSpan { start, len });
        start += len.next_multiple_of(128);
    }
    (levels, start)
}

impl XorSumTree {
    /// The memory that the tree of `len` bytes takes.
    pub(crate) fn bytes_for(len: usize) -> usize {
        lay_out(len).1
    }

    /// The levels, from the XOR level to the root.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = View<'_, u8>> + DoubleEndedIterator {
        let view = |level: &LevelSpan| self.bytes.slice(level.start..level.start + level.len);
        self.levels.iter().map(move |level| view(level).expect("the levels lie in the buffer"))
    }

    /// Waits for queued work, and copies the levels to the host.
    pub fn download(&self) -> Result<Vec<Vec<u8>>> {
        self.levels().map(View::download).collect()
    }
}

impl Device {
    /// The root of the XOR/sum tree, in one pass. Waits for it.
    ///
    /// The lowest level XORs bytes `2i` and `2i + 1`. Each further level adds neighbours modulo 256,
    /// until one byte is left. A level of odd length is padded with 0, and no bytes give 0.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// assert_eq!(device.xor_sum(&device.upload(&[1, 3, 6, 2, 9])?)?, (1 ^ 3) + (6 ^ 2) + 9);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum<'a>(&self, input: impl Into<View<'a, u8>>) -> Result<u8> {
        let input = input.into();
        self.fetch(|root| self.xor_sum_into(input, root))
    }

    /// Queues [`xor_sum`](Self::xor_sum) into a single byte on the device.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let mut roots = device.zeros(2)?;
    /// device.xor_sum_into(&device.upload(b"abcd")?, roots.slice_mut(1..)?)?;
    /// assert_eq!(roots.download()?, [0, 10]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum_into<'a, 'b>(
        &self,
        input: impl Into<View<'a, u8>>,
        root: impl Into<ViewMut<'b, u8>>,
    ) -> Result<()> {
        let (input, root) = (input.into(), root.into());
        self.check_owns(input.device(), "the input")?;
        self.check_owns(root.device(), "the root")?;
        ensure!(root.len() == 1, "the root is 1 byte, not {}", root.len());
        if self.is_cpu() {
            root.host()[0] = cpu::root(input.host());
            return Ok(());
        }
        plan::root(self, input, root)
    }

    /// Every level of the [XOR/sum tree](Self::xor_sum).
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let tree = device.xor_sum_levels(&device.upload(b"abcde")?)?;
    /// assert_eq!(tree.download()?, [vec![3, 7, 101], vec![10, 101], vec![111]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum_levels<'a>(&self, input: impl Into<View<'a, u8>>) -> Result<XorSumTree> {
        let input = input.into();
        let (levels, room) = lay_out(input.len());
        let mut tree = XorSumTree { bytes: self.uninit(room)?, levels };
        self.xor_sum_levels_into(input, &mut tree).map(|()| tree)
    }

    /// [`xor_sum_levels`](Self::xor_sum_levels) into an existing tree. It allocates only if the
    /// input is longer than any that the tree has held.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let mut tree = device.xor_sum_levels(&device.upload(b"abcde")?)?;
    /// device.xor_sum_levels_into(&device.upload(b"abcd")?, &mut tree)?;
    /// assert_eq!(tree.download()?, [vec![3, 7], vec![10]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn xor_sum_levels_into<'a>(
        &self,
        input: impl Into<View<'a, u8>>,
        tree: &mut XorSumTree,
    ) -> Result<()> {
        let input = input.into();
        self.check_owns(input.device(), "the input")?;
        self.check_owns(tree.bytes.device(), "the tree")?;
        let (levels, room) = lay_out(input.len());
        if room > tree.bytes.len() {
            tree.bytes = self.uninit(room)?;
        }
        tree.levels = levels;
        if input.is_empty() {
            tree.bytes.slice_mut(..1)?.fill_zero()
        } else if self.is_cpu() {
            cpu::levels(input.host(), tree.bytes.view_mut().host(), &tree.levels);
            Ok(())
        } else {
            plan::levels(self, input, tree.bytes.view_mut(), &tree.levels)
        }
    }
}
