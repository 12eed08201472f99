//! The interface of rust-cuda's `cuda_builder`, over [`Builder`].

mod error;

use std::fs;
use std::path::{Path, PathBuf};

pub use error::CudaBuilderError;

use crate::options::Options;
use crate::toolchain::Toolchain;
use crate::{Builder, Error, NvvmArch, files, script};

/// How much the PTX says about its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    /// Nothing.
    None,
    /// The file and line of each instruction, for profilers and `compute-sanitizer`.
    LineTables,
}

/// A form of the optimised LLVM module, to be written beside the PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmitOption {
    /// Text, in a file that ends in `.ll`.
    LlvmIr,
    /// Bitcode, in a file that ends in `.bc`.
    Bitcode,
}

/// Compiles a kernel crate that is written for rust-cuda, from the host crate's `build.rs`.
///
/// ```no_run
/// # use warpline_builder as cuda_builder;
/// // In Cargo.toml: cuda_builder = { package = "warpline-builder", .. }
/// let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
/// cuda_builder::CudaBuilder::new("../kernels").copy_to(out.join("kernels.ptx")).build().unwrap();
/// ```
///
/// The defaults are rust-cuda's. So multiplications and additions are fused, and a float result can differ from
/// the emulator's in its last bits.
#[derive(Clone, Debug)]
pub struct CudaBuilder {
    folder: PathBuf,
    /// True by default. False turns on debug assertions and overflow checks; the code is optimised either way.
    pub release: bool,
    /// Where to write the PTX, instead of the build folder.
    pub ptx_file_copy_path: Option<PathBuf>,
    /// Whether a build that is not a [`release`](Self::release) has line tables. True by default.
    pub generate_line_info: bool,
    /// The oldest GPU that must run the PTX. The default is 7.5, and an older one is raised to that with a warning.
    pub arch: NvvmArch,
    /// See [`Builder::flush_to_zero`]. False by default.
    pub ftz: bool,
    /// See [`Builder::fast_sqrt`]. False by default.
    pub fast_sqrt: bool,
    /// See [`Builder::fast_div`]. False by default.
    pub fast_div: bool,
    /// See [`Builder::fma_contraction`]. True by default.
    pub fma_contraction: bool,
    /// What to write beside the PTX. Nothing by default.
    pub emit: Option<EmitOption>,
    /// Whether calls of the `libm` crate go to warpline's maths, which is faster on a GPU. True by default.
    pub override_libm: bool,
    /// Whether statics that nothing writes go to constant memory. False by default.
    pub use_constant_memory_space: bool,
    /// [`DebugInfo::None`] by default. [`DebugInfo::LineTables`] applies to a release too.
    pub debug: DebugInfo,
    /// More arguments for cargo, such as `--features`.
    pub build_args: Vec<String>,
    /// Where to write the optimised LLVM module, as text.
    pub final_module_path: Option<PathBuf>,
    /// See [`Builder::panic_messages`]. False by default. rust-cuda has no such option.
    pub panic_messages: bool,
}

macro_rules! setters {
    ($($field:ident: $type:ty,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field;
            self
        }
    )*};
}

impl CudaBuilder {
    /// Prepares to compile the library of the package in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            folder: folder.as_ref().into(),
            release: true,
            ptx_file_copy_path: None,
            generate_line_info: true,
            arch: NvvmArch::default(),
            ftz: false,
            fast_sqrt: false,
            fast_div: false,
            fma_contraction: true,
            emit: None,
            override_libm: true,
            use_constant_memory_space: false,
            debug: DebugInfo::None,
            build_args: Vec::new(),
            final_module_path: None,
            panic_messages: false,
        }
    }

    setters! {
        release: bool,
        generate_line_info: bool,
        arch: NvvmArch,
        ftz: bool,
        fast_sqrt: bool,
        fast_div: bool,
        fma_contraction: bool,
        override_libm: bool,
        use_constant_memory_space: bool,
        debug: DebugInfo,
        panic_messages: bool,
    }

    /// Turns on `ftz`, `fast_sqrt`, `fast_div` and `fma_contraction`.
    #[must_use]
    pub fn fast_math(self) -> Self {
        self.ftz(true).fast_sqrt(true).fast_div(true).fma_contraction(true)
    }

    /// Adds arguments for cargo.
    #[must_use]
    pub fn build_args(mut self, args: &[impl AsRef<str>]) -> Self {
        self.build_args.extend(args.iter().map(|argument| argument.as_ref().into()));
        self
    }

    /// Sets [`emit`](Self::emit) to [`EmitOption::LlvmIr`], or to nothing.
    #[must_use]
    pub fn emit_llvm_ir(self, on: bool) -> Self {
        Self { emit: on.then_some(EmitOption::LlvmIr), ..self }
    }

    /// Sets [`emit`](Self::emit) to [`EmitOption::Bitcode`], or to nothing.
    #[must_use]
    pub fn emit_llvm_bitcode(self, on: bool) -> Self {
        Self { emit: on.then_some(EmitOption::Bitcode), ..self }
    }

    /// Writes the PTX to this file.
    #[must_use]
    pub fn copy_to(self, path: impl AsRef<Path>) -> Self {
        Self { ptx_file_copy_path: Some(path.as_ref().into()), ..self }
    }

    /// Writes the optimised LLVM module to this file, as text.
    #[must_use]
    pub fn final_module_path(self, path: impl AsRef<Path>) -> Self {
        Self { final_module_path: Some(path.as_ref().into()), ..self }
    }

    /// Compiles the crate, and returns the path of its PTX. See [`Builder::build`].
    pub fn build(self) -> Result<PathBuf, CudaBuilderError> {
        if !self.folder.exists() {
            return Err(CudaBuilderError::CratePathDoesntExist(files::absolute(&self.folder)));
        }
        if !self.arch.is_supported() {
            let (old, new) = (self.arch, NvvmArch::default());
            script::warn(&format!(
                "building for {new}, the oldest that warpline supports, and not for {old}"
            ));
        }
        let builder = self.builder();
        let ptx =
            builder.build().map_err(|error| CudaBuilderError::new(error, builder.copy_to.as_deref()))?;
        if let (Some(form), Some(module)) = (self.emit, &builder.options.ir_path) {
            emit(form, module, &ptx).map_err(|error| CudaBuilderError::new(error, None))?;
        }
        Ok(ptx)
    }

    fn builder(&self) -> Builder {
        let plain = Builder::new(&self.folder);
        let scratch = || plain.own_folder().join("module.ll");
        let options = Options {
            arch: Some(self.arch).filter(|arch| arch.is_supported()).unwrap_or_default().gpu_name(),
            fma_contraction: self.fma_contraction,
            flush_to_zero: self.ftz,
            fast_div: self.fast_div,
            fast_sqrt: self.fast_sqrt,
            line_info: self.debug == DebugInfo::LineTables || self.generate_line_info && !self.release,
            panic_messages: self.panic_messages,
            override_libm: self.override_libm,
            constant_statics: self.use_constant_memory_space,
            ir_path: self.final_module_path.clone().or_else(|| self.emit.map(|_| scratch())),
        };
        Builder {
            options,
            rust_cuda: true,
            debug_assertions: !self.release,
            cargo_arguments: self.build_args.clone(),
            copy_to: self.ptx_file_copy_path.clone(),
            shared_dir: shared_dir(&script::out_dir()),
            ..plain
        }
    }
}

/// One build folder for all of a workspace's build scripts and profiles, so that they compile `core` once.
fn shared_dir(out_dir: &Path) -> Option<PathBuf> {
    // `OUT_DIR` is `TARGET/PROFILE/build/PACKAGE-HASH/out`.
    let build =
        out_dir.ancestors().nth(2).filter(|build| build.ends_with("build") && out_dir.ends_with("out"))?;
    Some(build.ancestors().nth(2)?.join("cuda-builder"))
}

/// Writes the textual `module` beside `ptx`, in the given form.
fn emit(form: EmitOption, module: &Path, ptx: &Path) -> Result<(), Error> {
    match form {
        EmitOption::LlvmIr => {
            files::update(&ptx.with_extension("ll"), fs::read(module).map_err(Error::io(module))?)
        }
        EmitOption::Bitcode => {
            let path = ptx.with_extension("bc");
            let status = Toolchain::find()?.llvm("opt").arg(module).arg("-o").arg(&path).status();
            let failed = || std::io::Error::other("LLVM's opt could not write it");
            status
                .and_then(|status| status.success().then_some(()).ok_or_else(failed))
                .map_err(Error::io(&path))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_fuse_and_have_line_tables_only_outside_a_release() {
        let new = || CudaBuilder::new("kernels");
        let options = new().builder().options;
        assert!(options.fma_contraction && options.override_libm && !options.line_info && !options.fast_div);
        assert!(new().release(false).builder().options.line_info);
        assert!(!new().release(false).generate_line_info(false).builder().options.line_info);
        assert!(new().debug(DebugInfo::LineTables).builder().options.line_info);
        let options = new().fma_contraction(false).fast_math().fast_div(false).builder().options;
        assert!(options.fma_contraction && options.flush_to_zero && options.fast_sqrt && !options.fast_div);
    }

    #[test]
    fn an_old_architecture_is_raised() {
        let arch = |arch| CudaBuilder::new("kernels").arch(arch).builder().options.arch;
        assert_eq!([arch(NvvmArch::Compute61), arch(NvvmArch::Compute90a)], ["sm_75", "sm_90a"]);
    }

    #[test]
    fn only_cargos_usual_layout_has_a_shared_folder() {
        assert_eq!(
            shared_dir("/w/target/debug/build/a-1/out".as_ref()),
            Some("/w/target/cuda-builder".into())
        );
        assert_eq!(shared_dir("/w/another/build/system/a/out".as_ref()), None);
    }
}
