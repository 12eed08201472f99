//! The GPU that a kernel is built for. `#[cfg(target_feature = "compute_80")]` and its like say the same.

/// A generation of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each name is its number")]
pub enum ComputeCapability {
    Compute35,
    Compute37,
    Compute50,
    Compute52,
    Compute53,
    Compute60,
    Compute61,
    Compute62,
    Compute70,
    Compute72,
    Compute75,
    Compute80,
}

impl ComputeCapability {
    /// The newest of these that the kernel is built for. That is at least 7.5, which the host gives too.
    #[inline(always)]
    pub fn from_cuda_arch_env() -> Self {
        if cfg!(target_feature = "sm_80") { Self::Compute80 } else { Self::Compute75 }
    }
}
