//! One piece of GPU work, which a stream queues at once or holds back for a graph.

use std::borrow::Cow;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::bindings::{self, FillNode, Handle, KernelNode};
use super::driver::call;
use crate::error::{Error, Result};
use crate::runtime::shape::Shape;

/// A slice counts as two parameters of an entry.
const MOST_PARAMS: usize = 2 * 32;

/// The parameters of a launch: some bytes, and where each parameter starts in them.
pub(in crate::runtime) struct Params<'a> {
    bytes: Cow<'a, [MaybeUninit<u8>]>,
    starts: [u16; MOST_PARAMS],
    count: usize,
}

impl<'a> Params<'a> {
    /// No parameters yet. They will all be parts of `whole`.
    pub fn within<T: ?Sized + Sync>(whole: &'a T) -> Self {
        // SAFETY: any value is that many bytes, each initialised or not. Parameters are `Copy`, so none changes.
        let bytes =
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(whole).cast(), size_of_val(whole)) };
        Self { bytes: bytes.into(), starts: [0; _], count: 0 }
    }

    pub fn push(&mut self, param: *const c_void) {
        let start = param.addr() - self.bytes.as_ptr().addr();
        assert!(start <= self.bytes.len(), "a parameter lies within its tuple");
        // A GPU refuses to compile a kernel with more than 32 KiB of parameters, so no such start is ever used.
        self.starts[self.count] = u16::try_from(start).unwrap_or(0);
        self.count += 1;
    }

    /// The driver only reads through these, and has copied the parameters when it returns.
    fn pointers(&self) -> [*mut c_void; MOST_PARAMS] {
        self.starts.map(|start| self.bytes.as_ptr().wrapping_add(start.into()).cast_mut().cast())
    }
}

pub(super) enum Step<'a> {
    Kernel { name: &'static str, function: Handle, shape: Shape, params: Params<'a> },
    Zero { address: usize, bytes: usize },
}

impl Step<'_> {
    pub fn into_owned(self) -> Step<'static> {
        match self {
            Self::Kernel { name, function, shape, params: Params { bytes, starts, count } } => {
                let params = Params { bytes: bytes.into_owned().into(), starts, count };
                Step::Kernel { name, function, shape, params }
            }
            Self::Zero { address, bytes } => Step::Zero { address, bytes },
        }
    }

    /// Whether a kernel's block is within its launch bounds and registers. The context must be current.
    pub fn fits(&self) -> bool {
        let Self::Kernel { function, shape, .. } = *self else { return true };
        let mut most = 0;
        // SAFETY: the function is valid, and the call writes one integer or, if it fails, none.
        unsafe {
            bindings::cuFuncGetAttribute(&mut most, bindings::FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)
        };
        shape.block.iter().product::<u32>() <= most as u32
    }

    /// # Safety
    /// The stream's context is current, and the step's memory is valid until the stream has run it.
    pub unsafe fn queue(&self, stream: Handle) -> Result<()> {
        match *self {
            Self::Kernel { name, function, shape, ref params } => {
                let Shape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared } = shape;
                let mut pointers = params.pointers();
                let (params, extra) = (pointers.as_mut_ptr(), null_mut());
                // SAFETY: passed on to the caller.
                unsafe {
                    call!(cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, params, extra))
                }
                .map_err(|error| match error {
                    Error::Driver { code: 1 | 701, message, .. } => Error::Kernel {
                        kernel: name.into(),
                        message: format!(
                            "a block of {:?} exceeds its launch bounds or registers: {message}",
                            shape.block
                        ),
                    },
                    other => other,
                })
            }
            // SAFETY: passed on to the caller.
            Self::Zero { address, bytes } => unsafe {
                call!(cuMemsetD8Async(address as u64, 0, bytes, stream))
            },
        }
    }

    /// Describes the step as the node of a graph, for the time of `with`.
    pub fn as_node<R>(&self, with: impl FnOnce(Node) -> R) -> R {
        match *self {
            Self::Kernel { function, shape: Shape { grid, block, shared_bytes }, ref params, .. } => {
                let mut pointers = params.pointers();
                let params = pointers.as_mut_ptr();
                with(Node::Kernel(&KernelNode {
                    function,
                    grid,
                    block,
                    shared_bytes,
                    params,
                    unused: [0; 3],
                }))
            }
            Self::Zero { address, bytes } => with(Node::Fill(&FillNode {
                address: address as u64,
                pitch: bytes,
                value: 0,
                element_bytes: 1,
                width: bytes,
                height: 1,
            })),
        }
    }
}

pub(super) enum Node<'a> {
    Kernel(&'a KernelNode),
    Fill(&'a FillNode),
}
