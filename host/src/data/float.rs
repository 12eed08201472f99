//! The two types of float.

use bytemuck::Pod;

/// The cells that [`Device::stencil`](crate::Device::stencil) takes: `f32` or `f64`.
#[expect(private_bounds, reason = "seals the trait")]
pub trait StencilValue: Pod + Send + Sync + Float {}

trait Float {}

macro_rules! float {
    ($type:ident, $($other_columns:tt)*) => {
        impl StencilValue for $type {}
        impl Float for $type {}
    };
}
warpline_device::__element_types!(floats => float);
