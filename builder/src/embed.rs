//! Hands a crate's PTX to the same crate's host build.

use std::env;

use crate::cargo::outer::Outer;
use crate::cargo::{self, Diagnostic, flags};
use crate::{Builder, Error, compile, files, script};

/// For a kernel crate's `build.rs`: compiles the crate, and hands the PTX to its kernels.
///
/// A failure fails the build, with the compiler's errors or a message that says what to do. On docs.rs, where
/// `DOCS_RS` is set, nothing is compiled and the kernels get no PTX. For options, see [`Builder::own`].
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
        let mut errors = Vec::new();
        let Err(error) = self.hand_over(&mut errors) else { return };
        // Cargo hides the standard error of a build script that ends normally.
        let report =
            errors.iter().map(|error| error.rendered.clone()).collect::<String>() + &error.to_string();
        if !errors.is_empty() && Outer::find().prints_json {
            script::warn(&report);
            fail_in_the_host_compiler(&errors);
        } else {
            report.lines().for_each(|line| println!("cargo::error={line}"));
        }
    }

    /// [`try_embed`] with this builder's options. Start from [`Builder::own`].
    pub fn try_embed(&self) -> Result<(), Error> {
        self.hand_over(&mut Vec::new())
    }

    fn hand_over(&self, errors: &mut Vec<Diagnostic>) -> Result<(), Error> {
        println!("cargo::rustc-check-cfg=cfg(warpline_ptx)");
        for cfg in flags::known_cfgs() {
            println!("cargo::rustc-check-cfg={cfg}");
        }
        println!("cargo::rerun-if-changed=build.rs");
        // The build that this function starts runs the same build script.
        if env::var("TARGET").is_ok_and(|target| target == cargo::TARGET) {
            return Ok(());
        }
        script::watch_variable("DOCS_RS");
        let ptx = if env::var_os("DOCS_RS").is_some() {
            // A crate may include the file itself, so there must be one.
            let empty = script::out_dir().join("empty.ptx");
            files::update(&empty, "").map(|()| empty)?
        } else {
            let ptx = compile::build(&self.with_environment()?, errors)?;
            println!("cargo::rustc-cfg=warpline_ptx");
            ptx
        };
        println!("cargo::rustc-env=WARPLINE_PTX={}", files::absolute(&ptx).display());
        Ok(())
    }
}

/// Lets the build script succeed, and the crate's host build fail.
///
/// An editor reads cargo's JSON, which holds the compiler's messages but not a build script's. If the script
/// failed, the host's compiler would not even run. This way it reports the errors that both builds have, each
/// at its own line. For the errors of the GPU build alone, each kernel gets as its PTX a file that does not
/// exist, and whose name is those errors.
fn fail_in_the_host_compiler(errors: &[Diagnostic]) {
    let summaries: Vec<_> = errors.iter().map(|error| error.summary.as_str()).collect();
    println!("cargo::rustc-cfg=warpline_ptx");
    println!("cargo::rustc-env=WARPLINE_PTX=/no PTX, because the GPU build failed: {}", summaries.join("; "));
    // Even a crate that never includes its PTX must not link.
    println!("cargo::rustc-link-lib=static=the GPU build failed");
}
