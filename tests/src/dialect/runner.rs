//! The ways to launch a kernel in rust-cuda's dialect, so that each test runs in all of them.

use warpline::{Device, Launch};

use crate::harness::{Outcome, Trial, on_gpu};

/// From `CudaBuilder` with its defaults, and with every other option for compute capability 8.0.
pub const PLAIN: &str = include_str!(concat!(env!("OUT_DIR"), "/plain.ptx"));
pub const OPTIONS: &str = include_str!(concat!(env!("OUT_DIR"), "/options.ptx"));

pub struct Runner {
    pub device: Device,
    pub ptx: &'static str,
    #[cfg_attr(not(feature = "cust"), expect(dead_code))]
    pub through_cust: bool,
}

impl Runner {
    pub fn new(device: &Device, ptx: &'static str) -> Self {
        Self { device: device.clone(), ptx, through_cust: false }
    }
}

pub fn every_runner(name: String, test: fn(&Runner) -> Outcome) -> Vec<Trial> {
    let on_host = |way: &str, open: fn() -> Device| {
        Trial::test(format!("{name}::{way}"), move || Ok(test(&Runner::new(&open(), ""))?))
    };
    let mut trials = vec![on_host("cpu", Device::cpu), on_host("emulator", Device::emulator)];
    trials.extend(gpu_runners(name, test));
    trials
}

pub fn gpu_runners(name: String, test: fn(&Runner) -> Outcome) -> Vec<Trial> {
    let with_ptx = |way: &str, ptx: &'static str, through_cust| {
        let test = move |device: &Device| test(&Runner { through_cust, ..Runner::new(device, ptx) });
        on_gpu(format!("{name}::{way}"), test, !ptx.is_empty())
    };
    vec![
        with_ptx("gpu", PLAIN, false),
        with_ptx("gpu_with_options", OPTIONS, false),
        #[cfg(feature = "cust")]
        with_ptx("gpu_through_cust", PLAIN, true),
    ]
}

/// The grid, the block and the bytes of dynamic shared memory.
#[derive(Clone, Copy)]
pub struct Shape(pub [u32; 3], pub [u32; 3], pub u32);

impl Shape {
    pub fn blocks(blocks: usize, threads: u32) -> Self {
        Self([blocks as u32, 1, 1], [threads, 1, 1], 0)
    }

    pub fn for_items(items: usize) -> Self {
        Self::blocks(items.div_ceil(96), 96)
    }
}

impl From<Shape> for Launch {
    fn from(Shape(grid, block, shared): Shape) -> Self {
        Self::new(grid, block).shared_memory(shared as usize)
    }
}

/// Any value as an argument of `cust::launch!`.
#[cfg(feature = "cust")]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Copied<T>(pub T);

#[cfg(feature = "cust")]
// SAFETY: the tests pass no host addresses.
unsafe impl<T: Copy> cust::memory::DeviceCopy for Copied<T> {}

/// Launches a kernel and waits for it. Each argument is `slice(&buffer)`, `pointer(&buffer)` or `value(..)`,
/// because cust must be told what warpline sees from the kernel's declaration.
macro_rules! launch {
    ($runner:expr, $($kernel:ident)::+, $shape:expr, $($kind:ident($argument:expr)),*) => {{
        let (runner, shape): (&Runner, Shape) = ($runner, $shape);
        // SAFETY: each test gives its kernel the memory and the shape that it needs.
        let kernel = unsafe { $($kernel)::+().with_ptx(runner.ptx) };
        match () {
            #[cfg(feature = "cust")]
            () if runner.through_cust => {
                launch!(@ [runner, kernel, shape] [] $($kind($argument))*);
                Ok(())
            }
            () => runner.device.launch(kernel, shape, ($($argument,)*)).and_then(|()| runner.device.wait()),
        }
    }};
    (@ $context:tt [$($done:expr,)*] slice($buffer:expr) $($rest:tt)*) => {
        launch!(@ $context [$($done,)* ($buffer).view().address(), ($buffer).len(),] $($rest)*)
    };
    (@ $context:tt [$($done:expr,)*] pointer($buffer:expr) $($rest:tt)*) => {
        launch!(@ $context [$($done,)* ($buffer).view().address(),] $($rest)*)
    };
    (@ $context:tt [$($done:expr,)*] value($value:expr) $($rest:tt)*) => {
        launch!(@ $context [$($done,)* $crate::dialect::runner::Copied($value),] $($rest)*)
    };
    (@ [$runner:ident, $kernel:ident, $shape:ident] [$($argument:expr,)*]) => {{
        use cust::prelude::{Module, Stream, StreamFlags};
        $runner.device.wait()?;
        // Dropping it would release the context under warpline.
        std::mem::forget(cust::quick_init()?);
        let (module, stream) = (Module::from_ptx($runner.ptx, &[])?, Stream::new(StreamFlags::NON_BLOCKING, None)?);
        let (function, Shape(grid, block, shared)) = (module.get_function($kernel.name())?, $shape);
        let (grid, block) = (<(u32, u32, u32)>::from(grid), <(u32, u32, u32)>::from(block));
        // SAFETY: as above.
        unsafe { cust::launch!(function<<<grid, block, shared, stream>>>($($argument),*))? };
        stream.synchronize()?;
    }};
}
