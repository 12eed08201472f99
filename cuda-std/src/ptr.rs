//! The memory spaces behind a pointer. The host has just one, so these functions panic there.

#[cfg(target_os = "cuda")]
use warpline_device::internal as device;

/// A kind of GPU memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    /// What all threads can read and write.
    Global,
    /// A block's own.
    Shared,
    /// What all threads can read through the constant cache.
    Constant,
    /// A thread's own.
    Local,
}

/// Whether a pointer points into `address_space`.
///
/// # Safety
/// The pointer is valid.
#[crate::gpu_only]
#[inline(always)]
pub unsafe fn is_in_address_space<T>(ptr: *const T, address_space: AddressSpace) -> bool {
    match address_space {
        AddressSpace::Global => device::is_global(ptr.cast()),
        AddressSpace::Shared => device::is_shared(ptr.cast()),
        AddressSpace::Constant => device::is_constant(ptr.cast()),
        AddressSpace::Local => device::is_local(ptr.cast()),
    }
}

/// A pointer's address within its memory space, for inline assembly. Rust cannot follow the result.
///
/// # Safety
/// The pointer is valid, and points into `address_space`.
#[crate::gpu_only]
#[inline(always)]
pub unsafe fn convert_generic_to_specific_address_space<T>(
    ptr: *const T,
    address_space: AddressSpace,
) -> *const T {
    core::ptr::without_provenance(match address_space {
        AddressSpace::Global => device::to_global(ptr.cast()),
        AddressSpace::Shared => device::to_shared(ptr.cast()),
        AddressSpace::Constant => device::to_constant(ptr.cast()),
        AddressSpace::Local => device::to_local(ptr.cast()),
    })
}

/// The ordinary pointer for an address within a memory space.
///
/// # Safety
/// The address is valid in `address_space`.
#[crate::gpu_only]
#[inline(always)]
pub unsafe fn convert_specific_address_space_to_generic<T>(
    ptr: *const T,
    address_space: AddressSpace,
) -> *const T {
    match address_space {
        AddressSpace::Global => device::from_global(ptr.addr()).cast(),
        AddressSpace::Shared => device::from_shared(ptr.addr()).cast(),
        AddressSpace::Constant => device::from_constant(ptr.addr()).cast(),
        AddressSpace::Local => device::from_local(ptr.addr()).cast(),
    }
}
