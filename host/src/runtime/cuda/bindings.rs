//! The functions, types and constants of `cuda.h` that warpline uses.
//!
//! Every value that the driver returns is a plain integer here. Each new driver adds result codes, and
//! receiving one as a Rust enum that lacks it would be undefined behaviour.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// A context, stream, event, pool, module, function, graph or node.
pub type Handle = *mut c_void;

pub const SUCCESS: u32 = 0;
pub const ERROR_OUT_OF_MEMORY: u32 = 2;
pub const ERROR_NO_DEVICE: u32 = 100;
pub const ERROR_NOT_FOUND: u32 = 500;

pub const DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: u32 = 16;
pub const DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: u32 = 75;
pub const DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: u32 = 76;
pub const DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: u32 = 97;
pub const DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: u32 = 115;
pub const EVENT_DEFAULT: u32 = 0;
pub const EVENT_DISABLE_TIMING: u32 = 2;
pub const FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: u32 = 0;
pub const FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: u32 = 1;
pub const FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
pub const GRAPH_USER_OBJECT_MOVE: u32 = 1;
pub const JIT_ERROR_LOG_BUFFER: u32 = 5;
pub const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;
pub const MEM_ALLOCATION_TYPE_PINNED: u32 = 1;
pub const MEM_LOCATION_TYPE_DEVICE: u32 = 1;
pub const MEMHOSTALLOC_PORTABLE: u32 = 1;
pub const MEMHOSTALLOC_DEVICEMAP: u32 = 2;
pub const MEMORYTYPE_HOST: u32 = 1;
pub const MEMORYTYPE_DEVICE: u32 = 2;
pub const MEMPOOL_ATTR_RELEASE_THRESHOLD: u32 = 4;
pub const MEMPOOL_ATTR_RESERVED_MEM_CURRENT: u32 = 5;
pub const MEMPOOL_ATTR_USED_MEM_CURRENT: u32 = 7;
pub const STREAM_CAPTURE_MODE_RELAXED: u32 = 2;
pub const STREAM_CAPTURE_STATUS_NONE: u32 = 0;
pub const STREAM_NON_BLOCKING: u32 = 1;
pub const STREAM_PER_THREAD: Handle = std::ptr::without_provenance_mut(2);
pub const USER_OBJECT_NO_DESTRUCTOR_SYNC: u32 = 1;

/// `CUmemPoolProps`.
#[derive(Default)]
#[repr(C)]
pub struct PoolProperties {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location_type: u32,
    pub location_id: i32,
    /// Windows' security attributes, the greatest size, and reserved bytes. Zeros are the defaults.
    pub rest: [u64; 9],
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Copy2d {
    pub source: CopyEnd,
    pub destination: CopyEnd,
    pub width: usize,
    pub height: usize,
}

/// The fields of `CUDA_MEMCPY2D` that start with `src`, or those that start with `dst`.
#[derive(Default)]
#[repr(C)]
pub struct CopyEnd {
    pub origin: [usize; 2],
    pub memory_type: u32,
    pub host: *mut c_void,
    pub device: u64,
    pub array: Handle,
    pub pitch: usize,
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
pub struct KernelNode {
    pub function: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub params: *mut *mut c_void,
    /// Other ways to give the parameters and the function, which are null.
    pub unused: [usize; 3],
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub struct FillNode {
    pub address: u64,
    pub pitch: usize,
    pub value: u32,
    pub element_bytes: u32,
    pub width: usize,
    pub height: usize,
}

const _: () = assert!(size_of::<PoolProperties>() == 88 && size_of::<Copy2d>() == 128);
const _: () = assert!(size_of::<KernelNode>() == 72 && size_of::<FillNode>() == 40);

/// The driver, which stays loaded until the process ends. Some systems have it under only one of its names.
static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    let names: &[&str] = if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so", "libcuda.so.1"] };
    // SAFETY: loading the driver runs only its own initialisers.
    names.iter().find_map(|name| unsafe { Library::new(*name) }.ok())
});

pub fn is_installed() -> bool {
    LIBRARY.is_some()
}

/// The address of a driver function, if the driver has it.
fn find(name: &str) -> Option<unsafe extern "system" fn()> {
    // SAFETY: the caller gives the function its real type before any call.
    unsafe { LIBRARY.as_ref()?.get(name) }.ok().map(|symbol| *symbol)
}

/// Declares driver functions. Each is looked up at its first call, and fails if the driver lacks it.
macro_rules! functions {
    ($($(#[$meta:meta])* fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        $(#[$meta])*
        pub unsafe fn $name($($parameter: $type),*) -> u32 {
            type Unknown = unsafe extern "system" fn();
            type Function = unsafe extern "system" fn($($type),*) -> u32;
            static FUNCTION: LazyLock<Option<Unknown>> = LazyLock::new(|| find(stringify!($name)));
            let Some(function) = *FUNCTION else { return ERROR_NOT_FOUND };
            // SAFETY: `cuda.h` gives the function this type, and the caller keeps to its documentation.
            unsafe { std::mem::transmute::<Unknown, Function>(function)($($parameter),*) }
        }
    )*};
}

functions! {
    fn cuInit(flags: u32);
    fn cuDriverGetVersion(version: *mut i32);
    fn cuGetErrorString(code: u32, text: *mut *const c_char);

    fn cuDeviceGetCount(count: *mut i32);
    fn cuDeviceGet(device: *mut i32, index: i32);
    fn cuDeviceGetName(name: *mut c_char, len: i32, device: i32);
    fn cuDeviceGetAttribute(value: *mut i32, attribute: u32, device: i32);
    fn cuDeviceTotalMem_v2(bytes: *mut usize, device: i32);
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: i32);

    fn cuCtxGetCurrent(context: *mut Handle);
    fn cuCtxGetDevice(device: *mut i32);
    fn cuCtxPushCurrent_v2(context: Handle);
    fn cuCtxPopCurrent_v2(context: *mut Handle);

    fn cuStreamCreate(stream: *mut Handle, flags: u32);
    fn cuStreamDestroy_v2(stream: Handle);
    fn cuStreamGetCtx(stream: Handle, context: *mut Handle);
    fn cuStreamGetCaptureInfo_v2(
        stream: Handle, status: *mut u32, id: *mut u64, graph: *mut Handle, nodes: *mut *const Handle, count: *mut usize
    );
    fn cuStreamSynchronize(stream: Handle);
    fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: u32);
    fn cuThreadExchangeStreamCaptureMode(mode: *mut u32);

    fn cuEventCreate(event: *mut Handle, flags: u32);
    fn cuEventDestroy_v2(event: Handle);
    fn cuEventRecord(event: Handle, stream: Handle);
    fn cuEventQuery(event: Handle);
    fn cuEventSynchronize(event: Handle);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: Handle, end: Handle);

    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemHostAlloc(pointer: *mut *mut c_void, bytes: usize, flags: u32);
    fn cuMemFreeHost(pointer: *mut c_void);
    fn cuMemPoolCreate(pool: *mut Handle, properties: *const PoolProperties);
    fn cuMemPoolGetAttribute(pool: Handle, attribute: u32, value: *mut u64);
    fn cuMemPoolSetAttribute(pool: Handle, attribute: u32, value: *mut u64);
    fn cuMemPoolTrimTo(pool: Handle, bytes_to_keep: usize);
    fn cuMemAllocFromPoolAsync(address: *mut u64, bytes: usize, pool: Handle, stream: Handle);
    fn cuMemFreeAsync(address: u64, stream: Handle);

    fn cuMemsetD8Async(address: u64, byte: u8, bytes: usize, stream: Handle);
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: Handle);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle);
    #[cfg(feature = "cli")]
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle);
    fn cuMemcpy2DAsync_v2(copy: *const Copy2d, stream: Handle);

    fn cuGraphCreate(graph: *mut Handle, flags: u32);
    fn cuGraphDestroy(graph: Handle);
    fn cuGraphAddKernelNode_v2(node: *mut Handle, graph: Handle, before: *const Handle, count: usize, what: *const KernelNode);
    fn cuGraphAddMemsetNode(
        node: *mut Handle, graph: Handle, before: *const Handle, count: usize, what: *const FillNode, context: Handle
    );
    fn cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle, flags: u64);
    fn cuGraphExecDestroy(executable: Handle);
    fn cuGraphExecKernelNodeSetParams_v2(executable: Handle, node: Handle, what: *const KernelNode);
    fn cuGraphExecMemsetNodeSetParams(executable: Handle, node: Handle, what: *const FillNode, context: Handle);
    fn cuGraphLaunch(executable: Handle, stream: Handle);
    fn cuGraphRetainUserObject(graph: Handle, object: Handle, count: u32, flags: u32);
    fn cuUserObjectCreate(
        object: *mut Handle, data: *mut c_void, destroy: unsafe extern "system" fn(*mut c_void), count: u32, flags: u32
    );

    fn cuModuleLoadDataEx(module: *mut Handle, image: *const c_void, count: u32, options: *mut u32, values: *mut *mut c_void);
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut i32, attribute: u32, function: Handle);
    fn cuFuncSetAttribute(function: Handle, attribute: u32, value: i32);
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut i32, function: Handle, threads: i32, shared: usize);
    fn cuLaunchKernel(
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared: u32, stream: Handle, params: *mut *mut c_void, extra: *mut *mut c_void
    );
}
