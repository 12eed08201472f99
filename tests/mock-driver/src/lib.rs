//! A stand-in for libcuda, for testing warpline's use of the driver without a GPU.
//!
//! Its memory is the host's, and its kernels do nothing. It is as strict and as late as the driver's
//! documentation allows: a call in the wrong context fails, and queued work runs only when something
//! waits for it. [`mock_set`] takes these settings, with blanks between them:
//!
//! | setting | effect |
//! | --- | --- |
//! | `gpus=61,90` | GPUs of these compute capabilities |
//! | `version=11080` | the driver's version |
//! | `busy=0` | another process has this GPU |
//! | `pools=0` | no stream-ordered allocation |
//! | `pinned=4096` | the largest pinned allocation |
//! | `threads=64` | the most threads in a block of any kernel |
//! | `capturing=1` | every stream records a graph, so a thread may wait, allocate or free only in relaxed mode |
//! | `cuInit=100` | this function fails with this code |
//! | `*=700` | every function fails, as after a fault in a kernel |
#![allow(non_snake_case, missing_docs, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod state;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use state::{INVALID_CONTEXT, INVALID_HANDLE, OUT_OF_MEMORY, OUT_OF_RESOURCES, State, Status, Stream, Work};

static STATE: Mutex<State> = Mutex::new(State::new());

thread_local! {
    /// The thread's stack of contexts. A context's handle is its GPU's index plus 1.
    static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    /// The thread's `CUstreamCaptureMode`.
    static CAPTURE_MODE: Cell<u32> = const { Cell::new(0) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mock_set(settings: *const c_char) {
    // SAFETY: the caller passes a C string.
    let settings = unsafe { CStr::from_ptr(settings) }.to_string_lossy();
    let pairs = settings.split(' ').filter_map(|setting| setting.split_once('='));
    STATE.lock().unwrap().settings = pairs.map(|(name, value)| (name.into(), value.into())).collect();
}

/// Acts as if the captured graph was destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn mock_destroy_captured_graph() {
    let objects = std::mem::take(&mut STATE.lock().unwrap().user_objects);
    objects.into_iter().for_each(|(destroy, data)| destroy(data));
}

#[unsafe(no_mangle)]
pub extern "C" fn cuGetErrorString(_: u32, text: &mut *const c_char) -> u32 {
    *text = c"mock error".as_ptr();
    0
}

/// The error of a function that the thread may not call during a capture.
fn refusal_in_capture(state: &State, function: &str) -> Option<u32> {
    const RELAXED: u32 = 2;
    let refused = [
        "cuEventQuery",
        "cuEventSynchronize",
        "cuStreamSynchronize",
        "cuMemHostAlloc",
        "cuMemAlloc_v2",
        "cuMemFreeHost",
        "cuMemFree_v2",
    ];
    (state.setting("capturing").is_some() && CAPTURE_MODE.get() != RELAXED && refused.contains(&function))
        .then_some(900)
}

fn current() -> Result<usize, u32> {
    CONTEXTS.with_borrow(|stack| stack.last().copied()).ok_or(INVALID_CONTEXT)
}

fn stream(state: &mut State, handle: usize) -> Result<&mut Stream, u32> {
    let stream = state.streams.get_mut(&handle).ok_or(INVALID_HANDLE)?;
    if stream.context == current()? { Ok(stream) } else { Err(INVALID_CONTEXT) }
}

/// `CUDA_MEMCPY2D`'s source, or its destination.
#[repr(C)]
pub struct Side {
    origin: [usize; 2],
    memory_type: u32,
    host: usize,
    device: usize,
    array: usize,
    pitch: usize,
}

impl Side {
    fn row(&self, row: usize) -> usize {
        row * self.pitch + if self.memory_type == 1 { self.host } else { self.device }
    }
}

#[repr(C)]
pub struct Pitched(Side, Side, usize, usize);

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub struct FillNode {
    to: usize,
    pitch: usize,
    value: u32,
    element_bytes: u32,
    width: usize,
    height: usize,
}

impl FillNode {
    fn range(&self) -> (usize, usize) {
        (self.to, self.width * self.height * self.element_bytes as usize)
    }
}

/// Declares driver functions. Their bodies may use the state, and `?` with an error code.
macro_rules! driver {
    ($state:ident; $($name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_variables, clippy::redundant_closure_call)]
        pub extern "C" fn $name($($parameter: $type),*) -> u32 {
            let $state = &mut *STATE.lock().unwrap();
            let lost = $state.setting("*").filter(|_| !stringify!($name).starts_with("cuCtx"));
            let failure = lost.or($state.setting(stringify!($name))).or(refusal_in_capture($state, stringify!($name)));
            failure.or_else(|| (|| -> Status { $body; Ok(()) })().err()).unwrap_or(0)
        }
    )*};
}

driver! {
    state;
    cuDriverGetVersion(version: &mut u32) { *version = state.setting("version").unwrap_or(13_000) }
    cuInit(_: u32) {}
    cuDeviceGetCount(count: &mut u32) { *count = state.gpus().len() as u32 }
    cuDeviceGet(device: &mut u32, index: u32) { *device = index }
    cuDeviceGetName(name: &mut [u8; 5], _: u32, _: u32) { *name = *b"Mock\0" }
    cuDeviceTotalMem_v2(bytes: &mut usize, _: u32) { *bytes = 1 << 30 }
    cuDeviceGetAttribute(value: &mut i32, attribute: u32, device: u32) {
        *value = match attribute {
            75 => state.gpus()[device as usize] / 10,
            76 => state.gpus()[device as usize] % 10,
            115 => state.setting("pools").unwrap_or(1) as i32,
            _ => 1,
        }
    }
    cuDevicePrimaryCtxRetain(context: &mut usize, device: u32) {
        *context = if state.setting("busy") == Some(device) { Err(46u32) } else { Ok(device as usize + 1) }?
    }

    cuCtxGetCurrent(context: &mut usize) { *context = current().unwrap_or(0) }
    cuCtxGetDevice(device: &mut u32) { *device = current()? as u32 - 1 }
    cuCtxPushCurrent_v2(context: usize) { CONTEXTS.with_borrow_mut(|stack| stack.push(context)) }
    cuCtxPopCurrent_v2(context: &mut usize) { *context = CONTEXTS.with_borrow_mut(Vec::pop).ok_or(INVALID_CONTEXT)? }

    cuStreamCreate(handle: &mut usize, _: u32) {
        *handle = state.new_handle()?;
        state.streams.insert(*handle, Stream { context: current()?, ..Stream::default() });
    }
    cuStreamGetCtx(handle: usize, context: &mut usize) { *context = state.streams.get(&handle).ok_or(INVALID_HANDLE)?.context }
    cuStreamGetCaptureInfo_v2(_: usize, status: &mut u32, _: usize, graph: &mut usize, _: usize, _: usize) {
        (*status, *graph) = (state.setting("capturing").unwrap_or(0), 1)
    }
    cuThreadExchangeStreamCaptureMode(mode: &mut u32) { *mode = CAPTURE_MODE.replace(*mode) }
    cuStreamSynchronize(handle: usize) {
        stream(state, handle)?;
        state.run(handle, usize::MAX)
    }
    cuStreamDestroy_v2(handle: usize) {
        state.run(handle, usize::MAX);
        state.streams.remove(&handle);
    }
    cuStreamWaitEvent(handle: usize, event: usize, _: u32) {
        let (other, amount) = state.events[&event];
        stream(state, handle)?.queue.push_back(Work::Wait(other, amount))
    }

    cuEventCreate(event: &mut usize, _: u32) {
        *event = current().and(state.new_handle())?;
        state.events.insert(*event, (0, 0));
    }
    cuEventRecord(event: usize, handle: usize) {
        let amount = stream(state, handle).map(|stream| stream.done + stream.queue.len())?;
        state.events.insert(event, (handle, amount));
    }
    cuEventQuery(event: usize) {
        let (handle, amount) = state.events[&event];
        if state.streams.get(&handle).is_some_and(|stream| stream.done < amount) { Err(600u32)? }
    }
    cuEventSynchronize(event: usize) {
        let (handle, amount) = state.events[&event];
        state.run(handle, amount)
    }
    cuEventElapsedTime(milliseconds: &mut f32, _: usize, _: usize) { *milliseconds = 1.0 }
    cuEventDestroy_v2(event: usize) { state.events.remove(&event) }

    cuMemGetInfo_v2(free: &mut usize, _: usize) { *free = current().map(|_| state.free_bytes())? }
    cuMemPoolCreate(pool: &mut usize, _: usize) { *pool = 1 }
    cuMemPoolSetAttribute(_: usize, _: u32, _: usize) {}
    cuMemPoolGetAttribute(_: usize, _: u32, value: &mut u64) { *value = 0 }
    cuMemPoolTrimTo(_: usize, _: usize) {}
    cuMemAllocFromPoolAsync(address: &mut usize, bytes: usize, _: usize, handle: usize) {
        stream(state, handle)?;
        *address = state.allocate(bytes)?
    }
    cuMemFreeAsync(address: usize, handle: usize) { stream(state, handle)?.queue.push_back(Work::Free(address)) }
    cuMemAlloc_v2(address: &mut usize, bytes: usize) { *address = current().and(state.allocate(bytes))? }
    cuMemFree_v2(address: usize) { current().map(|_| state.free(address))? }
    cuMemHostAlloc(address: &mut usize, bytes: usize, _: u32) {
        if state.setting("pinned").is_some_and(|most| bytes > most as usize) { Err(OUT_OF_MEMORY)? }
        *address = current().and(state.allocate(bytes))?
    }
    cuMemFreeHost(address: usize) { current().map(|_| state.free(address))? }

    cuMemsetD8Async(to: usize, value: u8, bytes: usize, handle: usize) {
        stream(state, handle)?.queue.push_back(Work::Fill { to, value, bytes })
    }
    cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, handle: usize) {
        stream(state, handle)?.queue.push_back(Work::Copy { to, from, bytes })
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, handle: usize) {
        stream(state, handle)?.queue.push_back(Work::Copy { to, from, bytes })
    }
    cuMemcpy2DAsync_v2(copy: &Pitched, handle: usize) {
        let &Pitched(ref from, ref to, bytes, rows) = copy;
        stream(state, handle)?.queue.extend((0..rows).map(|row| Work::Copy { to: to.row(row), from: from.row(row), bytes }))
    }

    cuGraphCreate(graph: &mut usize, _: u32) {
        *graph = state.new_handle()?;
        state.graphs.insert(*graph, Vec::new());
    }
    cuGraphAddKernelNode_v2(node: &mut usize, graph: usize, _: usize, _: usize, _: usize) { *node = state.add_node(graph, None)? }
    cuGraphAddMemsetNode(node: &mut usize, graph: usize, _: usize, _: usize, fill: &FillNode, _: usize) {
        *node = state.add_node(graph, Some(fill.range()))?
    }
    cuGraphInstantiateWithFlags(executable: &mut usize, graph: usize, _: u64) {
        *executable = state.new_handle()?;
        state.graphs.insert(*executable, state.graphs[&graph].clone());
    }
    cuGraphExecKernelNodeSetParams_v2(_: usize, _: usize, _: usize) {}
    cuGraphExecMemsetNodeSetParams(executable: usize, node: usize, fill: &FillNode, _: usize) {
        state.graphs.get_mut(&executable).ok_or(INVALID_HANDLE)?[node - 1] = Some(fill.range())
    }
    cuGraphLaunch(executable: usize, handle: usize) {
        let fills = state.graphs[&executable].clone().into_iter().flatten();
        stream(state, handle)?.queue.extend(fills.map(|(to, bytes)| Work::Fill { to, value: 0, bytes }))
    }
    cuGraphDestroy(graph: usize) { state.graphs.remove(&graph) }
    cuGraphExecDestroy(executable: usize) { state.graphs.remove(&executable) }
    cuUserObjectCreate(object: &mut usize, data: usize, destroy: extern "C" fn(usize), _: u32, _: u32) {
        *object = state.new_handle()?;
        state.user_objects.push((destroy, data))
    }
    cuGraphRetainUserObject(_: usize, _: usize, _: u32, _: u32) {}

    cuModuleLoadDataEx(module: &mut usize, _: usize, _: u32, _: usize, _: usize) { *module = current()? }
    cuModuleGetFunction(function: &mut usize, module: usize, _: usize) { *function = module }
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut u32, _: usize, _: u32, _: usize) { *blocks = 1 }
    cuFuncGetAttribute(value: &mut u32, attribute: u32, _: usize) {
        *value = if attribute == 0 { state.setting("threads").unwrap_or(1024) } else { 0 }
    }
    cuLaunchKernel(function: usize, _: u32, _: u32, _: u32, threads: u32, _: u32, _: u32, _: u32, handle: usize, _: usize, _: usize) {
        if function != stream(state, handle)?.context { Err(INVALID_HANDLE)? }
        if state.setting("threads").is_some_and(|most| threads > most) { Err(OUT_OF_RESOURCES)? }
    }
}
