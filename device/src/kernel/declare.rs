//! The macros that turn one declaration into a kernel's PTX entry, its host code and its typed handle.

/// Declares kernels. [`#[kernel]`](crate::prelude::kernel) does the same for one function, and takes more kinds
/// of parameters.
///
/// On the GPU, `fn name(a: A, b: B) { .. }` becomes the PTX entry `name`. On the host it becomes
/// `fn name() -> Kernel<(A, B)>`, whose result goes to `Device::launch`. Parameters are
/// [`Param`](crate::Param)s: at most 32, of at most 4096 bytes together. See the [crate] for an example.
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
        #[unsafe(export_name = $crate::__entry_symbol!($name))]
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
            #[$crate::internal::host_code($crate)]
            #[inline]
            $($unsafety)? fn __run(($($param,)*): ($($type,)*)) $body
            // An item, so that `cargo check` evaluates it too.
            const __SIGNATURE: ::core::primitive::u64 =
                $crate::__signature!([$($unsafety)?] $name [$($type),*] $untyped);
            let entry = $crate::internal::Entry { name: ::core::stringify!($name), signature: __SIGNATURE, ptx: $ptx };
            // SAFETY: the entry and `__run` come from this one declaration.
            unsafe { $crate::Kernel::new(entry, |params| $crate::__each_thread!(__run(params)), $crate::__own_statics!()) }
        }
    };
}

/// Runs a kernel's function for the running thread, and for each that may follow it.
#[doc(hidden)]
#[macro_export]
macro_rules! __each_thread {
    ($call:expr) => {
        loop {
            $call;
            if !$crate::internal::next_thread() {
                break;
            }
        }
    };
}

/// The shared statics of the calling crate.
#[doc(hidden)]
#[macro_export]
macro_rules! __own_statics {
    () => {
        |visit| {
            $crate::internal::SharedStatic::visit(::core::option::Option::Some(::core::module_path!()), visit)
        }
    };
}

/// A name that no other module's kernel has. `warpline-builder` shortens it as far as it stays unique.
#[doc(hidden)]
#[macro_export]
macro_rules! __entry_symbol {
    ($name:ident) => {
        ::core::concat!("warpline_entry ", ::core::module_path!(), "::", ::core::stringify!($name))
    };
}

/// Puts together what an attribute has prepared for both targets, which it cannot tell apart itself.
/// The user's code occurs once, so that an editor knows which copy it is looking at.
#[cfg(target_os = "cuda")]
#[doc(hidden)]
#[macro_export]
macro_rules! __for_target {
    (item { $($item:tt)* }) => { $($item)* };
    (gpu { $($gpu:tt)* } host $host:tt) => { $($gpu)* };
    (attributes { $($attributes:tt)* } function { $($function:tt)* } handle $head:tt $tail:tt) => {
        $($attributes)* $($function)*
    };
}

/// Puts together what an attribute has prepared for both targets.
#[cfg(not(target_os = "cuda"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __for_target {
    (item { $($item:tt)* }) => { #[$crate::internal::host_code($crate)] $($item)* };
    (gpu $gpu:tt host { $($host:tt)* }) => { $($host)* };
    (attributes { $($attributes:tt)* } function { $($function:tt)* } handle { $($head:tt)* } { $($tail:tt)* }) => {
        $($attributes)* $($head)* {
            #[$crate::internal::host_code($crate)]
            $($function)*
            $($tail)*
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
