//! Running out of memory anywhere is a failure like any other: one line, the status 1 and no file left over.

use std::fmt;
use std::io::{self, Cursor, Write};
use std::panic;

use warpline::internal::{EndingAllocator, end_process};

use crate::output;

#[global_allocator]
static ALLOCATOR: EndingAllocator = EndingAllocator(|bytes| {
    give_up(format_args!("out of memory: {bytes} more bytes do not fit on the host"));
});

/// Parts of what rayon and the standard library panic with when a thread gets no stack.
const NO_THREAD: [&str; 2] = ["ThreadPoolBuildError", "alternative stack"];

/// What a new thread needs does not come from the allocator, so its lack shows as a panic or an abort.
pub fn watch_threads() {
    #[cfg(target_os = "linux")]
    warpline::internal::on_abort_for_memory(no_thread);
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if NO_THREAD.iter().any(|part| message.contains(part)) => no_thread(),
        _ => usual(panic),
    }));
}

fn no_thread() {
    end_process(&|| {
        give_up(format_args!("out of memory or threads: cannot start a thread; lower RAYON_NUM_THREADS"))
    });
}

/// Cleans up and says why, without the heap.
fn give_up(cause: fmt::Arguments) {
    output::remove_unfinished();
    let mut line = Cursor::new([0; 200]);
    let _ = writeln!(line, "warpline: {cause}");
    let _ = io::stderr().write_all(&line.get_ref()[..line.position() as usize]);
}
