//! Getting one small result to the host, which is quicker through the mailbox than by a download.

use bytemuck::Pod;
use warpline_device::internal::is_one_word;

use super::device::Device;
use super::mailbox::RESULT_BYTES;
use super::memory::ViewMut;
use crate::error::Result;

impl Device {
    /// Has `work` queue a kernel that writes one `T` after all its reads, waits for that, and returns it.
    ///
    /// The kernel must write the result with the device crate's `write_result`.
    pub(crate) fn fetch<T: Pod>(&self, mut work: impl FnMut(ViewMut<T>) -> Result<()>) -> Result<T> {
        const { assert!(size_of::<T>() <= RESULT_BYTES && align_of::<T>() <= RESULT_BYTES) };
        let mut result = T::zeroed();
        self.fetch_bytes(bytemuck::bytes_of_mut(&mut result), is_one_word::<T>(), &mut |out| {
            work(out.cast()?)
        })?;
        Ok(result)
    }

    fn fetch_bytes(
        &self,
        result: &mut [u8],
        is_one_word: bool,
        work: &mut dyn FnMut(ViewMut<u8>) -> Result<()>,
    ) -> Result<()> {
        self.check_outside_graph("an operation that waits for its result")?;
        // The CPU's operations run on rayon, whose threads must not wait for each other's locks.
        if self.cuda().is_none() {
            let mut out = self.scratch(result.len())?;
            work(out.view_mut())?;
            return out.view().download_into(result);
        }
        let pending = self.0.mailbox.reserve_result();
        // SAFETY: the room is large enough, and reserved for us.
        work(unsafe { ViewMut::from_raw_parts(self, pending.address(), result.len()) })?;
        self.start_download(result.len())?;
        if is_one_word && let Some(word) = pending.watch(result.len()) {
            result.copy_from_slice(&word.to_le_bytes()[..result.len()]);
            return self.take_fault();
        }
        self.wait().map(|()| pending.read(result))
    }
}
