//! Packages to build, in a folder whose only registry is a vendored one and whose cargo home starts empty.
//!
//! So every test also shows that a vendored build needs no network. The packages share their build folders,
//! because compiling `core` takes far longer than anything else here.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

pub const BUILDER: &str = env!("CARGO_MANIFEST_DIR");

static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("builder");
    let _ = fs::remove_dir_all(root.join("packages"));
    let seed = root.join("seed");
    write(&seed.join("Cargo.toml"), &manifest("seed", "0.1.0", &builder_dependency()));
    write(&seed.join("src/lib.rs"), "");
    let _ = fs::copy(Path::new(BUILDER).join("../Cargo.lock"), seed.join("Cargo.lock"));
    let mut vendor = Command::new(env!("CARGO"));
    succeeded(
        vendor.args(["vendor", "--respect-source-config", "../vendor"]).current_dir(seed).output().unwrap(),
    );
    let config = "source.crates-io.replace-with = 'vendored'\nsource.vendored.directory = '../vendor'\n";
    write(&root.join("packages/.cargo/config.toml"), config);
    root
});

/// The tests take turns, because they add crates to one registry.
pub struct Sandbox {
    _turn: MutexGuard<'static, ()>,
}

impl Sandbox {
    pub fn enter() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self { _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    /// An empty folder.
    pub fn folder(&self, name: &str) -> Package {
        Package(ROOT.join("packages").join(name))
    }

    /// A library that is its own workspace. `tables` is the end of its manifest.
    pub fn library(&self, name: &str, tables: &str, code: &str) -> Package {
        let package = self.folder(name);
        package.write("Cargo.toml", &manifest(name, "0.1.0", tables)).write("src/lib.rs", code);
        package
    }

    /// A kernel crate that embeds its PTX, and whose kernel stores `value`.
    pub fn embedding(&self, name: &str, tables: &str, value: &str) -> Package {
        let package = self.library(name, &format!("{tables}\n{}", builder_dependency()), &kernel(value));
        package.write("build.rs", &script(&format!("Builder::own().target_dir({:?}).embed()", gpu_target())));
        package.write("src/main.rs", &format!("fn main() {{ print!(\"{{}}\", {name}::PTX) }}"));
        package
    }

    /// A program whose build script runs `builder`, and which prints the PTX.
    pub fn host(&self, name: &str, tables: &str, builder: &str) -> Package {
        let package = self.library(name, &format!("{tables}\n{}", builder_dependency()), "");
        let call = format!("println!(\"cargo::rustc-env=PTX={{}}\", {builder}.build().unwrap().display())");
        package.write("build.rs", &script(&call));
        package.write("src/main.rs", "fn main() { print!(\"{}\", include_str!(env!(\"PTX\"))) }");
        package
    }

    /// Moves a library to the registry.
    pub fn publish(&self, package: Package, version: &str) -> Package {
        let manifest = package.read("Cargo.toml").replace("0.1.0", version).replace("[workspace]", "");
        package.write("Cargo.toml", &manifest).write(".cargo-checksum.json", r#"{"files": {}}"#);
        let place = ROOT.join(format!("vendor/{}-{version}", package.0.file_name().unwrap().display()));
        let _ = fs::remove_dir_all(&place);
        fs::rename(package.0, &place).unwrap();
        Package(place)
    }

    /// Publishes a library whose `VALUE` is `value`.
    pub fn publish_value(&self, name: &str, version: &str, value: u32) {
        self.publish(self.library(name, "", &constant(&value.to_string())), version);
    }
}

pub struct Package(pub PathBuf);

impl Package {
    pub fn write(&self, file: &str, text: &str) -> &Self {
        write(&self.0.join(file), text);
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{text}");
        self.write(file, &text.replace(old, new));
    }

    /// Runs cargo here. Words such as `A=1` at the start of `line` set variables.
    pub fn cargo(&self, line: &str) -> Output {
        let words: Vec<_> = line.split(' ').collect();
        let (variables, arguments) =
            words.split_at(words.iter().take_while(|word| word.contains('=')).count());
        let mut command = Command::new("timeout");
        command.args(["900", "env"]).args(variables).arg(env!("CARGO")).args(arguments).current_dir(&self.0);
        command.env("CARGO_HOME", ROOT.join("home")).env("CARGO_TARGET_DIR", host_target());
        command.env("CARGO_TERM_COLOR", "never").env_remove("OUT_DIR").output().unwrap()
    }

    /// What the program prints. `line` holds variables, `run` and flags.
    pub fn ptx(&self, line: &str) -> String {
        String::from_utf8(succeeded(self.cargo(&format!("{line} --release"))).stdout).unwrap()
    }

    /// The number that the program's kernel stores.
    pub fn value(&self, line: &str) -> u32 {
        stored(&self.ptx(line))
    }

    /// The standard error of a command that must fail.
    pub fn failure(&self, line: &str) -> String {
        let output = self.cargo(&format!("{line} --release"));
        assert!(!output.status.success(), "{}", stderr(&output));
        stderr(&output)
    }
}

pub fn host_target() -> PathBuf {
    ROOT.join("target")
}

/// The folder that `CudaBuilder` chooses, too.
pub fn gpu_target() -> PathBuf {
    host_target().join("cuda-builder")
}

/// `Builder` for a kernel crate in another folder. Its build folder is named by a detour, as scripts do.
pub fn builder_of(kernels: &Package) -> String {
    format!("Builder::new({:?}).target_dir({:?})", kernels.0, host_target().join("../target/cuda-builder"))
}

/// A kernel crate that stores `value`. It takes its PTX as `warpline-device` does, but compiles much faster.
pub fn kernel(value: &str) -> String {
    format!(
        r#"#![no_std]
#![deny(warnings, unused)]
pub const VALUE: u32 = {value};
#[cfg(target_os = "cuda")]
mod gpu {{
    #[unsafe(no_mangle)]
    unsafe extern "ptx-kernel" fn store(out: *mut u32) {{ unsafe {{ *out = crate::VALUE }} }}
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}
}}
#[allow(unexpected_cfgs)]
mod ptx {{
    #[cfg(warpline_ptx)]
    pub const PTX: &str = include_str!(env!("WARPLINE_PTX"));
    #[cfg(not(warpline_ptx))]
    pub const PTX: &str = "none";
}}
pub use ptx::PTX;
"#
    )
}

pub fn constant(value: &str) -> String {
    format!("#![no_std]\npub const VALUE: u32 = {value};\n")
}

pub fn stored(ptx: &str) -> u32 {
    let store = ptx.lines().find(|line| line.contains("st.global")).unwrap_or_else(|| panic!("{ptx}"));
    store.trim_end_matches(';').rsplit(' ').next().unwrap().parse().unwrap()
}

pub fn succeeded(output: Output) -> Output {
    assert!(output.status.success(), "{}: {}", output.status, stderr(&output));
    output
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}

pub fn manifest(name: &str, version: &str, tables: &str) -> String {
    format!("[workspace]\n[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'\n{tables}\n")
}

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn builder_dependency() -> String {
    format!("[build-dependencies]\nwarpline-builder.path = {BUILDER:?}")
}

fn script(statement: &str) -> String {
    format!("use warpline_builder::*;\nfn main() {{ {statement}; }}")
}
