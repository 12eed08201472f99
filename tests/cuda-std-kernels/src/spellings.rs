//! Less usual ways to declare a kernel, which must compile for both targets.

use cuda_std::prelude::*;

#[kernel]
#[unsafe(export_name = "exported")]
pub unsafe fn declared(out: *mut u32) {
    *out = 1;
}

#[kernel]
pub unsafe fn conditional(
    #[cfg(false)] _first: NoSuchType,
    #[cfg(true)] values: &[u32],
    #[cfg(false)] _second: NoSuchType,
    out: *mut u32,
) {
    *out = values[0];
}

#[kernel]
pub unsafe fn outlives<'short, 'long>(short: &'short u32, long: &'long u32, out: *mut u32)
where
    'long: 'short,
{
    *out = short + long;
}

#[kernel]
pub unsafe fn prints_through_the_prelude(value: u32) {
    print!("{value}");
    println!();
}
