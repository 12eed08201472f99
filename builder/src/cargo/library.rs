//! Lets cargo build `core` and `alloc` without a registry.
//!
//! `-Zbuild-std` resolves the workspace of the whole standard library. That takes some thirty crates from the
//! registry, which no user has vendored or fetched, and which neither `core` nor `alloc` uses. So cargo gets a
//! workspace that reaches those two alone.

use std::path::Path;
use std::process::Command;

use toml::toml;

use crate::toolchain::Toolchain;
use crate::{Error, files};

/// Names the standard library's workspace. It is unstable, like `-Zbuild-std` itself. A cargo that ignored it
/// would build the same code, but would need the registry.
const VARIABLE: &str = "__CARGO_TESTS_ONLY_SRC_ROOT";

/// Writes that workspace into the build folder, and has `cargo` use it.
pub fn offer(cargo: &mut Command, toolchain: &Toolchain, build_folder: &Path) -> Result<(), Error> {
    let alloc = toolchain.library().join("alloc").to_string_lossy().into_owned();
    // Cargo asks for a package of this name, with these features.
    let manifest = toml! {
        package = { name = "sysroot", edition = "2021" }
        lib.path = "lib.rs"
        dependencies.alloc.path = (alloc)
        features = { default = [], backtrace = [], panic-unwind = [] }
        workspace.resolver = "1"
    };
    let folder = build_folder.join("library");
    files::make_folder(&folder)?;
    files::update(&folder.join("Cargo.toml"), manifest.to_string())?;
    files::update(&folder.join("lib.rs"), "")?;
    cargo.env(VARIABLE, folder);
    Ok(())
}
