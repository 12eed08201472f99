//! The *mailbox*: a few bytes that kernels write and the host reads without a transfer.
//!
//! It holds a word for faults, such as a bad index in device data, and room for one small result. For a GPU
//! it is pinned host memory. Kernels write its words with relaxed stores at system scope, the only scope that
//! includes the host, so the host may read them while kernels run.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use warpline_device::SliceMut;
use warpline_device::internal::{Faults, Region};

use super::cuda;
use crate::error::{Error, Result};
use crate::sys::lock;

/// The size and the alignment of the room for a result.
pub(super) const RESULT_BYTES: usize = 256;
/// What each byte of a result holds until a kernel writes it. A result may happen to have these bytes.
const UNWRITTEN: u8 = 0xA5;
/// How long the host watches for a result before it leaves the waiting to the driver.
const WATCH: Duration = Duration::from_micros(30);

#[derive(Default)]
#[repr(C, align(256))]
struct Words {
    result: [AtomicU64; RESULT_BYTES / 8],
    fault: AtomicU64,
    /// Unused for a GPU, whose tally is in its own memory.
    tally: AtomicU64,
}

enum Home {
    Host(Box<Words>),
    /// The GPU reaches the page at the same address as the host.
    Gpu {
        page: cuda::PinnedPage,
        tally: cuda::GpuMemory,
    },
}

pub(super) struct Mailbox {
    home: Home,
    /// The message for each fault code, from 1 on.
    messages: Mutex<Vec<&'static str>>,
    result_in_use: Mutex<()>,
    /// Whether a kernel that can report a fault was queued since the last wait for the whole stream.
    may_fault: AtomicBool,
}

impl Mailbox {
    pub fn on_host() -> Self {
        Self::new(Home::Host(Box::default()))
    }

    pub fn on_gpu(stream: &Arc<cuda::Stream>) -> Result<Self> {
        const { assert!(size_of::<Words>() <= cuda::PinnedPage::BYTES) };
        let page = cuda::PinnedPage::new(stream.context())?;
        let tally = cuda::GpuMemory::new(stream, size_of::<u64>())?;
        // A captured stream would clear the word at each launch of its graph, and not now.
        let beside = stream.is_captured()?.then(|| cuda::Stream::new(stream.context())).transpose()?;
        // SAFETY: the allocation is fresh, and has this size.
        unsafe { beside.as_ref().unwrap_or(stream).zero(tally.address(), size_of::<u64>())? };
        beside.map_or(Ok(()), |beside| beside.synchronize())?;
        Ok(Self::new(Home::Gpu { page, tally }))
    }

    fn new(home: Home) -> Self {
        let (messages, result_in_use, may_fault) = Default::default();
        Self { home, messages, result_in_use, may_fault }
    }

    fn words(&self) -> &Words {
        match &self.home {
            Home::Host(words) => words,
            // SAFETY: the allocation is aligned, large enough and initialised.
            Home::Gpu { page, .. } => unsafe { &*page.pointer().cast() },
        }
    }

    fn code(&self, message: &'static str) -> u8 {
        let mut messages = lock(&self.messages);
        let index = messages.iter().position(|known| *known == message).unwrap_or_else(|| {
            messages.push(message);
            messages.len() - 1
        });
        u8::try_from(index + 1).expect("warpline has fewer than 256 kinds of fault")
    }

    pub fn tally(&self) -> SliceMut<u64> {
        let address = match &self.home {
            Home::Host(words) => address_of(&words.tally),
            Home::Gpu { tally, .. } => tally.address(),
        };
        // SAFETY: the word lives as long as the device, which runs one kernel at a time.
        unsafe { SliceMut::from_raw_parts(address, 1) }
    }

    /// The kernel parameter through which a fault with this message is reported.
    pub fn faults(&self, message: &'static str) -> Faults {
        // SAFETY: the word lives as long as the device, whose kernels can reach it.
        let word = unsafe { SliceMut::from_raw_parts(address_of(&self.words().fault), 1) };
        Faults::new(word, self.code(message))
    }

    /// Reports a fault from the host, as a kernel would.
    pub fn report(&self, message: &'static str, position: usize) {
        let word = u64::from(self.code(message)) << Faults::POSITION_BITS | position as u64;
        self.words().fault.store(word, Relaxed);
    }

    /// Returns and forgets the fault that finished work has reported.
    pub fn take_fault(&self) -> Result<()> {
        let fault = &self.words().fault;
        let word = if fault.load(Relaxed) == 0 { 0 } else { fault.swap(0, Relaxed) };
        if word == 0 {
            return Ok(());
        }
        let (code, position) = (word >> Faults::POSITION_BITS, word & ((1 << Faults::POSITION_BITS) - 1));
        Err(Error::invalid(lock(&self.messages)[code as usize - 1].replace("{}", &position.to_string())))
    }

    /// Takes note of memory that a kernel got. Call it after the kernel is queued.
    pub fn note_launch_with(&self, region: Region) {
        if region.address == address_of(&self.words().fault) {
            self.may_fault.store(true, SeqCst);
        }
    }

    /// Waits for all work on the GPU's stream, after which every fault of that work is in the mailbox.
    pub fn synchronize(&self, stream: &cuda::Stream) -> Result<()> {
        // Cleared first, so that a kernel which another thread queues meanwhile sets it again.
        self.may_fault.store(false, SeqCst);
        stream.synchronize().inspect_err(|_| self.may_fault.store(true, SeqCst))
    }

    /// Reserves the room for a result, waiting while another thread has it.
    pub fn reserve_result(&self) -> PendingResult<'_> {
        let _in_use = lock(&self.result_in_use);
        self.words().result[0].store(u64::from_ne_bytes([UNWRITTEN; 8]), Relaxed);
        PendingResult { mailbox: self, _in_use }
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // Queued kernels may still write the page, and so may those in a captured graph.
        if let Home::Gpu { page, tally } = &mut self.home
            && (tally.stream().synchronize().is_err() || tally.stream().was_captured())
        {
            page.leak();
        }
    }
}

/// The room for a result, held by the thread that waits for it.
pub(super) struct PendingResult<'a> {
    mailbox: &'a Mailbox,
    _in_use: MutexGuard<'a, ()>,
}

impl PendingResult<'_> {
    pub fn address(&self) -> usize {
        address_of(&self.mailbox.words().result)
    }

    /// Watches for a result that one store of `bytes` bytes writes. It arrives microseconds before the
    /// driver sees the kernel end. `None` means that the caller must wait for the stream.
    ///
    /// A relaxed store orders nothing before it, so the result could overtake an earlier kernel's fault.
    /// While such a fault is possible, this does not watch.
    pub fn watch(&self, bytes: usize) -> Option<u64> {
        let (pointer, start) = (self.mailbox.words().result[0].as_ptr(), Instant::now());
        let unwritten = u64::from_ne_bytes([UNWRITTEN; 8]) >> (64 - 8 * bytes);
        while !self.mailbox.may_fault.load(SeqCst) && start.elapsed() <= WATCH {
            // SAFETY: the word is aligned and ours. The load has the size of the kernel's store, as both the
            // PTX memory model and Rust's require of accesses that race.
            let word = unsafe {
                match bytes {
                    1 => AtomicU8::from_ptr(pointer.cast()).load(Relaxed).into(),
                    2 => AtomicU16::from_ptr(pointer.cast()).load(Relaxed).into(),
                    4 => AtomicU32::from_ptr(pointer.cast()).load(Relaxed).into(),
                    _ => AtomicU64::from_ptr(pointer).load(Relaxed),
                }
            };
            if word != unwritten {
                return Some(word);
            }
            std::hint::spin_loop();
        }
        None
    }

    /// Copies the result of a kernel that has ended.
    pub fn read(&self, result: &mut [u8]) {
        for (bytes, word) in result.chunks_mut(8).zip(&self.mailbox.words().result) {
            bytes.copy_from_slice(&word.load(Relaxed).to_ne_bytes()[..bytes.len()]);
        }
    }
}

fn address_of<T>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}
