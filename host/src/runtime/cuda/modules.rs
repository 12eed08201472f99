//! Loading PTX on first use, and finding its entries.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Mutex;

use warpline_device::internal::{Entry, Ptx};

use super::Context;
use super::bindings::{self, Handle};
use super::driver::call;
use crate::error::{Error, Result};
use crate::runtime::shape::too_much_shared;
use crate::sys::lock;

/// The entry `name` of a family's PTX, after the family's header.
///
/// A family may hold dozens of kernels, and the driver takes up to 0.3 s to compile each.
fn cut_out(family: &str, name: &str) -> Option<String> {
    const ENTRY: &str = ".visible .entry ";
    let header = &family[..family.find(ENTRY)?];
    let own = &family[family.find(&format!("{ENTRY}{name}("))?..];
    Some(format!("{header}{}\n}}\n", &own[..own.find("\n}")?]))
}

/// The name of the entry with this signature. It is not the kernel's own if another kernel has that too.
fn name_of(ptx: &str, signature: u64) -> Option<&str> {
    let (before, _) = ptx.split_once(&format!("// warpline_signature {signature};"))?;
    before.rsplit_once(".entry ")?.1.split('(').next()
}

#[derive(Default)]
pub(super) struct Modules {
    /// Locked while the driver compiles, which must not hold up the launches of other kernels.
    by_text: Mutex<HashMap<Cow<'static, str>, Handle>>,
    /// Keyed by the PTX's address and the entry's signature, so that a warm launch hashes no text.
    functions: Mutex<HashMap<(usize, u64), Handle>>,
    /// The dynamic shared memory that each function may have, if a launch has asked for any.
    shared_limits: Mutex<HashMap<Handle, u32>>,
}

impl Context {
    /// The context must be current.
    pub(super) fn function(&self, entry: Entry) -> Result<Handle> {
        let failed = |message: String| Error::Kernel { kernel: entry.name.into(), message };
        let (Ptx::Crate(ptx) | Ptx::Family(ptx)) = entry.ptx else {
            let remedy =
                "call `warpline_builder::embed()` in its build.rs, with a toolchain that can make PTX";
            return Err(failed(format!("its crate holds no PTX; {remedy}")));
        };
        let key = (ptx.as_ptr().addr(), entry.signature);
        if let Some(&function) = lock(&self.modules.functions).get(&key) {
            return Ok(function);
        }
        let text: Cow<str> = match entry.ptx {
            Ptx::Family(_) => cut_out(ptx, entry.name).unwrap_or_default().into(),
            _ => ptx.into(),
        };
        let Some(name) = name_of(&text, entry.signature) else {
            return Err(failed(
                "the PTX lacks it; declare it in the package's library, for the GPU too".into(),
            ));
        };
        let name = CString::new(name).map_err(|error| failed(error.to_string()))?;
        let mut by_text = lock(&self.modules.by_text);
        let module = match by_text.get(&text) {
            Some(&module) => module,
            None => {
                let module = load(&text, failed)?;
                *by_text.entry(text).or_insert(module)
            }
        };
        let mut function = null_mut();
        // SAFETY: the module is never unloaded, and the name is a C string.
        unsafe { call!(cuModuleGetFunction(&mut function, module, name.as_ptr())) }?;
        lock(&self.modules.functions).insert(key, function);
        Ok(function)
    }

    /// Lets launches of `function` have `bytes` of dynamic shared memory. Unasked, the driver allows a block 48 KiB.
    pub(super) fn allow_shared(&self, entry: Entry, function: Handle, bytes: u32) -> Result<()> {
        let mut limits = lock(&self.modules.shared_limits);
        let limit = match limits.get(&function) {
            Some(&limit) => limit,
            // SAFETY: the function is valid, and the first call writes one integer.
            None => unsafe {
                let mut arrays = 0;
                call!(cuFuncGetAttribute(&mut arrays, bindings::FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))?;
                // All that is left, so that one thread's small launch cannot lower it for another's large one.
                let limit = self.shared_bytes - arrays;
                call!(cuFuncSetAttribute(
                    function,
                    bindings::FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    limit
                ))?;
                *limits.entry(function).or_insert(limit as u32)
            },
        };
        if bytes > limit {
            let message = too_much_shared(bytes as usize, limit as usize);
            return Err(Error::Kernel { kernel: entry.name.into(), message });
        }
        Ok(())
    }

    /// How many blocks of `threads` threads the GPU runs of `entry` at once.
    pub fn blocks_at_once(&self, entry: Entry, threads: u32) -> Result<usize> {
        let _current = self.enter()?;
        let (function, mut blocks) = (self.function(entry)?, 0);
        // SAFETY: the function is valid, and the call writes one integer.
        unsafe {
            call!(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, threads as i32, 0))?
        };
        Ok(blocks.max(1) as usize * self.multiprocessors)
    }
}

/// Has the driver compile PTX, which it caches on disk.
fn load(ptx: &str, bad_ptx: impl Fn(String) -> Error) -> Result<Handle> {
    let text = CString::new(ptx).map_err(|error| bad_ptx(error.to_string()))?;
    let (mut module, mut log) = (null_mut(), [0u8; 1024]);
    let mut options = [bindings::JIT_ERROR_LOG_BUFFER, bindings::JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), without_provenance_mut(log.len() - 1)];
    // SAFETY: the text is a C string, and the log has the size that is given.
    let loaded = unsafe {
        call!(cuModuleLoadDataEx(
            &mut module,
            text.as_ptr().cast(),
            2,
            options.as_mut_ptr(),
            values.as_mut_ptr()
        ))
    };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
    match loaded {
        Ok(()) => Ok(module),
        // The other errors, such as a lack of memory or an earlier fault, are not this kernel's.
        Err(error @ Error::Driver { code: 200 | 218 | 222, .. }) => {
            Err(bad_ptx(format!("{error} {}", log.replace('\n', "; ")).trim_end().into()))
        }
        Err(error) => Err(error),
    }
}
