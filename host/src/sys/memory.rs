//! Large allocations of host memory.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use bytemuck::Pod;

use super::allocator::fallibly;

/// The host has no room for an allocation of this many bytes.
#[derive(Debug)]
pub struct NoMemory(pub u128);

/// A `Vec` of zeros whose pages are not touched yet, or an error if there is no memory for it.
pub fn host_vec<T: Pod>(len: usize) -> Result<Vec<T>, NoMemory> {
    let mut values = fallibly(|| bytemuck::try_zeroed_vec::<T>(len))
        .map_err(|()| NoMemory(len as u128 * size_of::<T>() as u128))?;
    prefer_huge_pages(values.as_mut_ptr().cast(), size_of_val(values.as_slice()));
    Ok(values)
}

/// Makes room for `more` elements, and in an empty vector for no more than those. Near the end of memory, it settles for
/// less than double.
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), NoMemory> {
    let len = vector.len();
    fallibly(|| vector.try_reserve(more).or_else(|_| vector.try_reserve_exact(more.max(len / 16))))
        .map_err(|_| NoMemory((len as u128 + more as u128) * size_of::<T>() as u128))
}

/// Whether address space that is never touched costs nothing: on Linux, unless `ulimit` counts it.
pub fn address_space_is_free() -> bool {
    #[cfg(target_os = "linux")]
    return [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().all(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes one `rlimit`.
        unsafe { libc::getrlimit(resource, &mut limit) == 0 && limit.rlim_cur == libc::RLIM_INFINITY }
    });
    #[cfg(not(target_os = "linux"))]
    false
}

/// Faulting in small pages takes longer than any of our operations on them.
fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes >= 2 * HUGE_PAGE {
        let skip = start.addr().wrapping_neg() % HUGE_PAGE;
        #[cfg(target_os = "linux")]
        // SAFETY: the range is ours, and the advice changes no content. A refusal is harmless.
        unsafe {
            libc::madvise(
                start.add(skip).cast(),
                (bytes - skip) / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            );
        }
        let _ = skip;
    }
}

/// Zeroed host memory, aligned as a GPU's allocations are.
pub struct Aligned {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: this owns its memory, as a `Box<[u8]>` does.
unsafe impl Send for Aligned {}
// SAFETY: as above.
unsafe impl Sync for Aligned {}

impl Aligned {
    pub const ALIGN: usize = 256;

    pub fn new(bytes: usize) -> Option<Self> {
        // With a small alignment the allocator can hand out untouched pages, so we align by hand.
        let layout = Layout::array::<u8>(bytes.checked_add(Self::ALIGN)?).ok()?;
        // SAFETY: the size is not 0.
        let start = NonNull::new(fallibly(|| unsafe { alloc::alloc_zeroed(layout) }))?;
        prefer_huge_pages(start.as_ptr(), layout.size());
        Some(Self { start, layout })
    }

    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance().next_multiple_of(Self::ALIGN)
    }
}

impl Drop for Aligned {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this pointer with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}
