//! The `warpline-builder` command.

use std::path::Path;
use std::process::ExitCode;

use warpline_builder::Builder;

const USAGE: &str = "Usage: warpline-builder CRATE [OUT.ptx]

Compiles the kernel crate in the folder CRATE to PTX, and prints the path of the result.
WARPLINE_TOOLCHAIN names the folder of the Rust toolchain to use.";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let builder = match args.as_slice() {
        _ if args.iter().any(|arg| arg == "-h" || arg == "--help") => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        [folder] => Builder::new(folder),
        [folder, out] => Builder::new(folder).copy_to(Path::new(out)),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match builder.build() {
        Ok(path) => {
            println!("{}", path.display());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("warpline-builder: {error}");
            ExitCode::FAILURE
        }
    }
}
