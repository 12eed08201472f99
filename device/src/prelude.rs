//! What most kernels need: `use warpline_device::prelude::*;`.

/// Makes the maths of a function, an `impl` block or an inline module give the same bits on every device.
///
/// On the host, `x.cos()` normally calls the standard library, whose last bit may differ from
/// [`Float`]'s. Inside a kernel, and inside an item with this attribute, it calls [`Float`]'s.
///
/// ```
/// use warpline_device::prelude::*;
///
/// #[device]
/// fn sigmoid(x: f32) -> f32 {
///     1.0 / (1.0 + (-x).exp())
/// }
///
/// assert_eq!(sigmoid(0.3), 1.0 / (1.0 + Float::exp(-0.3_f32)));
/// ```
pub use warpline_macros::device;
/// Declares a kernel.
///
/// On the GPU the function becomes a PTX entry. On the host it becomes `fn name() -> Kernel<..>`, whose result
/// goes to `Device::launch`. A kernel may be an `unsafe fn`; whoever gets its handle then answers for every launch.
///
/// | parameter | argument |
/// | --- | --- |
/// | any [`Pod`], or `bool` | itself |
/// | `&[T]`, [`Slice<T>`], `&T`, `*const T` | `&buffer`, or a view |
/// | [`SliceMut<T>`], `*mut T`, `&[AtomicU32]` and the like | `&mut buffer`, or a mutable view |
/// | the views of matrices, jagged data and trees | a reference to their owner |
///
/// A kernel takes up to 32 parameters, of 4096 bytes together. Spell out `bool`, references and pointers: the
/// attribute does not see through an alias.
///
/// A generic kernel lists the types and constants that it is compiled for:
///
/// ```
/// use warpline_device::prelude::*;
///
/// /// Sums each run of `N` values, or their square roots.
/// #[kernel(instances(<f32, 2>, <f64, 2>, <f64, 3>))]
/// pub fn run_sums<T: Float, const N: usize>(values: &[T], roots: bool, sums: SliceMut<T>) {
///     let i = thread::index_1d();
///     if let Some(run) = values.chunks_exact(N).nth(i) {
///         let terms = run.iter().map(|&value| if roots { value.sqrt() } else { value });
///         sums.write(i, terms.fold(T::zeroed(), |sum, term| sum + term));
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let (values, mut sums) = (device.upload(&[1.0, 4.0, 9.0, 16.0])?, device.zeros(2)?);
/// device.launch(run_sums::<f64, 2>(), 2, (&values, true, &mut sums))?;
/// assert_eq!(sums.download()?, [3.0, 7.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
///
/// Their PTX entries are `run_sums_f32_2` and so on. Any other instance does not compile:
///
/// ```compile_fail,E0277
/// # use warpline_device::prelude::*;
/// #[kernel(instances(<f32>))]
/// fn fill<T: Pod>(value: T, out: SliceMut<T>) {}
/// let handle = fill::<u8>();
/// ```
///
/// Nor does `&mut`, as every thread gets the same parameters:
///
/// ```compile_fail
/// #[warpline_device::prelude::kernel]
/// fn clear(values: &mut [f32]) {}
/// ```
pub use warpline_macros::kernel;

pub use crate::{Float, Pod, Shared, Slice, SliceMut, block, dynamic_shared, shared_array, thread, warp};
