//! Printing from a kernel, and assertions that say what failed.
//!
//! A GPU collects what its threads print in a buffer of 1 MiB, and loses the oldest text when that is full. The
//! driver writes it to standard output at the next wait. The text of one call stays in one piece.

use core::fmt::Arguments;

#[cfg(target_os = "cuda")]
unsafe extern "C" {
    /// The driver's `printf`, whose arguments lie one after the other at `valist`.
    pub fn vprintf(format: *const u8, valist: *const core::ffi::c_void) -> i32;
}

#[doc(hidden)]
#[inline(never)]
pub fn print(text: Arguments) {
    #[cfg(not(target_os = "cuda"))]
    std::print!("{text}");
    #[cfg(target_os = "cuda")]
    {
        let mut text = alloc::fmt::format(text);
        text.push('\0');
        // The text is an argument, so that a `%` in it stays one.
        let arguments = [text.as_ptr()];
        // SAFETY: both strings end in a zero.
        unsafe { vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()) };
    }
}

/// Prints to the host's standard output, as the standard library's `print!` does. See [`io`](crate::io).
#[macro_export]
macro_rules! print {
    ($($text:tt)*) => {
        $crate::__private::print(::core::format_args!($($text)*))
    };
}

/// [`print!`], with a line break at the end.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($text:tt)*) => { $crate::print!("{}\n", ::core::format_args!($($text)*)) };
}

/// Fails the launch unless two values are equal. The driver then prints both, with the line, block and thread.
#[macro_export]
macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => { $crate::__compare!($left, ==, $right, $($($message)*)?) };
}

/// Fails the launch if two values are equal, as [`assert_eq!`] does if they are not.
#[macro_export]
macro_rules! assert_ne {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => { $crate::__compare!($left, !=, $right, $($($message)*)?) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __compare {
    ($left:expr, $operator:tt, $right:expr,) => {
        $crate::__compare!($left, $operator, $right, "{}", ::core::stringify!($left $operator $right))
    };
    ($left:expr, $operator:tt, $right:expr, $($message:tt)+) => {
        match (&$left, &$right) {
            (left, right) if *left $operator *right => {}
            (left, right) => $crate::__private::device::internal::fail_at(
                const { $crate::__private::c_string(::core::concat!(::core::file!(), "\0")) },
                ::core::line!(),
                ::core::format_args!("{} (left: {:?}, right: {:?})", ::core::format_args!($($message)+), left, right),
            ),
        }
    };
}

#[doc(hidden)]
pub const fn c_string(text: &str) -> &core::ffi::CStr {
    let Ok(text) = core::ffi::CStr::from_bytes_until_nul(text.as_bytes()) else {
        panic!("the text has no zero")
    };
    text
}
