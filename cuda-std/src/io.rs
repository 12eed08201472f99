//! Printing from a kernel, and assertions that say what failed.
//!
//! `print!` and `println!` take what the standard library's do, and on the host they are those.
//!
//! A GPU collects what its threads print in a buffer of 1 MiB, and loses the oldest text when that is full. The
//! driver writes it to standard output at the next wait. The text of one call stays in one piece.

#[cfg(target_os = "cuda")]
unsafe extern "C" {
    /// The driver's `printf`, whose arguments lie one after the other at `valist`.
    pub fn vprintf(format: *const u8, valist: *const core::ffi::c_void) -> i32;

    /// The driver's report of a failed assertion, which fails the launch. The strings end in a zero.
    pub fn __assertfail(
        message: *const u8,
        file: *const u8,
        line: u32,
        function: *const u8,
        char_size: usize,
    );
}

#[cfg(target_os = "cuda")]
#[doc(hidden)]
#[inline(never)]
pub fn print(text: core::fmt::Arguments) {
    let mut text = alloc::fmt::format(text);
    text.push('\0');
    // The text is an argument, so that a `%` in it stays one.
    let arguments = [text.as_ptr()];
    // SAFETY: both strings end in a zero.
    unsafe { vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()) };
}

/// Prints to the host's standard output, as the standard library's `print!` does. See [`io`](crate::io).
#[cfg(target_os = "cuda")]
#[macro_export]
macro_rules! print {
    ($($text:tt)*) => {
        $crate::__private::print(::core::format_args!($($text)*))
    };
}

/// [`print!`], with a line break at the end.
#[cfg(target_os = "cuda")]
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
