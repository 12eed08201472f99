//! The statics that stand for shared memory on the host, and of which the process has just one copy.
//!
//! The linker collects them. A kernel that may use one runs a block at a time.

/// A static's module, address and size.
pub struct SharedStatic(&'static str, *mut u8, usize);

// SAFETY: this only holds the address.
unsafe impl Sync for SharedStatic {}

inventory::collect!(SharedStatic);

impl SharedStatic {
    /// Describes the static at this address.
    pub const fn new<T>(module: &'static str, address: *mut T) -> Self {
        Self(module, address.cast(), size_of::<T>())
    }

    /// Visits the address and size of each static in the crate of `module`, or in every crate.
    pub fn visit(module: Option<&str>, visit: &mut dyn FnMut(*mut u8, usize)) {
        for &Self(own, address, bytes) in inventory::iter::<Self> {
            if module.is_none_or(|module| module.split("::").next() == own.split("::").next()) {
                visit(address, bytes);
            }
        }
    }
}
