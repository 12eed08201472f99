//! `cargo ptx`: builds and checks the PTX in `host/ptx`.

mod assembler;
mod sources;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warpline_builder::Builder;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str =
    "Usage: cargo ptx build [FAMILY...]   rebuild host/ptx (naming families leaves the hash stale)
       cargo ptx verify              lint for the GPU, rebuild, and compare with host/ptx
       cargo ptx report [FAMILY...]  assemble with ptxas; fail on spills, stack frames and calls";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is inside the workspace")
}

fn ptx_path(family: &str) -> PathBuf {
    root().join(format!("host/ptx/{family}.ptx"))
}

fn builder(families: &[String]) -> Builder {
    let builder = Builder::new(root().join("device")).target_dir(root().join("target/warpline"));
    families.iter().fold(builder, |builder, family| builder.cfg(format!("warpline_family=\"{family}\"")))
}

fn build(families: &[String]) -> Result {
    for family in families.chunks(1) {
        builder(family).copy_to(ptx_path(&family[0])).build()?;
    }
    Ok(())
}

fn verify(families: &[String]) -> Result {
    builder(families).lint()?;
    for family in families.chunks(1) {
        if fs::read(builder(family).build()?)? != fs::read(ptx_path(&family[0]))? {
            return Err(format!("host/ptx/{}.ptx is stale: run `cargo ptx build`", family[0]).into());
        }
    }
    println!("{} PTX files match their source", families.len());
    Ok(())
}

fn run(args: &[String]) -> Result {
    let (command, named) = args.split_first().ok_or(USAGE)?;
    let all = sources::families()?;
    if let Some(unknown) = named.iter().find(|name| !all.contains(name)) {
        return Err(format!("there is no family `{unknown}`, only {}", all.join(", ")).into());
    }
    let families = if named.is_empty() { &all } else { named };
    match command.as_str() {
        "build" if named.is_empty() => build(families).and_then(|()| sources::record_hash()),
        "build" => build(families),
        "verify" => verify(families),
        "report" => assembler::report(families),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
