//! Hands a crate's PTX to the same crate's host build.

use std::env;

use crate::{Builder, Error, compile, flags};

/// For a kernel crate's `build.rs`: compiles the crate, and hands the PTX to its kernels.
///
/// A failure fails the build, with a message that says what to do. For options, see [`Builder::own`].
pub fn embed() {
    Builder::own().embed();
}

/// [`embed`], but the caller decides what a failure means. Without PTX, the crate's kernels still
/// run on the emulator, so a build script can carry on after [`Error::Toolchain`]. It runs again when
/// `WARPLINE_TOOLCHAIN` changes, or after `cargo clean`.
pub fn try_embed() -> Result<(), Error> {
    Builder::own().try_embed()
}

impl Builder {
    /// [`embed`] with this builder's options. Start from [`Builder::own`].
    pub fn embed(&self) {
        if let Err(error) = self.try_embed() {
            for line in error.to_string().lines() {
                println!("cargo::error={line}");
            }
        }
    }

    /// [`try_embed`] with this builder's options. Start from [`Builder::own`].
    pub fn try_embed(&self) -> Result<(), Error> {
        println!("cargo::rustc-check-cfg=cfg(warpline_ptx)");
        for cfg in flags::known_cfgs() {
            println!("cargo::rustc-check-cfg={cfg}");
        }
        println!("cargo::rerun-if-changed=build.rs");
        // The build that this function starts runs the same build script.
        if env::var("TARGET").is_ok_and(|target| target == compile::TARGET) {
            return Ok(());
        }
        let ptx = self.build()?;
        println!("cargo::rustc-env=WARPLINE_PTX={}", std::path::absolute(&ptx).unwrap_or(ptx).display());
        println!("cargo::rustc-cfg=warpline_ptx");
        Ok(())
    }
}
