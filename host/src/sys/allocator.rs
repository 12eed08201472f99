//! An allocator that lets a program end in good order when memory runs out, where Rust would abort it.

use std::cell::Cell;

thread_local! {
    /// Whether the caller deals with a failed allocation.
    static FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// Runs an allocation that reports its own failure, such as `try_reserve`. Outside this function, a
/// failure ends the command line's process.
pub fn fallibly<R>(allocate: impl FnOnce() -> R) -> R {
    let outer = FALLIBLE.replace(true);
    let result = allocate();
    FALLIBLE.set(outer);
    result
}

#[cfg(feature = "cli")]
pub mod ending {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::cell::Cell;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::time::Duration;

    /// The system's allocator. If it has no room for so many bytes, the function is called, and then the
    /// process ends with the status 1.
    pub struct EndingAllocator(pub fn(usize));

    impl EndingAllocator {
        #[inline]
        fn checked(&self, start: *mut u8, bytes: usize) -> *mut u8 {
            if start.is_null() && !super::FALLIBLE.get() {
                end_process(&|| self.0(bytes));
            }
            start
        }
    }

    // SAFETY: `System` does all the work, and `end_process` does not unwind.
    unsafe impl GlobalAlloc for EndingAllocator {
        #[inline]
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promises are those that `System` needs.
            self.checked(unsafe { System.alloc(layout) }, layout.size())
        }

        #[inline]
        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            // SAFETY: as above.
            self.checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
        }

        #[inline]
        unsafe fn realloc(&self, start: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
            // SAFETY: as above.
            self.checked(unsafe { System.realloc(start, layout, bytes) }, bytes)
        }

        #[inline]
        unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
            // SAFETY: as above.
            unsafe { System.dealloc(start, layout) }
        }
    }

    /// Runs `last_words` and ends the process with the status 1, without running anything else. Of several
    /// threads only the first speaks. If it runs out of memory in doing so, the process ends there.
    #[cold]
    pub fn end_process(last_words: &dyn Fn()) -> ! {
        static ENDING: AtomicBool = AtomicBool::new(false);
        thread_local! {
            static SPEAKING: Cell<bool> = const { Cell::new(false) };
        }
        if !SPEAKING.replace(true) {
            while ENDING.swap(true, Relaxed) {
                std::thread::sleep(Duration::from_secs(1));
            }
            std::mem::forget(std::panic::catch_unwind(std::panic::AssertUnwindSafe(last_words)));
        }
        // SAFETY: the call has no conditions.
        unsafe { libc::_exit(1) }
    }
}
