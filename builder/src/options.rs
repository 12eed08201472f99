//! The choices that shape the PTX.

use std::path::PathBuf;

/// The driver compiles PTX for this GPU, Turing, on it and on every later one.
pub const OLDEST_GPU: &str = "sm_75";

/// What a builder's caller may choose. The defaults give the emulator's results, bit for bit.
#[derive(Clone, Debug)]
pub struct Options {
    /// The oldest GPU that must run the PTX, as LLVM names it.
    pub arch: String,
    pub fma_contraction: bool,
    pub flush_to_zero: bool,
    pub fast_div: bool,
    pub fast_sqrt: bool,
    pub line_info: bool,
    pub panic_messages: bool,
    /// Calls of the `libm` crate go to warpline's maths.
    pub override_libm: bool,
    /// Statics that nothing writes go to constant memory.
    pub constant_statics: bool,
    /// Where to leave the optimised LLVM IR, as text.
    pub ir_path: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arch: OLDEST_GPU.into(),
            fma_contraction: false,
            flush_to_zero: false,
            fast_div: false,
            fast_sqrt: false,
            line_info: false,
            panic_messages: false,
            override_libm: false,
            constant_statics: false,
            ir_path: None,
        }
    }
}
