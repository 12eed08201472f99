//! A few bytes that kernels write and the host reads without a transfer: faults and small results.

use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytemuck::Pod;
use warpline_device::SliceMut;
use warpline_device::internal::Faults;

use super::device::{Count, lock};
use super::{Device, ViewMut, cuda};
use crate::error::{Error, Result};

/// A page of words: the fault, then the tally where the device is the host, then a result.
#[repr(C, align(256))]
struct Page {
    fault: AtomicU64,
    tally: AtomicU64,
    result: ResultArea,
}

#[repr(C, align(256))]
struct ResultArea([AtomicU64; 32]);

/// What a result's first word holds until a kernel writes it. A result may happen to have these bytes.
const UNWRITTEN: u64 = 0xA5A5_A5A5_A5A5_A5A5;
/// How long the host watches for a result before it leaves the waiting to the driver.
const WATCH: Duration = Duration::from_micros(30);

enum Home {
    Host(Box<Page>),
    /// The page is pinned host memory, which the GPU reaches at the same address.
    Gpu {
        page: cuda::Page,
        tally: cuda::Memory,
    },
}

pub(super) struct Mailbox {
    home: Home,
    /// The message for each fault code, from 1 on.
    messages: Mutex<Vec<&'static str>>,
    result_in_use: Mutex<()>,
}

impl Mailbox {
    pub fn on_host() -> Self {
        let (fault, tally, result) = Default::default();
        Self::new(Home::Host(Box::new(Page { fault, tally, result: ResultArea(result) })))
    }

    pub fn on_gpu(stream: &Arc<cuda::Stream>) -> Result<Self> {
        const { assert!(size_of::<Page>() <= cuda::Page::BYTES) };
        let page = cuda::Page::new(stream.context())?;
        let tally = cuda::Memory::new(stream, size_of::<u64>())?;
        // SAFETY: the allocation is fresh, and has this size.
        unsafe { stream.zero(tally.address(), size_of::<u64>())? };
        Ok(Self::new(Home::Gpu { page, tally }))
    }

    fn new(home: Home) -> Self {
        Self { home, messages: Mutex::default(), result_in_use: Mutex::default() }
    }

    fn page(&self) -> &Page {
        match &self.home {
            Home::Host(page) => page,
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
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // Queued kernels may still write the page, and a stream that captures a graph cannot be waited for.
        if let Home::Gpu { page, tally } = &mut self.home
            && tally.stream().synchronize().is_err()
        {
            page.leak();
        }
    }
}

fn is_written_soon(word: &AtomicU64) -> bool {
    let start = Instant::now();
    while word.load(Acquire) == UNWRITTEN {
        if start.elapsed() > WATCH {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}

fn address_of<T>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}

impl Device {
    /// A kernel's way to report a bad argument. In `message`, `{}` stands for the position reported.
    pub(super) fn faults(&self, message: &'static str) -> Faults {
        let mailbox = &self.0.mailbox;
        // SAFETY: the word lives as long as the device, whose kernels can reach it.
        Faults::new(
            unsafe { SliceMut::from_raw_parts(address_of(&mailbox.page().fault), 1) },
            mailbox.code(message),
        )
    }

    /// The CPU's counterpart of [`faults`](Self::faults): the next download or wait reports this.
    pub(crate) fn defer_fault(&self, message: &'static str, position: usize) {
        let word = u64::from(self.0.mailbox.code(message)) << Faults::POSITION_BITS | position as u64;
        let _idle = lock(&self.0.emulator);
        self.0.mailbox.page().fault.store(word, Relaxed);
    }

    /// Returns and forgets the fault that finished work has reported.
    pub(super) fn take_fault(&self) -> Result<()> {
        let mailbox = &self.0.mailbox;
        let word = {
            // The emulator writes the word without atomics.
            let _idle = lock(&self.0.emulator);
            let fault = &mailbox.page().fault;
            if fault.load(Relaxed) == 0 {
                return Ok(());
            }
            fault.swap(0, Relaxed)
        };
        let (code, position) = (word >> Faults::POSITION_BITS, word & ((1 << Faults::POSITION_BITS) - 1));
        Err(Error::invalid(lock(&mailbox.messages)[code as usize - 1].replace("{}", &position.to_string())))
    }

    /// A device word that is 0 between launches: a kernel that uses it must reset it.
    pub(super) fn tally(&self) -> SliceMut<u64> {
        let address = match &self.0.mailbox.home {
            Home::Host(page) => address_of(&page.tally),
            Home::Gpu { tally, .. } => tally.address(),
        };
        // SAFETY: the word lives as long as the device, which runs one kernel at a time.
        unsafe { SliceMut::from_raw_parts(address, 1) }
    }

    /// Has `work` queue a kernel that writes one `T` after all its reads, waits for that, and returns it.
    pub(crate) fn fetch<T: Pod>(&self, work: impl FnOnce(ViewMut<T>) -> Result<()>) -> Result<T> {
        const { assert!(size_of::<T>() <= size_of::<ResultArea>() && align_of::<T>() <= align_of::<ResultArea>()) };
        // The CPU's operations run on rayon, whose threads must not wait for each other's locks.
        if self.cuda().is_none() {
            let mut result = self.scratch::<T>(1)?;
            work(result.view_mut())?;
            self.count(Count::Download);
            return self.take_fault().map(|()| result.view().host()[0]);
        }
        let _in_use = lock(&self.0.mailbox.result_in_use);
        let area = &self.0.mailbox.page().result;
        area.0[0].store(UNWRITTEN, Relaxed);
        // SAFETY: the area is large enough and aligned, and the lock makes it ours.
        work(unsafe { ViewMut::from_raw_parts(self, address_of(area), 1) })?;
        self.count(Count::Download);
        // What a single store writes arrives whole, and microseconds before the driver sees the kernel end.
        let is_one_store = size_of::<T>() == align_of::<T>() && size_of::<T>() <= size_of::<u64>();
        if is_one_store && is_written_soon(&area.0[0]) { self.take_fault() } else { self.wait() }?;
        // SAFETY: the kernel has written the result, and any bytes are a valid `T`.
        Ok(unsafe { std::ptr::from_ref(area).cast::<T>().read_volatile() })
    }
}
