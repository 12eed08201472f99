//! A GPU's primary context, and what all its streams share.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Mutex;

use super::Pinned;
use super::bindings::{self, Handle, PoolProperties};
use super::capture::Retired;
use super::driver::{call, gpu_count};
use super::modules::Modules;
use super::staging::StagingPool;
use crate::error::{Error, Result, ensure};
use crate::sys::lock;

/// The compute capability that the PTX is written for.
const OLDEST_GPU: (i32, i32) = (7, 5);

/// One GPU. Opening it is slow, so it stays open until the process ends.
///
/// The primary context is the one that the CUDA runtime, cust and cudarc use, so memory is common to all.
pub(in crate::runtime) struct Context {
    pub index: usize,
    pub description: String,
    pub multiprocessors: usize,
    /// The most shared memory that a block can have.
    pub(super) shared_bytes: i32,
    /// Where stream-ordered allocations come from, if the GPU has them.
    pub(super) pool: Option<Handle>,
    pub(super) modules: Modules,
    pub(super) staging: StagingPool,
    pub(super) spare_pages: Mutex<Vec<Pinned>>,
    /// From the smallest to the largest.
    pub(in crate::runtime) spare_buffers: Mutex<Vec<Pinned>>,
    pub(super) retired: Mutex<Vec<Retired>>,
    raw: Handle,
}

// SAFETY: the driver's handles may be used from any thread, and the rest is behind locks.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// Keeps a context current on this thread, and then restores the one before it.
pub(super) struct Current {
    pushed: bool,
    thread_bound: PhantomData<*const ()>,
}

impl Context {
    pub fn get(index: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Context>> = Mutex::new(Vec::new());
        let count = gpu_count()?;
        if index >= count {
            return Err(Error::NoGpu {
                reason: format!("there is no gpu:{index}; the last one is gpu:{}", count - 1),
            });
        }
        let mut open = lock(&OPEN);
        if let Some(context) = open.iter().find(|context| context.index == index) {
            return Ok(context);
        }
        let context = Box::leak(Box::new(Self::open(index)?));
        open.push(context);
        Ok(context)
    }

    /// # Safety
    /// `stream` is valid. A default stream stands for that of the thread's current context.
    pub(super) unsafe fn of_stream(stream: Handle) -> Result<&'static Self> {
        gpu_count()?;
        let (mut raw, mut device) = (null_mut(), 0);
        // SAFETY: the caller vouches for the stream, and so for its context.
        unsafe {
            call!(cuStreamGetCtx(stream, &mut raw))?;
            let _current = Current::enter(raw)?;
            call!(cuCtxGetDevice(&mut device))?;
        }
        let context = Self::get(device as usize)?;
        ensure!(
            context.raw == raw,
            "the stream is not of the primary context of gpu:{device}, which warpline uses"
        );
        Ok(context)
    }

    fn open(index: usize) -> Result<Self> {
        let (mut device, mut name, mut memory, mut raw) = (0, [0u8; 256], 0, null_mut());
        // SAFETY: the driver has started, and each call writes only through the pointers that it gets.
        unsafe {
            call!(cuDeviceGet(&mut device, index as i32))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
            call!(cuDeviceTotalMem_v2(&mut memory, device))?;
        }
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: as above.
            unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value)
        };
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        let major = attribute(bindings::DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(bindings::DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if (major, minor) < OLDEST_GPU {
            let reason = format!(
                "gpu:{index} ({name}) is sm_{major}{minor}, and warpline needs sm_75 (Turing) or later"
            );
            return Err(Error::NoGpu { reason });
        }
        let multiprocessors = attribute(bindings::DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
        let shared_bytes = attribute(bindings::DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let has_pools = attribute(bindings::DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
        // SAFETY: as above.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut raw, device))? };

        let description = format!("{name}, sm_{major}{minor}, {} GiB", memory >> 30);
        let (modules, staging, spare_pages, spare_buffers, retired) = Default::default();
        let mut context = Self {
            index,
            description,
            multiprocessors,
            shared_bytes,
            pool: None,
            modules,
            staging,
            spare_pages,
            spare_buffers,
            retired,
            raw,
        };
        if has_pools {
            let _current = context.enter()?;
            // A pool reserves much address space, which `ulimit -v` can refuse. Plain allocations still work.
            context.pool = create_pool(device, memory as u64 / 8).ok();
        }
        Ok(context)
    }

    pub(super) fn raw(&self) -> Handle {
        self.raw
    }

    /// Makes this the calling thread's context until the result is dropped.
    pub(super) fn enter(&self) -> Result<Current> {
        // SAFETY: the context is retained and never released.
        unsafe { Current::enter(self.raw) }
    }

    /// Gives the driver back what our pool holds idle.
    pub fn trim_pool(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the pool is never destroyed.
        self.pool.map_or(Ok(()), |pool| unsafe { call!(cuMemPoolTrimTo(pool, 0)) })
    }

    /// The GPU's free memory, and what our pool holds idle.
    pub fn free_memory(&self) -> Result<usize> {
        let _current = self.enter()?;
        let (mut free, mut total, mut reserved, mut used) = (0, 0, 0u64, 0u64);
        // SAFETY: the calls write integers of these sizes.
        unsafe {
            call!(cuMemGetInfo_v2(&mut free, &mut total))?;
            if let Some(pool) = self.pool {
                call!(cuMemPoolGetAttribute(
                    pool,
                    bindings::MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                    &mut reserved
                ))?;
                call!(cuMemPoolGetAttribute(pool, bindings::MEMPOOL_ATTR_USED_MEM_CURRENT, &mut used))?;
            }
        }
        Ok(free + reserved.saturating_sub(used) as usize)
    }
}

/// A pool of our own, which keeps up to `keep` freed bytes. The default pool keeps none past a wait.
fn create_pool(device: i32, mut keep: u64) -> Result<Handle> {
    let mut pool = null_mut();
    let properties = PoolProperties {
        allocation_type: bindings::MEM_ALLOCATION_TYPE_PINNED,
        location_type: bindings::MEM_LOCATION_TYPE_DEVICE,
        location_id: device,
        ..PoolProperties::default()
    };
    // SAFETY: the first call writes one handle, and the threshold is a 64-bit integer.
    unsafe {
        call!(cuMemPoolCreate(&mut pool, &properties))?;
        call!(cuMemPoolSetAttribute(pool, bindings::MEMPOOL_ATTR_RELEASE_THRESHOLD, &mut keep))?;
    }
    Ok(pool)
}

impl Current {
    /// # Safety
    /// `context` outlives the result.
    unsafe fn enter(context: Handle) -> Result<Self> {
        let mut current = null_mut();
        // SAFETY: passed on to the caller.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current != context {
                call!(cuCtxPushCurrent_v2(context))?;
            }
        }
        Ok(Self { pushed: current != context, thread_bound: PhantomData })
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: this undoes the push in `enter`, on the same thread.
            unsafe { bindings::cuCtxPopCurrent_v2(&mut null_mut()) };
        }
    }
}
