//! How a thread fails its launch.
//!
//! By default a failure is a trap, which costs a kernel nothing. With the builder's option for panic messages
//! it is a failed assertion, for which the driver prints the place, the block, the thread and the message.

use core::fmt::{Arguments, Write};
use core::panic::{Location, PanicInfo};

use crate::arch::OutOfBounds;

unsafe extern "C" {
    fn __assertfail(message: *const u8, file: *const u8, line: u32, function: *const u8, char_size: usize);
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    match info.location() {
        Some(place) if cfg!(warpline_panic_messages) => {
            fail_at(place.file_as_c_str(), place.line(), format_args!("{}", info.message()))
        }
        _ => trap(),
    }
}

#[inline(always)]
fn trap() -> ! {
    // SAFETY: a trap ends the launch, and the host gets an error.
    unsafe { core::arch::nvptx::trap() }
}

#[inline(always)]
#[cfg_attr(warpline_panic_messages, track_caller)]
pub fn out_of_bounds(start: usize, count: usize, len: usize) -> ! {
    if cfg!(warpline_panic_messages) {
        let place = Location::caller();
        fail_at(place.file_as_c_str(), place.line(), format_args!("{}", OutOfBounds { start, count, len }))
    }
    trap()
}

/// Fails the launch with a message, whatever the builder's options.
#[cold]
#[inline(never)]
pub fn fail_at(file: &core::ffi::CStr, line: u32, message: Arguments) -> ! {
    let mut text = Text { bytes: [0; 256], len: 0 };
    let _ = text.write_fmt(message);
    // SAFETY: the three strings end in a zero.
    unsafe { __assertfail(text.bytes.as_ptr(), file.as_ptr().cast(), line, c"kernel".as_ptr().cast(), 1) };
    trap()
}

/// A C string on the stack, because the heap may be what has failed. It keeps the characters that fit.
struct Text {
    bytes: [u8; 256],
    len: usize,
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        let fits = text.floor_char_boundary(self.bytes.len() - 1 - self.len);
        for (slot, byte) in self.bytes.iter_mut().skip(self.len).zip(text.bytes().take(fits)) {
            *slot = byte;
        }
        self.len += fits;
        if fits == text.len() { Ok(()) } else { Err(core::fmt::Error) }
    }
}
