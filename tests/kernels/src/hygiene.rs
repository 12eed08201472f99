//! The macros, in a module that lacks or redefines the standard names.

#![no_implicit_prelude]
#![allow(non_camel_case_types, dead_code, unused_macros)]

use ::warpline_device::{SliceMut, kernel, shared_array};

struct u64;
struct Some;
struct None;

macro_rules! shadow {
    ($($name:ident)*) => {$(
        macro_rules! $name {
            () => {};
        }
    )*};
}

mod shadowed {
    use super::*;

    shadow!(concat env include_str module_path option_env stringify);

    kernel! {
        /// Writes 7.
        pub fn seven(out: SliceMut<u32>) {
            let cell = shared_array![u32; 1];
            cell.write(0, 7);
            out.write(0, cell.read(0));
        }
    }

    /// Writes 8, or its cosine.
    #[::warpline_device::prelude::kernel]
    pub fn eight(is_plain: bool, _unused: &[u8], out: SliceMut<f32>) {
        out.write(0, if is_plain { 8.0 } else { ::warpline_device::Float::cos(8.0) });
    }
}

pub use shadowed::{eight, seven};
