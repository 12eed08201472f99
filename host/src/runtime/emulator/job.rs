//! A launch, as the emulator and the CPU device get it.

use std::rc::Rc;
use std::sync::{Mutex, MutexGuard};

use warpline_device::internal::{Region, SharedStatics};

use super::POISON;
use crate::runtime::shape::Shape;
use crate::sys::lock;

/// A kernel with its parameters, whose types are erased.
pub(in crate::runtime) trait HostKernel: Sync {
    fn regions(&self, visit: &mut dyn FnMut(Region));
    fn shared_statics(&self) -> SharedStatics;
    /// Runs the thread that the machine has switched to, and those that may follow it.
    fn thread(&self) -> Rc<dyn Fn()>;
}

pub(in crate::runtime) struct Job<'a> {
    pub(super) shape: Shape,
    pub(super) kernel: &'a dyn HostKernel,
    /// Held if the kernel may use shared statics of which the process has just one copy. Only one block in
    /// the process can then be under way.
    statics: Option<MutexGuard<'static, ()>>,
}

impl<'a> Job<'a> {
    /// # Safety
    /// While the job exists, the memory of the kernel's parameters is host memory that the caller may use as
    /// their types say.
    pub unsafe fn new(shape: Shape, kernel: &'a dyn HostKernel) -> Self {
        static STATICS: Mutex<()> = Mutex::new(());
        let mut has_statics = false;
        kernel.shared_statics()(&mut |_, _| has_statics = true);
        Self { shape, kernel, statics: has_statics.then(|| lock(&STATICS)) }
    }

    pub(super) fn is_serial(&self) -> bool {
        self.statics.is_some()
    }

    /// How many blocks may be under way on one host thread.
    pub(super) fn blocks_at_once(&self) -> usize {
        if self.is_serial() { 1 } else { (2048 / self.shape.threads()).min(4) }
    }

    /// Shows a kernel that relies on a shared static's initial value, or on what an earlier block left there.
    pub(super) fn poison_statics(&self) {
        // SAFETY: these are writable statics that only kernels use, and the job holds the lock on them.
        self.kernel.shared_statics()(&mut |first, bytes| unsafe { first.write_bytes(POISON, bytes) });
    }
}
