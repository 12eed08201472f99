//! Runs cargo for the GPU target.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::toolchain::{self, Toolchain};
use crate::{Builder, Error, codegen, link};

pub const TARGET: &str = "nvptx64-nvidia-cuda";

const RUSTFLAGS: &[&str] = &[
    "-Zunstable-options",
    // Small arrays stay in registers only if the loops over them are unrolled.
    "-Cllvm-args=-unroll-threshold=2000",
    // A call goes through the stack, which is local memory too, and closures cannot ask to be inlined.
    "-Cllvm-args=-inline-threshold=100000",
    // rustc does not know that a barrier is convergent, and this pass would copy one into branches.
    "-Zmir-enable-passes=-JumpThreading",
    // Keeps the building machine's paths out of the PTX.
    "-Zlocation-detail=none",
];

/// The feature that `kernel!` uses, so that kernel crates need not name it.
const CRATE_ATTRIBUTE: &str = "-Zcrate-attr=feature(abi_ptx)";

const PROFILE: &[&str] = &[
    "profile.release.opt-level=3",
    "profile.release.codegen-units=1",
    "profile.release.debug=false",
    "profile.release.lto=false",
    "profile.release.strip=false",
    // A panic is a trap where it happens, with no message and no call.
    "profile.release.panic='immediate-abort'",
];

pub fn build(builder: &Builder) -> Result<PathBuf, Error> {
    let in_build_script = env::var_os("OUT_DIR").is_some() && env::var_os("TARGET").is_some();
    if in_build_script {
        println!("cargo::rerun-if-env-changed={}", toolchain::VARIABLE);
    }
    let toolchain = Toolchain::find()?;
    let mut command = cargo(builder, &toolchain, "rustc")?;
    command.args(["--crate-type=staticlib", "--message-format=json-render-diagnostics", "--"]);
    let messages = run(builder, command)?;

    let failed = |problem| Error::Compile { folder: builder.folder.clone(), problem };
    let archive = artifact(&messages).ok_or_else(|| failed("cargo named no archive".into()))?;
    let ptx = link::finish(&codegen::ptx(&toolchain, &builder.folder, &archive, &builder.options)?)
        .map_err(failed)?;
    if in_build_script {
        let listing = archive.with_extension("d");
        let sources = dependencies(&fs::read_to_string(&listing).map_err(Error::io(&listing))?);
        for source in sources.iter().map(PathBuf::from).chain([builder.folder.join("Cargo.toml")]) {
            println!("cargo::rerun-if-changed={}", source.display());
        }
    }
    let path = builder.copy_to.clone().unwrap_or_else(|| archive.with_extension("ptx"));
    // An unchanged file keeps its time, so that nothing which includes it is rebuilt.
    if !fs::read(&path).is_ok_and(|old| old == ptx.as_bytes()) {
        fs::write(&path, ptx).map_err(Error::io(&path))?;
    }
    Ok(path)
}

pub fn lint(builder: &Builder) -> Result<(), Error> {
    let mut command = cargo(builder, &Toolchain::find()?, "clippy")?;
    command.args(["--", "-Dwarnings"]);
    run(builder, command).map(drop)
}

/// The features that cargo turned on for the package whose build script is running.
pub fn own_features() -> Vec<String> {
    let list = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    list.split(',').filter(|feature| !feature.is_empty()).map(String::from).collect()
}

fn cargo(builder: &Builder, toolchain: &Toolchain, subcommand: &str) -> Result<Command, Error> {
    let manifest = builder.folder.join("Cargo.toml");
    fs::metadata(&manifest).map_err(Error::io(&manifest))?;
    let target_dir = builder.target_dir.clone().unwrap_or_else(|| match env::var_os("OUT_DIR") {
        Some(folder) => Path::new(&folder).join("warpline"),
        None => builder.folder.join("target/warpline"),
    });
    let gpu = format!("-Ctarget-cpu={}", builder.options.arch);
    let mut command = toolchain.cargo();
    command
        .env("CARGO_ENCODED_RUSTFLAGS", [RUSTFLAGS, &[&gpu, CRATE_ATTRIBUTE]].concat().join("\x1f"))
        .args([subcommand, "--quiet", "--lib", "--release", "--target", TARGET])
        .args(["-Zbuild-std=core", "-Zpanic-immediate-abort"])
        .args(PROFILE.iter().flat_map(|setting| ["--config", setting]))
        .args(builder.features.iter().flat_map(|feature| ["--features", feature]))
        .args((!builder.default_features).then_some("--no-default-features"))
        .arg("--manifest-path")
        .arg(manifest)
        .arg("--target-dir")
        .arg(target_dir);
    Ok(command)
}

/// Runs a command that ends in the compiler's own arguments, and returns what it printed.
fn run(builder: &Builder, mut command: Command) -> Result<String, Error> {
    command.args(builder.cfgs.iter().flat_map(|cfg| ["--cfg", cfg])).stderr(Stdio::inherit());
    let output = command.output().map_err(Error::io(Path::new(command.get_program())))?;
    if !output.status.success() {
        let problem = format!("cargo failed ({}); its messages say why", output.status);
        return Err(Error::Compile { folder: builder.folder.clone(), problem });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The last archive that cargo's JSON messages name.
fn artifact(messages: &str) -> Option<PathBuf> {
    messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let mut names = message["filenames"].as_array()?.iter().filter_map(|name| name.as_str());
        names.find(|name| name.ends_with(".a")).map(PathBuf::from)
    })
}

/// The sources in a makefile rule, in which a blank that belongs to a path has a backslash before it.
fn dependencies(rule: &str) -> Vec<String> {
    let sources = rule.split_once(": ").map_or("", |(_, sources)| sources).replace("\\ ", "\0");
    sources.split_whitespace().map(|source| source.replace('\0', " ")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_keeps_blanks_in_paths() {
        let sources = super::dependencies("/my\\ work/k.ptx: /my\\ work/lib.rs /b.rs\n");
        assert_eq!(sources, ["/my work/lib.rs", "/b.rs"]);
    }
}
