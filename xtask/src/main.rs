//! `cargo ptx`: builds and checks the PTX of each kernel family, which lies beside its source.

mod assembler;
mod families;
#[cfg(test)]
mod layers;
mod modules;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use families::Family;
use warpline_builder::Builder;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
Usage: cargo ptx build               rebuild the families whose sources have changed
       cargo ptx build FAMILY...     rebuild these, changed or not; `all` names every family
       cargo ptx verify [FAMILY...]  lint for the GPU, rebuild, and compare with the files
       cargo ptx report [FAMILY...]  assemble with ptxas; fail on warnings, spills, stack frames and calls";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is inside the workspace")
}

fn builder(families: &[Family]) -> Builder {
    let builder = Builder::new(root().join("device")).target_dir(root().join("target/warpline"));
    families
        .iter()
        .fold(builder, |builder, family| builder.cfg(format!("warpline_family=\"{}\"", family.name)))
}

/// What a family's file should hold.
fn compile(family: &Family) -> Result<String> {
    Ok(family.stamp.clone() + &fs::read_to_string(builder(std::slice::from_ref(family)).build()?)?)
}

fn build(families: &[Family]) -> Result {
    for family in families {
        fs::write(&family.ptx, compile(family)?)?;
        println!("built {}", family.name);
    }
    Ok(())
}

fn verify(families: &[Family]) -> Result {
    builder(families).lint()?;
    for family in families {
        if fs::read_to_string(&family.ptx).ok() != Some(compile(family)?) {
            return Err(
                format!("{} is stale: run `cargo ptx build {}`", family.ptx.display(), family.name).into()
            );
        }
    }
    println!("{} PTX files match their source", families.len());
    Ok(())
}

fn run(args: &[String]) -> Result {
    let (command, named) = args.split_first().ok_or(USAGE)?;
    let mut families = families::find(&root().join("device/src"))?;
    if !named.is_empty() && named != ["all"] {
        let all: Vec<_> = families.iter().map(|family| family.name.clone()).collect();
        if let Some(unknown) = named.iter().find(|name| !all.contains(name)) {
            return Err(format!("there is no family `{unknown}`, only {}", all.join(", ")).into());
        }
        families.retain(|family| named.contains(&family.name));
    }
    match command.as_str() {
        "build" => {
            families.retain(|family| !named.is_empty() || family.is_stale());
            build(&families)
        }
        "verify" => verify(&families),
        "report" => assembler::report(&families),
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
