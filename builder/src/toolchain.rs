//! Finds a Rust toolchain that can make PTX.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;

/// The compiler that messages recommend.
pub const TESTED_VERSION: &str = "1.95.0";

/// The compilers that the flags and intrinsics were tested with. They are unstable, so others may differ.
const TESTED_SERIES: [&str; 2] = ["1.95", "1.96"];

/// The variable that names a toolchain's folder.
pub const VARIABLE: &str = "WARPLINE_TOOLCHAIN";

pub struct Toolchain {
    sysroot: PathBuf,
    /// The folder whose `bin` holds LLVM's programs.
    llvm: PathBuf,
    rustc: PathBuf,
}

impl Toolchain {
    pub fn find() -> Result<Self, Error> {
        let rustc = match env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => program(Path::new(&folder), "rustc"),
            None => env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into(),
        };
        let lacks = |problem| Error::Toolchain { problem };
        let output = command(&rustc)
            .args(["--print", "sysroot", "--print", "host-tuple"])
            .output()
            .map_err(|cause| lacks(format!("{} does not run ({cause})", rustc.display())))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let Some((sysroot, host)) = printed.trim().split_once('\n') else {
            return Err(lacks(format!("{} is too old or broken", rustc.display())));
        };
        let root = Path::new(sysroot.trim());
        let toolchain = Self { sysroot: root.into(), llvm: root.join("lib/rustlib").join(host), rustc };
        match toolchain.missing().as_slice() {
            [] => Ok(toolchain),
            missing => Err(lacks(format!("the toolchain in {sysroot} lacks {}", missing.join(", ")))),
        }
    }

    fn missing(&self) -> Vec<&'static str> {
        let components = [
            ("rust-src", self.library().join("core/Cargo.toml")),
            ("llvm-tools", program(&self.llvm, "llc")),
        ];
        components.into_iter().filter(|(_, path)| !path.exists()).map(|(name, _)| name).collect()
    }

    /// The folder of the standard library's source.
    pub fn library(&self) -> PathBuf {
        self.sysroot.join("lib/rustlib/src/rust/library")
    }

    /// If this compiler is not a tested one, the lines to add to a failure.
    pub fn suspicion(&self) -> Option<String> {
        let output = command(&self.rustc).arg("--version").output().ok()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let version = printed.split_whitespace().nth(1)?;
        let (series, patch) = version.rsplit_once('.')?;
        // A nightly or beta compiler has a suffix here.
        let is_tested = TESTED_SERIES.contains(&series) && patch.parse::<u32>().is_ok();
        (!is_tested).then(|| {
            format!(
                "\nUnless the crate fails for the host too, the likely cause is the compiler: warpline is tested \
                 with Rust {}, and this is {version}. To build the kernels with a tested one:\n\
                 \x20   micromamba create -p DIR -c conda-forge rust={TESTED_VERSION} rust-src={TESTED_VERSION}\n\
                 and set {VARIABLE}=DIR",
                TESTED_SERIES.join(" and ")
            )
        })
    }

    /// One of LLVM's programs, such as `opt`.
    pub fn llvm(&self, name: &str) -> Command {
        command(&program(&self.llvm, name))
    }

    /// This toolchain's cargo, cut off from the settings of a cargo that may be running us.
    pub fn cargo(&self) -> Command {
        let mut cargo = command(&program(&self.sysroot, "cargo"));
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let inherited = ["RUSTC", "RUSTFLAGS", "CLIPPY", "CARGO_BUILD_", "CARGO_CFG_", "CARGO_FEATURE_"];
            if inherited.iter().any(|prefix| text.starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        let path = env::var_os("PATH").unwrap_or_default();
        if let Ok(path) =
            env::join_paths([self.sysroot.join("bin")].into_iter().chain(env::split_paths(&path)))
        {
            cargo.env("PATH", path);
        }
        // An incremental build is optimised less, and leaves some kernels' arrays in local memory.
        cargo.env("CARGO_INCREMENTAL", "0");
        cargo.env("RUSTC", program(&self.sysroot, "rustc")).env("RUSTC_BOOTSTRAP", "1");
        cargo
    }
}

fn program(root: &Path, name: &str) -> PathBuf {
    root.join("bin").join(format!("{name}{EXE_SUFFIX}"))
}

/// Cargo puts its own toolchain's libraries on the loader's path, and another rustc would load them.
fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH");
    command
}
