//! One declaration for a kernel's PTX entry, its emulator entry and its typed handle.

use core::ffi::c_void;

use bytemuck::Pod;

use crate::matrix::MatrixSpan;
use crate::signature::Footprint;
use crate::slice::space::{Global, ReadOnly};
use crate::slice::{Slice, SliceMut, Span};

/// Declares kernels.
///
/// On the GPU, `fn name(a: A, b: B) { .. }` becomes the PTX entry `name`. On the host it becomes
/// `fn name() -> Kernel<(A, B)>`, whose result goes to `Device::launch`. Parameters are
/// [`Param`]s: at most twelve, of at most 4096 bytes together. See the [crate] for an example.
///
/// A launch on a GPU fails if the kernel is not in its package's library, or if the size or alignment
/// of a parameter or of its elements differs between the two builds of that library.
///
/// A reference is no parameter, because the GPU cannot follow it:
///
/// ```compile_fail,E0277
/// warpline_device::kernel! { fn first(values: &'static [f32]) {} }
/// ```
///
/// A kernel may be an `unsafe fn`. Whoever gets its handle then answers for every launch of it:
///
/// ```compile_fail,E0133
/// warpline_device::kernel! { unsafe fn unchecked() {} }
/// let handle = unchecked();
/// ```
#[macro_export]
macro_rules! kernel {
    ($($kernels:tt)*) => {
        $crate::__kernels! { [$crate::__embedded_ptx!()] $($kernels)* }
    };
}

/// Any number of kernels, after the [`Ptx`] that holds them.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernels {
    ($ptx:tt) => {};
    ($ptx:tt $(#[$meta:meta])* $vis:vis fn $name:ident $params:tt $body:block $($rest:tt)*) => {
        $crate::__kernel! { $ptx $(#[$meta])* $vis [] [] $name $params $body }
        $crate::__kernels! { $ptx $($rest)* }
    };
    ($ptx:tt $(#[$meta:meta])* $vis:vis unsafe fn $name:ident $params:tt $body:block $($rest:tt)*) => {
        $crate::__kernel! { $ptx $(#[$meta])* $vis [unsafe] [] $name $params $body }
        $crate::__kernels! { $ptx $($rest)* }
    };
}

/// The [`Ptx`] of the calling crate. `warpline_builder::embed` sets the flag and the variable.
#[doc(hidden)]
#[macro_export]
macro_rules! __embedded_ptx {
    () => {{
        #[cfg(warpline_ptx)]
        let ptx = $crate::internal::Ptx::Crate(::core::include_str!(::core::env!("WARPLINE_PTX")));
        #[cfg(not(warpline_ptx))]
        let ptx = $crate::internal::Ptx::Missing;
        ptx
    }};
}

/// One kernel. The last list has the types as which it reads untyped memory.
#[cfg(target_os = "cuda")]
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    (
        [$ptx:expr] $(#[$meta:meta])* $vis:vis [$($unsafety:tt)?] $untyped:tt
        $name:ident($($param:ident: $type:ty),* $(,)?) $body:block
    ) => {
        $(#[$meta])*
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions, clippy::too_many_arguments)]
        $vis $($unsafety)? extern "ptx-kernel" fn $name($($param: $type),*) {
            $crate::internal::mark_signature::<{ $crate::__signature!([$($unsafety)?] $name [$($type),*] $untyped) }>();
            $body
        }
    };
}

/// One kernel. The last list has the types as which it reads untyped memory.
#[cfg(not(target_os = "cuda"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    (
        [$ptx:expr] $(#[$meta:meta])* $vis:vis [$($unsafety:tt)?] $untyped:tt
        $name:ident($($param:ident: $type:ty),* $(,)?) $body:block
    ) => {
        $(#[$meta])*
        #[allow(unexpected_cfgs, clippy::type_complexity)]
        $vis $($unsafety)? fn $name() -> $crate::Kernel<($($type,)*)> {
            #[inline]
            $($unsafety)? fn __run(($($param,)*): ($($type,)*)) $body
            // An item, so that `cargo check` evaluates it too.
            const __SIGNATURE: ::core::primitive::u64 =
                $crate::__signature!([$($unsafety)?] $name [$($type),*] $untyped);
            let entry = $crate::internal::Entry { name: ::core::stringify!($name), signature: __SIGNATURE, ptx: $ptx };
            // SAFETY: the entry and `__run` come from this one declaration.
            unsafe { $crate::Kernel::new(entry, __run) }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __signature {
    ([$($unsafety:tt)?] $name:ident [$($type:ty),*] [$($untyped:ty),*]) => {
        $crate::internal::signature(
            ::core::concat!(
                ::core::module_path!(), $(";", ::core::stringify!($unsafety),)? ";", ::core::stringify!($name)
                $(, ";", ::core::stringify!($type))* $(, ";", ::core::stringify!($untyped))*
            ),
            // Cargo sets the first for programs and examples, and the second for tests and benchmarks.
            ::core::option_env!("CARGO_BIN_NAME").is_none() && ::core::option_env!("CARGO_TARGET_TMPDIR").is_none(),
            &[$(<$type as $crate::Param>::FOOTPRINT),*],
            &[$($crate::internal::Footprint::value::<$untyped>()),*],
        )
    };
}

/// Where a kernel's PTX entry is.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The entry's name.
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

/// A handle to a kernel whose parameters are the tuple `P`. [`kernel!`] makes these.
#[derive(Clone, Copy)]
pub struct Kernel<P> {
    entry: Entry,
    run: unsafe fn(P),
}

impl<P: Params> Kernel<P> {
    /// # Safety
    /// `entry` takes the parameters `P`, and both it and `run` are safe to launch with any.
    #[doc(hidden)]
    pub unsafe fn new(entry: Entry, run: unsafe fn(P)) -> Self {
        Self { entry, run }
    }

    /// The name of the kernel's PTX entry.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    #[doc(hidden)]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Runs one thread of the kernel on the emulator.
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

/// Global memory that a parameter gives the kernel.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The first byte.
    pub address: usize,
    /// The number of bytes.
    pub bytes: usize,
    /// Whether the kernel may write it.
    pub writable: bool,
}

impl Region {
    fn of<T: Pod, S: crate::space::Space>(span: Span<T, S>, writable: bool) -> Self {
        Self { address: span.address(), bytes: span.as_bytes().len(), writable }
    }
}

/// A type that a kernel can take: any [`Pod`] value, or one of this crate's views of global memory.
///
/// # Safety
/// The type has the same layout on the host and the GPU. Only warpline implements this trait.
#[diagnostic::on_unimplemented(
    note = "a kernel takes `Pod` values, and views such as `Slice` and `SliceMut`"
)]
pub unsafe trait Param: Copy + 'static {
    #[doc(hidden)]
    const FOOTPRINT: Footprint;

    #[doc(hidden)]
    fn regions(&self, visit: &mut dyn FnMut(Region));
}

// SAFETY: a `Pod` has a fixed layout, and both sides are 64-bit and little-endian.
unsafe impl<T: Pod> Param for T {
    const FOOTPRINT: Footprint = Footprint::value::<T>();

    fn regions(&self, _: &mut dyn FnMut(Region)) {}
}

// SAFETY: a span is two words in C's layout.
unsafe impl<T: Pod> Param for Slice<T> {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("slice").holding(Footprint::value::<T>());

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        visit(Region::of::<T, ReadOnly>(*self, false));
    }
}

// SAFETY: a span is two words in C's layout.
unsafe impl<T: Pod> Param for SliceMut<T> {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("mutable slice").holding(Footprint::value::<T>());

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        visit(Region::of::<T, Global>(*self, true));
    }
}

// SAFETY: a span and three words in C's layout.
unsafe impl<T: Pod, S: crate::space::Space> Param for MatrixSpan<T, S>
where
    Span<T, S>: Param,
{
    const FOOTPRINT: Footprint = Footprint::of::<Self>("matrix").holding(Span::<T, S>::FOOTPRINT);

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.cells().regions(visit);
    }
}

const _: () = assert!(size_of::<Slice<u8>>() == 16, "warpline needs a 64-bit target");
const _: () = assert!(cfg!(target_endian = "little"), "warpline needs a little-endian target");

/// A kernel's parameters: a tuple of up to twelve [`Param`]s.
///
/// # Safety
/// Only warpline implements this trait.
pub unsafe trait Params: Copy + 'static {
    #[doc(hidden)]
    fn regions(&self, visit: &mut dyn FnMut(Region));

    /// Visits a pointer to each parameter that the PTX entry has, which excludes those without bytes.
    #[doc(hidden)]
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void));
}

macro_rules! tuples {
    () => { tuples!(@); };
    ($first:ident $($rest:ident)*) => { tuples!(@ $first $($rest)*); tuples!($($rest)*); };
    (@ $($name:ident)*) => {
        #[allow(non_snake_case, unused_variables)]
        // SAFETY: both methods visit the fields in the order of the declaration.
        unsafe impl<$($name: Param),*> Params for ($($name,)*) {
            fn regions(&self, visit: &mut dyn FnMut(Region)) {
                let ($($name,)*) = self;
                $(Param::regions($name, visit);)*
            }

            fn pointers(&self, visit: &mut dyn FnMut(*const c_void)) {
                let ($($name,)*) = self;
                $(if size_of::<$name>() > 0 {
                    visit(core::ptr::from_ref($name).cast());
                })*
            }
        }
    };
}
tuples!(A B C D E F G H I J K L);
