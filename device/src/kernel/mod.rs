//! A kernel's handle, which ties its PTX entry to its code for the host.

mod declare;
pub mod param;
mod params;

pub use params::{Param, Params, Region};

/// Where a kernel's PTX entry is.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The kernel's name.
    pub name: &'static str,
    /// Tells the declaration from another of the same name, or from itself with other layouts.
    pub signature: u64,
    /// The text that holds the entry.
    pub ptx: Ptx,
}

/// The PTX that goes with a kernel.
#[derive(Clone, Copy)]
pub enum Ptx {
    /// The kernel's crate embeds none, so only the emulator can run it.
    Missing,
    /// All kernels of a user's crate, which may share functions and data.
    Crate(&'static str),
    /// One of warpline's families. Its entries share nothing, so the driver can compile one alone.
    Family(&'static str),
}

/// A handle to a kernel whose parameters are the tuple `P`. [`#[kernel]`](crate::prelude::kernel) and
/// [`kernel!`](crate::kernel!) make these.
#[derive(Clone, Copy)]
pub struct Kernel<P> {
    entry: Entry,
    run: unsafe fn(P),
    shared_statics: SharedStatics,
}

/// Visits the address and size of each static that stands for shared memory on the host.
pub type SharedStatics = fn(&mut dyn FnMut(*mut u8, usize));

/// One list of types and constants that a generic kernel is compiled for.
#[diagnostic::on_unimplemented(
    message = "the kernel is not compiled for these types and constants",
    note = "add them to `#[kernel(instances(..))]`"
)]
pub trait Instance {
    /// That instance's PTX entry.
    const ENTRY: Entry;
}

// Without the bound on `P`, so that a kernel with too many parameters for warpline still compiles for cust.
#[doc(hidden)]
impl<P> Kernel<P> {
    /// # Safety
    /// `entry` takes the parameters `P`, and both it and `run` are safe to launch with any.
    pub unsafe fn new(entry: Entry, run: unsafe fn(P), shared_statics: SharedStatics) -> Self {
        Self { entry, run, shared_statics }
    }

    pub fn shared_statics(&self) -> SharedStatics {
        self.shared_statics
    }
}

impl<P: Params> Kernel<P> {
    /// The same kernel, taken from `ptx` on a GPU. This is for a kernel crate that does not embed its PTX,
    /// because another crate's `build.rs` compiles it.
    ///
    /// # Safety
    /// `ptx` is what `warpline-builder` made of the kernel's crate, in its present version.
    #[must_use]
    pub unsafe fn with_ptx(self, ptx: &'static str) -> Self {
        Self { entry: Entry { ptx: Ptx::Crate(ptx), ..self.entry }, ..self }
    }

    /// The kernel's name. Its PTX entry has that too, unless another kernel of the crate shares it.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    #[doc(hidden)]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Runs the thread that the host has switched to, and those that may follow it.
    #[doc(hidden)]
    pub fn emulate(&self, params: P) {
        // SAFETY: whoever made the handle vouched for it.
        unsafe { (self.run)(params) }
    }
}

impl<P> core::fmt::Debug for Kernel<P> {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        f.debug_tuple("Kernel").field(&self.entry.name).finish()
    }
}
