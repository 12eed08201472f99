//! The macros with which a family declares its PTX and its kernels.

// The GPU build of a user's crate holds no family.
#![cfg_attr(target_os = "cuda", allow(unused_macros))]

/// Declares `PTX`, the text of the family's file.
///
/// Only the handles of the family's kernels refer to it. So the linker leaves it out of a program that
/// launches none of them.
macro_rules! family_ptx {
    ($file:literal) => {
        /// This family's kernels, as `cargo ptx build` compiled them.
        #[cfg(not(target_os = "cuda"))]
        pub static PTX: &str = include_str!($file);
        #[cfg(target_os = "cuda")]
        const PTX: () = ();
    };
}

/// [`kernel!`](crate::kernel!) for a family's kernels, whose handles carry the `PTX` that is in scope.
macro_rules! family_kernel {
    ($($kernels:tt)*) => {
        $crate::__kernels! { [$crate::internal::Ptx::Family(PTX)] $($kernels)* }
    };
}
