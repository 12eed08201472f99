//! Builds kernels in one crate that all tests share, so that `core` is compiled once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use warpline_builder::{Builder, CudaBuilder};

/// The dependencies never have debug information, so that asking for it does not compile them again.
const MANIFEST: &str = r#"
[package]
name = "warpline_device"
edition = "2024"

[lib]
path = "lib.rs"

[dependencies]
half = { version = "=2.4.1", default-features = false }
libm = "0.2.15"
warpline-cuda-std.path = "std"

[profile.release.package."*"]
debug = false

[profile.release.package.libm]
debug = false
opt-level = 1

[workspace]
"#;

/// A dependency of this name makes `Builder` compile `core` and `alloc` as `CudaBuilder` does.
const EMPTY_STD: &str = "package = { name = 'warpline-cuda-std', edition = '2024' }\nlib.path = 'lib.rs'";

pub struct Ptx(pub String);

/// Makes `source` the crate's code until the guard is dropped, and returns the crate's folder.
fn write(source: &str) -> (MutexGuard<'static, ()>, PathBuf) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ir");
    fs::create_dir_all(folder.join("std")).unwrap();
    for (name, text) in [
        ("Cargo.toml", MANIFEST),
        ("lib.rs", &[include_str!("kernels/prelude.rs"), source].concat()),
        ("std/Cargo.toml", EMPTY_STD),
        ("std/lib.rs", ""),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    (turn, folder)
}

/// The message with which the build fails.
pub fn refusal(source: &str) -> String {
    let (_turn, folder) = write(source);
    Builder::new(folder).build().unwrap_err().to_string()
}

/// The PTX, which ptxas has accepted.
pub fn build(source: &str, configure: impl FnOnce(CudaBuilder) -> CudaBuilder) -> Ptx {
    let (_turn, folder) = write(source);
    let builder = CudaBuilder::new(&folder).fma_contraction(false).override_libm(false);
    let path = configure(builder).build().unwrap();

    let ptxas =
        env::var_os("WARPLINE_TOOLCHAIN").map_or("ptxas".into(), |dir| Path::new(&dir).join("bin/ptxas"));
    for arch in ["sm_75", "sm_90"] {
        let mut command = Command::new(&ptxas);
        command.args(["-arch", arch, "-o"]).arg(folder.join("out.cubin")).arg(&path);
        let output = command.output().expect("these tests need ptxas");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    Ptx(fs::read_to_string(path).unwrap())
}

impl Ptx {
    pub fn kernel(&self, name: &str) -> Self {
        let (_, rest) =
            self.0.split_once(&format!(".entry {name}(")).unwrap_or_else(|| panic!("no `{name}`"));
        Self(rest.split_once("\n}").unwrap().0.into())
    }

    #[track_caller]
    pub fn has(&self, parts: &[&str]) -> &Self {
        parts.iter().for_each(|part| assert!(self.0.contains(part), "no `{part}` in {}", self.0));
        self
    }

    #[track_caller]
    pub fn lacks(&self, parts: &[&str]) -> &Self {
        parts.iter().for_each(|part| assert!(!self.0.contains(part), "`{part}` in {}", self.0));
        self
    }

    /// In order, the instructions whose names hold one of `parts`, without their operands.
    pub fn instructions(&self, parts: &[&str]) -> Vec<&str> {
        let names = self.0.lines().filter_map(|line| line.strip_prefix('\t')?.split([' ', ';']).next());
        names.filter(|name| parts.iter().any(|part| name.contains(part))).collect()
    }
}
