//! The settings of a [`Builder`].

use std::env;
use std::path::{Path, PathBuf};

use crate::options::Options;
use crate::{Builder, Error, compile, script};

const PANIC_MESSAGES: &str = "WARPLINE_PANIC_MESSAGES";

impl Builder {
    /// Prepares to compile the library of the package in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().into();
        Self {
            folder,
            target_dir: None,
            copy_to: None,
            features: Vec::new(),
            default_features: true,
            cfgs: Vec::new(),
            options: Options::default(),
            rust_cuda: false,
            debug_assertions: false,
            cargo_arguments: Vec::new(),
            shared_dir: None,
        }
    }

    /// In a build script, prepares to compile that script's own package, with the features that cargo turned on.
    ///
    /// ```no_run
    /// warpline_builder::Builder::own().arch("sm_90").fma_contraction(true).embed();
    /// ```
    pub fn own() -> Self {
        let list = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
        let features = list.split(',').filter(|feature| !feature.is_empty()).map(String::from).collect();
        let folder = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into());
        Self { features, default_features: false, ..Self::new(folder) }
    }

    /// Writes the PTX to this file, instead of one in the build folder.
    #[must_use]
    pub fn copy_to(mut self, path: impl AsRef<Path>) -> Self {
        self.copy_to = Some(path.as_ref().into());
        self
    }

    /// Builds in this folder. The default is inside `OUT_DIR` in a build script, and
    /// `target/warpline` in the package elsewhere.
    #[must_use]
    pub fn target_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.target_dir = Some(folder.as_ref().into());
        self
    }

    /// Turns on a cargo feature of the kernel crate.
    #[must_use]
    pub fn feature(mut self, feature: impl Into<String>) -> Self {
        self.features.push(feature.into());
        self
    }

    /// Passes `--cfg` to the kernel crate, but not to its dependencies.
    #[must_use]
    pub fn cfg(mut self, cfg: impl Into<String>) -> Self {
        self.cfgs.push(cfg.into());
        self
    }

    /// Names the oldest GPU that must run the PTX, such as `sm_90`. The default, `sm_75`, is the oldest allowed,
    /// and an unknown name fails the build.
    ///
    /// Code can test the choice with `#[cfg(target_feature = "compute_90")]`; see [`NvvmArch`](crate::NvvmArch).
    #[must_use]
    pub fn arch(mut self, name: impl Into<String>) -> Self {
        self.options.arch = name.into();
        self
    }

    /// Lets `a * b + c` become one instruction, which rounds once. Off by default, because the last bits of
    /// a result then differ from the emulator's.
    #[must_use]
    pub fn fma_contraction(mut self, on: bool) -> Self {
        self.options.fma_contraction = on;
        self
    }

    /// Lets `f32` arithmetic treat subnormal numbers as zero, which the emulator does not. Off by default.
    #[must_use]
    pub fn flush_to_zero(mut self, on: bool) -> Self {
        self.options.flush_to_zero = on;
        self
    }

    /// Divides `f32` with the GPU's approximation, which the emulator does not. Off by default.
    #[must_use]
    pub fn fast_div(mut self, on: bool) -> Self {
        self.options.fast_div = on;
        self
    }

    /// Takes square roots of `f32` with the GPU's approximation, which the emulator does not. Off by default.
    #[must_use]
    pub fn fast_sqrt(mut self, on: bool) -> Self {
        self.options.fast_sqrt = on;
        self
    }

    /// Records the file and line of each instruction, for profilers and `compute-sanitizer`. Off by default.
    #[must_use]
    pub fn line_info(mut self, on: bool) -> Self {
        self.options.line_info = on;
        self
    }

    /// Has a panic on the GPU report its file, line, block and thread. Off by default, because it makes
    /// kernels larger and puts source paths into the PTX.
    ///
    /// `WARPLINE_PANIC_MESSAGES=1` in the build's environment turns it on too.
    #[must_use]
    pub fn panic_messages(mut self, on: bool) -> Self {
        self.options.panic_messages = on;
        self
    }

    /// Compiles the crate, and returns the path of its PTX.
    ///
    /// In a build script, this also tells cargo which files and variables the PTX depends on.
    ///
    /// Fails if the toolchain lacks a component, or a file cannot be read or written. Fails too if the
    /// crate does not compile, declares no kernel, calls a function that the GPU lacks, or uses a version
    /// of `warpline-device` that does not go with this crate's.
    pub fn build(&self) -> Result<PathBuf, Error> {
        compile::build(&self.with_environment()?, &mut Vec::new())
    }

    /// Runs clippy on the crate as the GPU sees it, and fails on any warning or if the toolchain lacks clippy.
    pub fn lint(&self) -> Result<(), Error> {
        compile::lint(&self.with_environment()?)
    }

    /// These settings, and those that environment variables add.
    pub(crate) fn with_environment(&self) -> Result<Self, Error> {
        script::watch_variable(PANIC_MESSAGES);
        match env::var_os(PANIC_MESSAGES).unwrap_or_default().to_string_lossy().as_ref() {
            "" | "0" => Ok(self.clone()),
            "1" => Ok(self.clone().panic_messages(true)),
            other => Err(self.failure(format!("{PANIC_MESSAGES} is `{other}`; set it to 1 or 0"))),
        }
    }

    pub(crate) fn failure(&self, problem: String) -> Error {
        Error::Compile { folder: self.folder.clone(), problem }
    }

    /// The folder for this builder's results.
    pub(crate) fn own_folder(&self) -> PathBuf {
        self.target_dir.clone().unwrap_or_else(|| match env::var_os("OUT_DIR") {
            Some(folder) => Path::new(&folder).join("warpline"),
            None => self.folder.join("target/warpline"),
        })
    }

    /// The folder that cargo builds in.
    pub(crate) fn build_folder(&self) -> PathBuf {
        self.shared_dir.clone().unwrap_or_else(|| self.own_folder())
    }
}
