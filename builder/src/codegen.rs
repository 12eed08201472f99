//! Turns the compiler's archive of LLVM bitcode into PTX.
//!
//! The archive holds the kernel crate and all that it depends on, including the whole of `core`. The steps are:
//! link it into one module, drop what no kernel reaches, optimise the rest, and write it as PTX. Dropping
//! comes first because optimising `core` takes many times longer than everything else.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Error;
use crate::options::Options;
use crate::toolchain::Toolchain;

const PASSES: &str = "internalize,globaldce,default<O3>,globaldce";

/// Returns the PTX as LLVM writes it. The files of the steps between lie beside `archive`, which was
/// built from the crate in `folder`.
pub fn ptx(toolchain: &Toolchain, folder: &Path, archive: &Path, options: &Options) -> Result<String, Error> {
    let run = |command: &mut Command| run(command, folder);
    let [kept, linked, optimised] =
        ["kept", "linked.bc", "optimised.bc"].map(|end| archive.with_extension(end));

    let symbols =
        run(toolchain.llvm("llvm-nm").args(["--defined-only", "--extern-only", "-j"]).arg(archive))?;
    fs::write(&kept, exported(&symbols).join("\n")).map_err(Error::io(&kept))?;

    run(toolchain.llvm("llvm-link").arg("--ignore-non-bitcode").arg(archive).arg("-o").arg(&linked))?;
    let mut opt = toolchain.llvm("opt");
    opt.args(["--strip-debug", "--passes", PASSES]).arg("--internalize-public-api-file").arg(kept);
    run(opt.arg(linked).arg("-o").arg(&optimised))?;
    run(toolchain.llvm("llc").args(["--mcpu", &options.arch, "-o", "-"]).arg(optimised))
}

/// The symbols that a program can ask the driver for: kernels, and whatever else is `#[no_mangle]`.
///
/// `listing` has a line for each member of the archive, which ends in a colon, and then one for each symbol.
fn exported(listing: &str) -> Vec<&str> {
    let mut is_builtins = false;
    let is_exported = |line: &&str| {
        if line.ends_with(':') {
            is_builtins = line.starts_with("compiler_builtins-");
            return false;
        }
        // rustc's two schemes of mangling, and its names for constants.
        let is_mangled = ["_ZN", "_RN", "_RI", "anon."].iter().any(|prefix| line.starts_with(prefix))
            && line.contains(|letter: char| letter.is_ascii_digit());
        !line.is_empty() && !is_mangled && !is_builtins
    };
    listing.lines().filter(is_exported).collect()
}

/// Runs one of LLVM's programs, and returns what it printed.
fn run(command: &mut Command, folder: &Path) -> Result<String, Error> {
    let program = Path::new(command.get_program()).to_owned();
    let output = command.stderr(Stdio::inherit()).output().map_err(Error::io(&program))?;
    if !output.status.success() {
        let problem = format!("{} failed ({}); its messages say why", program.display(), output.status);
        return Err(Error::Compile { folder: folder.into(), problem });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn only_the_crates_own_plain_names_are_kept() {
    let listing = "\nk-1.o:\nsaxpy\n_ZN1k4help17hE\n_RING\n\ncore-2.o:\n_RNvCs_4core3fmt\n\n\
                   compiler_builtins-3.o:\nmemcpy\n\nother-4.o:\nscale\n";
    assert_eq!(exported(listing), ["saxpy", "_RING", "scale"]);
}
