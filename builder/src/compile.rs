//! Runs cargo for the GPU target.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::graph::Graph;
use crate::toolchain::{self, Toolchain};
use crate::{Builder, Error, NvvmArch, codegen, files, flags, link, script};

pub const TARGET: &str = "nvptx64-nvidia-cuda";

pub fn build(builder: &Builder) -> Result<PathBuf, Error> {
    script::watch_variable(toolchain::VARIABLE);
    let toolchain = Toolchain::find()?;
    let _lock = files::lock(&builder.build_folder())?;
    let arguments = ["--crate-type=staticlib", "--message-format=json-render-diagnostics", "--"];
    let messages = compile(builder, &toolchain, "rustc", &arguments)?;

    let failed = |problem| Error::Compile { folder: builder.folder.clone(), problem };
    let archive = artifact(&messages).ok_or_else(|| failed("cargo named no archive".into()))?;
    files::make_folder(&builder.own_folder())?;
    let ptx = codegen::ptx(&toolchain, &builder.folder, &archive, &builder.options)?;
    let ptx = link::finish(&ptx).map_err(failed)?;
    let listing = archive.with_extension("d");
    let sources = dependencies(&fs::read_to_string(&listing).map_err(Error::io(&listing))?);
    for source in sources.iter().map(PathBuf::from).chain([builder.folder.join("Cargo.toml")]) {
        script::watch_file(&source);
    }
    let name = archive.with_extension("ptx");
    let path = builder.copy_to.clone().unwrap_or_else(|| match builder.shared_dir {
        Some(_) => builder.own_folder().join(name.file_name().unwrap_or_default()),
        None => name,
    });
    files::update(&path, ptx)?;
    Ok(path)
}

pub fn lint(builder: &Builder) -> Result<(), Error> {
    compile(builder, &Toolchain::find()?, "clippy", &["--", "-Dwarnings"]).map(drop)
}

fn compile(
    builder: &Builder,
    toolchain: &Toolchain,
    subcommand: &str,
    arguments: &[&str],
) -> Result<String, Error> {
    let failed = |problem| Error::Compile { folder: builder.folder.clone(), problem };
    let arch = NvvmArch::from_gpu_name(&builder.options.arch).map_err(failed)?;
    let mut command = cargo(builder, toolchain, "build")?;
    command.args(["-Zunstable-options", "--unit-graph"]);
    let graph = Graph::parse(&run(builder, command)?).unwrap_or_default();
    let mut command = cargo(builder, toolchain, subcommand)?;
    command.env("CARGO_ENCODED_RUSTFLAGS", flags::every_crate(builder, &graph, arch).join("\x1f"));
    command.args(flags::cargo(builder, &graph)).args(arguments).args(flags::kernel_crate(builder, &graph));
    run(builder, command)
}

fn cargo(builder: &Builder, toolchain: &Toolchain, subcommand: &str) -> Result<Command, Error> {
    let manifest = builder.folder.join("Cargo.toml");
    fs::metadata(&manifest).map_err(Error::io(&manifest))?;
    let mut command = toolchain.cargo();
    command
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .args([subcommand, "--quiet", "--lib", "--release", "--target", TARGET])
        .args(builder.features.iter().flat_map(|feature| ["--features", feature]))
        .args((!builder.default_features).then_some("--no-default-features"))
        .args(&builder.cargo_arguments)
        .arg("--manifest-path")
        .arg(manifest)
        .arg("--target-dir")
        .arg(builder.build_folder());
    Ok(command)
}

/// Runs a command, and returns what it printed.
fn run(builder: &Builder, mut command: Command) -> Result<String, Error> {
    let output =
        command.stderr(Stdio::inherit()).output().map_err(Error::io(Path::new(command.get_program())))?;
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
