//! The three devices, their memory, and launching kernels on them. Nothing here knows an operation.
//!
//! Each module uses only those before it in this list:
//!
//! | module | job |
//! | --- | --- |
//! | `shape`, `pitched` | plain descriptions of a launch's threads, and of rows of bytes |
//! | `cuda`, `emulator` | running a kernel on a GPU, and on the host. Only `cuda` touches the driver |
//! | `allocation`, `mailbox` | untyped memory with its limit, and the words that kernels write for the host |
//! | `device`, `recording` | the handle that owns all of the above, and whether its work goes into a graph |
//! | `memory` | typed buffers and views, and transfers |
//! | `args`, `launch`, `fetch`, `graph`, `interop` | typed launches, small results, replays, and other libraries' memory |

mod allocation;
mod args;
mod cuda;
mod device;
mod emulator;
mod fetch;
mod graph;
mod interop;
mod launch;
mod mailbox;
mod memory;
mod pitched;
mod recording;
mod shape;

pub use args::{Arg, Args, RawPointer};
pub(crate) use args::{Sealed, memory_args};
pub use device::{Counters, Device, DeviceKind};
pub use graph::{Graph, Replay};
pub use interop::Mark;
#[cfg(feature = "cudarc")]
pub use interop::{CudarcMut, CudarcRef};
pub(crate) use memory::Scratch;
pub use memory::{Buffer, PinnedBuffer, View, ViewMut};
pub use shape::Launch;
