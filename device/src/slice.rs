//! Device memory, as a kernel sees it.

use core::marker::PhantomData;
use core::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use crate::arch;
use space::{Space, Writable};

/// Global memory that the kernel only reads.
///
/// ```compile_fail,E0599
/// warpline_device::kernel! { fn clear(values: warpline_device::Slice<u8>) { values.write(0, 0) } }
/// ```
pub type Slice<T> = Span<T, space::ReadOnly>;
/// Global memory that the kernel reads and writes.
pub type SliceMut<T> = Span<T, space::Global>;
/// A block's shared memory, from [`shared_array!`](crate::shared_array).
pub type Shared<T> = Span<T, space::Shared>;

/// The memory spaces, as values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Global memory that nothing writes during the launch.
    ReadOnly,
    /// Global memory.
    Global,
    /// Shared memory.
    Shared,
    /// Read-only memory that the cache should give up first. The emulator has no cache.
    #[cfg(target_os = "cuda")]
    Streamed,
    /// Writable memory that the cache should give up first.
    #[cfg(target_os = "cuda")]
    StreamedMut,
}

/// The kinds of memory that a [`Span`] can lie in.
pub mod space {
    use super::Kind;

    pub(crate) trait Sealed {
        const KIND: Kind;
    }

    /// A kind of memory.
    #[expect(private_bounds, reason = "seals the trait and hides its methods")]
    pub trait Space: Sealed + Copy + 'static {}

    /// A kind of memory that a kernel may write.
    pub trait Writable: Space {}

    macro_rules! spaces {
        ($($(#[$doc:meta])* $name:ident),*) => {$(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}
            impl Space for $name {}
            impl Sealed for $name {
                const KIND: Kind = Kind::$name;
            }
        )*};
    }

    spaces! {
        /// Global memory that nothing writes during the launch.
        ReadOnly,
        /// Global memory.
        Global,
        /// A block's shared memory.
        Shared
    }

    /// Read-only memory that is read once. See [`Span::streamed`](super::Span::streamed).
    #[derive(Clone, Copy)]
    pub(crate) enum Streamed {}
    impl Space for Streamed {}
    impl Sealed for Streamed {
        #[cfg(target_os = "cuda")]
        const KIND: Kind = Kind::Streamed;
        #[cfg(not(target_os = "cuda"))]
        const KIND: Kind = Kind::ReadOnly;
    }

    /// Global memory that is written once.
    #[derive(Clone, Copy)]
    pub(crate) enum StreamedMut {}
    impl Space for StreamedMut {}
    impl Sealed for StreamedMut {
        #[cfg(target_os = "cuda")]
        const KIND: Kind = Kind::StreamedMut;
        #[cfg(not(target_os = "cuda"))]
        const KIND: Kind = Kind::Global;
    }

    impl Writable for StreamedMut {}
    impl Writable for Global {}
    impl Writable for Shared {}
}

/// Consecutive elements in device memory: a [`Slice`], [`SliceMut`] or [`Shared`].
///
/// Many threads hold the same span, so it hands out values, never references, as a `[Cell<T>]`
/// does. If two threads touch an element with no barrier between them and one of them writes, the
/// value is unspecified.
///
/// An index out of bounds fails the launch. On a GPU that is a trap, after which the process cannot
/// use that GPU again. The emulator names the block, thread and line, and checks the `unsafe`
/// methods too.
///
/// A span stays with the thread that got it:
///
/// ```compile_fail,E0277
/// fn keep(span: warpline_device::Slice<u8>) -> impl Send { span }
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Span<T, S> {
    address: usize,
    len: usize,
    marker: PhantomData<(*const T, S)>,
}

/// The widest access that alignment alone allows for a `T`.
const fn natural_width<T>() -> usize {
    if align_of::<T>() < 16 { align_of::<T>() } else { 16 }
}

/// The largest power of two, up to 16, that divides the size of a `T`.
const fn packed_width<T>() -> usize {
    1 << (size_of::<T>() | 16).trailing_zeros()
}

impl<T: Pod, S: Space> Span<T, S> {
    /// A span of `len` elements at `address`.
    ///
    /// # Safety
    /// For as long as a kernel uses the span, that is memory of the space `S`, aligned for `T`.
    #[inline(always)]
    pub const unsafe fn from_raw_parts(address: usize, len: usize) -> Self {
        Self { address, len, marker: PhantomData }
    }

    /// The address of the first element, within its memory space.
    #[inline(always)]
    pub fn address(self) -> usize {
        self.address
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The element at `index`. Fails the launch if it is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn read(self, index: usize) -> T {
        self.check_index(index);
        // SAFETY: the index was checked, and the span is aligned for `T`.
        unsafe { arch::load_element(S::KIND, self.address_of(index), const { natural_width::<T>() }) }
    }

    /// The element at `index`, or `None` past the end.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T> {
        if index < self.len { Some(self.read(index)) } else { None }
    }

    /// The elements in order, one load each. `for value in span` does the same.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        (0..self.len).map(move |index| self.read(index))
    }

    /// The elements in `range`. Fails the launch if it is out of bounds, or ends before it starts.
    #[inline(always)]
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let (start, len) = self.start_and_len(range);
        self.part(start, len)
    }

    /// The `len` elements from `start` on.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn part(self, start: usize, len: usize) -> Self {
        self.check_range(start, len);
        // SAFETY: the range was checked.
        unsafe { self.part_unchecked(start, len) }
    }

    /// The same memory as bytes.
    #[inline(always)]
    pub fn as_bytes(self) -> Span<u8, S> {
        // SAFETY: a `Pod` is its bytes, and any bytes are a valid `T`.
        unsafe { Span::from_raw_parts(self.address, self.len * size_of::<T>()) }
    }

    /// [`read`](Self::read) without the check.
    ///
    /// # Safety
    /// `index` is in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn read_unchecked(self, index: usize) -> T {
        // SAFETY: the element is in the span, which is aligned for `T`.
        unsafe { arch::load(S::KIND, self.locate(index, size_of::<T>()), const { natural_width::<T>() }) }
    }

    /// Reads a `U`, such as `[T; 4]`, from `index` on, in loads of up to 16 bytes.
    ///
    /// # Safety
    /// It lies in the span, at an address that is a multiple of the largest power of two, up to
    /// 16, that divides its size.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn read_packed<U: Pod>(self, index: usize) -> U {
        // SAFETY: the caller vouches for the bounds and the alignment.
        unsafe { arch::load(S::KIND, self.locate(index, size_of::<U>()), const { packed_width::<U>() }) }
    }

    /// [`slice`](Self::slice) without the check.
    ///
    /// # Safety
    /// The range is in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn slice_unchecked(self, range: impl RangeBounds<usize>) -> Self {
        let (start, len) = self.start_and_len(range);
        // SAFETY: the caller vouches for the range.
        unsafe { self.part_unchecked(start, len) }
    }

    /// A range that ends before it starts gets a length that no span has room for.
    #[inline(always)]
    fn start_and_len(self, range: impl RangeBounds<usize>) -> (usize, usize) {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        (start, end.wrapping_sub(start))
    }

    /// # Safety
    /// The `len` elements from `start` on are in bounds.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn part_unchecked(self, start: usize, len: usize) -> Self {
        // SAFETY: part of a valid span is valid.
        unsafe { Self::from_raw_parts(self.locate(start, len.wrapping_mul(size_of::<T>())), len) }
    }

    /// The elements from `start` on, at an address that the compiler takes as given. It would otherwise add `start`
    /// to each index anew.
    ///
    /// # Safety
    /// `start` is at most the length.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn tail(self, start: usize) -> Self {
        // SAFETY: part of a valid span is valid.
        unsafe { Self::from_raw_parts(arch::opaque(self.locate(start, 0)), self.len.wrapping_sub(start)) }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn check_index(self, index: usize) {
        if index >= self.len {
            arch::out_of_bounds(index, 1, self.len);
        }
    }

    #[inline(always)]
    #[track_caller]
    fn check_range(self, start: usize, count: usize) {
        if start > self.len || count > self.len - start {
            arch::out_of_bounds(start, count, self.len);
        }
    }

    /// The address of `bytes` bytes at `index`, which only the host checks.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn locate(self, index: usize, bytes: usize) -> usize {
        if cfg!(not(target_os = "cuda")) {
            self.check_range(index, bytes.div_ceil(size_of::<T>().max(1)));
        }
        self.address_of(index)
    }

    #[inline(always)]
    fn address_of(self, index: usize) -> usize {
        self.address.wrapping_add(index.wrapping_mul(size_of::<T>()))
    }
}

impl<T: Pod> Slice<T> {
    /// The same memory, for a pass that reads each element once: the cache keeps offsets and results instead.
    #[inline(always)]
    pub(crate) fn streamed(self) -> Span<T, space::Streamed> {
        Span { address: self.address, len: self.len, marker: PhantomData }
    }
}

impl<T: Pod> SliceMut<T> {
    /// The same memory, for a pass that writes each element once: the cache keeps what it has fetched ahead instead.
    #[inline(always)]
    pub(crate) fn streamed(self) -> Span<T, space::StreamedMut> {
        Span { address: self.address, len: self.len, marker: PhantomData }
    }
}

impl<T: Pod, S: Writable> Span<T, S> {
    /// Sets the element at `index`. Fails the launch if it is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn write(self, index: usize, value: T) {
        self.check_index(index);
        // SAFETY: the index was checked, and the span is aligned for `T`.
        unsafe { arch::store_element(S::KIND, self.address_of(index), const { natural_width::<T>() }, value) }
    }

    /// [`write`](Self::write) without the check.
    ///
    /// # Safety
    /// `index` is in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn write_unchecked(self, index: usize, value: T) {
        // SAFETY: the element is in the span, which is aligned for `T`.
        unsafe {
            arch::store(S::KIND, self.locate(index, size_of::<T>()), const { natural_width::<T>() }, value)
        }
    }

    /// Writes a `U`, such as `[T; 4]`, from `index` on, in stores of up to 16 bytes.
    ///
    /// # Safety
    /// As for [`read_packed`](Self::read_packed).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn write_packed<U: Pod>(self, index: usize, value: U) {
        // SAFETY: the caller vouches for the bounds and the alignment.
        unsafe {
            arch::store(S::KIND, self.locate(index, size_of::<U>()), const { packed_width::<U>() }, value)
        }
    }
}
