//! `cargo api`: holds the public API against the listings in `api/`.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PACKAGES: [&str; 3] = ["warpline", "warpline-builder", "warpline-device"];

/// Marks lines that promise nothing: unstable auto traits, the built-in operators' states, and a hidden type.
const UNPROMISED: [&str; 4] =
    ["::marker::Freeze ", "::marker::UnsafeUnpin ", "::State = ", "::faults::Faults"];

const USAGE: &str = "Usage: cargo api check    fail if the public API differs from api/*.txt
       cargo api update   rewrite api/*.txt";

const BROKEN: &str = "Lines with `-` were removed or changed, which breaks the promise in docs/stability.md.
Restore them, unless this is a release that may break it.";

const STALE: &str = "Lines with `+` alone are additions, which only need `cargo api update`.";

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
    let json = root().join(format!("target/doc/{}.json", package.replace('-', "_")));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let lines = api.items().map(|item| format!("{item}\n"));
    Ok(lines.filter(|line| !UNPROMISED.iter().any(|mark| line.contains(mark))).collect())
}

fn check() -> Result {
    let (mut removed, mut added) = (false, false);
    for package in PACKAGES {
        let path = format!("api/{package}.txt");
        let old = fs::read_to_string(root().join(&path)).map_err(|error| format!("{path}: {error}"))?;
        // In order, because a method's bounds are on the line of the impl above it.
        for change in diff::lines(&old, &listing(package)?) {
            let (sign, line, found) = match change {
                diff::Result::Left(line) => ('-', line, &mut removed),
                diff::Result::Right(line) => ('+', line, &mut added),
                diff::Result::Both(..) => continue,
            };
            println!("{path}: {sign} {line}");
            *found = true;
        }
    }
    match (removed, added) {
        (true, _) => return Err(format!("{BROKEN}\n{STALE}").into()),
        (false, true) => return Err(STALE.into()),
        (false, false) => println!("the public API matches api/"),
    }
    Ok(())
}

fn update() -> Result {
    PACKAGES
        .iter()
        .try_for_each(|package| Ok(fs::write(root().join(format!("api/{package}.txt")), listing(package)?)?))
}

fn main() -> ExitCode {
    let outcome = match env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "check" => document().and_then(|()| check()),
        "update" => document().and_then(|()| update()),
        _ => Err(USAGE.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
