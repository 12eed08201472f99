//! `cargo api`: holds the public API against its listings in `tests/api/`, and against those of each release.

mod promises;

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PACKAGES: [&str; 4] = ["warpline", "warpline-builder", "warpline-cuda-std", "warpline-device"];

/// Marks lines that promise nothing: unstable auto traits, the built-in operators' states, and a hidden type.
const UNPROMISED: [&str; 4] = ["::marker::Freeze ", "::marker::UnsafeUnpin ", "::State = ", "::Faults"];

const USAGE: &str = "Usage: cargo api check    fail if the public API differs from tests/api/, or lacks anything that was released
       cargo api update   rewrite tests/api/";

const BROKEN: &str =
    "These released items are gone or changed, which breaks the promise in docs/stability.md. Restore them.";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is inside the workspace")
}

/// Has rustdoc describe each library, with all features, in `target/doc/*.json`.
fn document() -> Result {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(root())
        .args([
            "doc",
            "--quiet",
            "--workspace",
            "--lib",
            "--no-deps",
            "--all-features",
            "--target-dir=target",
        ])
        .env("RUSTDOC", root().join(".ci/unstable-rustdoc"))
        .env("CARGO_ENCODED_RUSTDOCFLAGS", "-Zunstable-options\x1f--output-format=json");
    if env::var_os("CUDA_LIBRARY_PATH").is_none() {
        // cust insists on a folder of CUDA libraries, though nothing is linked here.
        let stub = root().join("target/cuda-stub");
        fs::create_dir_all(stub.join("lib64"))?;
        cargo.env("CUDA_LIBRARY_PATH", stub);
    }
    if cargo.status()?.success() { Ok(()) } else { Err("cargo doc failed".into()) }
}

/// A line for each public item and impl, auto traits included.
fn listing(package: &str) -> Result<String> {
    let library = package.replace("warpline-cuda-std", "cuda_std").replace('-', "_");
    let json = root().join(format!("target/doc/{library}.json"));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let lines = api.items().map(|item| format!("{item}\n"));
    Ok(lines.filter(|line| !UNPROMISED.iter().any(|mark| line.contains(mark))).collect())
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn check_releases() -> Result {
    let mut broken = Vec::new();
    for release in fs::read_dir(root().join("tests/releases"))? {
        for file in fs::read_dir(release?.path().join("api"))? {
            let file = file?.path();
            let package = file.file_stem().unwrap_or_default().to_string_lossy();
            broken.extend(promises::broken(&read(&file)?, &listing(&package)?));
        }
    }
    if broken.is_empty() { Ok(()) } else { Err(format!("{}\n{BROKEN}", broken.join("\n")).into()) }
}

fn check() -> Result {
    check_releases()?;
    let mut is_stale = false;
    for package in PACKAGES {
        let path = format!("tests/api/{package}.txt");
        for change in diff::lines(&read(&root().join(&path))?, &listing(package)?) {
            match change {
                diff::Result::Left(line) => println!("{path}: - {line}"),
                diff::Result::Right(line) => println!("{path}: + {line}"),
                diff::Result::Both(..) => continue,
            }
            is_stale = true;
        }
    }
    if is_stale {
        return Err("The public API has changed. If that is meant, run `cargo api update`.".into());
    }
    println!("the public API matches tests/api/, and holds all that was released");
    Ok(())
}

fn update() -> Result {
    for package in PACKAGES {
        fs::write(root().join(format!("tests/api/{package}.txt")), listing(package)?)?;
    }
    check_releases()
}

fn main() -> ExitCode {
    let outcome = match env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "check" => document().and_then(|()| check()),
        "update" => document().and_then(|()| update()),
        _ => Err(USAGE.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
