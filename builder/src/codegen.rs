//! Turns the compiler's archive of LLVM bitcode into PTX.
//!
//! The archive holds the kernel crate and all that it depends on, including the whole of `core`. The steps are:
//! link what the kernels reach into one module, edit it (see `ir`), optimise it, and write it as PTX. Unused
//! code goes first, because optimising `core` takes many times longer than everything else.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cargo::TARGET;
use crate::ir::{self, Archive, Module};
use crate::options::Options;
use crate::toolchain::Toolchain;
use crate::{Error, script};

const PASSES: &str = "globaldce,default<O3>,globaldce";
/// Makes a plain loop of a `for` loop, which starts as two branches: one makes an `Option`, and one tests it. In that
/// form it is neither unrolled nor simplified. Barriers and shuffles are convergent, and are not copied.
const STRAIGHTEN: &str = "always-inline,cgscc(inline,function(sroa,early-cse,jump-threading))";
/// As for rustc: small arrays stay in registers only if the loops over them are unrolled.
const UNROLL: &str = "--unroll-threshold=2000";

/// Returns the PTX as LLVM writes it. The files of the steps between lie in a folder beside `archive`, which
/// was built from the crate in `folder`.
pub fn ptx(toolchain: &Toolchain, folder: &Path, archive: &Path, options: &Options) -> Result<String, Error> {
    let steps = Steps { toolchain, folder, scratch: archive.with_extension("steps") };
    let listing = steps.unpack(archive)?;
    let archive = Archive::parse(&listing);

    let mut helpers = Vec::new();
    let mut module = loop {
        let module = steps.link(&archive, &helpers, options)?;
        let mut lacking = ir::lacking(&module, &archive, options);
        lacking.retain(|name| !helpers.contains(name));
        if lacking.is_empty() {
            break module;
        }
        helpers.extend(lacking);
    };
    let is_unoptimised = ir::is_unoptimised(&module);
    let warnings = ir::prepare(&mut module, &archive, &helpers, options);
    warnings.map_err(|problem| steps.failed(problem))?.iter().for_each(|warning| script::warn(warning));
    if is_unoptimised {
        // LLVM threads no jumps for a GPU, so this step names no target.
        steps.optimise(&module, STRAIGHTEN, &["--mtriple=unknown"])?;
        let target = format!("--mtriple={TARGET}");
        steps.optimise(&Module::parse(&steps.print()?), PASSES, &[UNROLL, &target])?;
    } else {
        steps.optimise(&module, PASSES, &[])?;
    }

    let mut module = Module::parse(&steps.print()?);
    // LLVM's text loses the order of each value's uses, which sways the PTX. So the bitcode stays if it can.
    if ir::finish(&mut module, options).map_err(|problem| steps.failed(problem))? {
        steps.optimise(&module, "always-inline", &[])?;
    }
    if let Some(path) = &options.ir_path {
        fs::write(path, steps.print()?).map_err(Error::io(path))?;
    }
    let write = |version: Option<&str>| {
        steps.run(toolchain.llvm("llc").args(version).args([
            "--mcpu",
            &options.arch,
            "-o",
            "-",
            "optimised.bc",
        ]))
    };
    // LLVM takes the oldest PTX that the architecture has, in which a static cannot hold an unaligned pointer.
    let ptx = match write(None) {
        Err(error) if error.to_string().contains("at least PTX ISA version 7.1") => {
            write(Some("--mattr=+ptx71"))
        }
        result => result,
    };
    ptx.map(ir::with_version)
}

struct Steps<'a> {
    toolchain: &'a Toolchain,
    folder: &'a Path,
    /// Where LLVM's programs run.
    scratch: PathBuf,
}

impl Steps<'_> {
    /// Extracts the archive's members, and returns the table of their symbols.
    fn unpack(&self, archive: &Path) -> Result<String, Error> {
        if self.scratch.exists() {
            fs::remove_dir_all(&self.scratch).map_err(Error::io(&self.scratch))?;
        }
        fs::create_dir(&self.scratch).map_err(Error::io(&self.scratch))?;
        let archive = std::path::absolute(archive).map_err(Error::io(archive))?;
        self.run(self.toolchain.llvm("llvm-ar").arg("x").arg(&archive))?;
        self.run(self.toolchain.llvm("llvm-nm").args(["--no-sort", "--quiet"]).arg(&archive))
    }

    /// One module, with the exported symbols, `helpers`, and what they use.
    fn link(&self, archive: &Archive, helpers: &[String], options: &Options) -> Result<Module, Error> {
        let mut kept = archive.exported();
        kept.extend(helpers.iter().map(String::as_str));
        self.write("kept", &kept.join("\n"))?;
        self.write("requests.ll", &archive.requests(&kept))?;
        let is_bitcode =
            |name: &&str| fs::read(self.scratch.join(name)).is_ok_and(|all| all.starts_with(b"BC"));
        let mut members = archive.members.iter().map(|member| member.name).filter(is_bitcode);
        // The linker takes the whole of its first file.
        let mut link = self.toolchain.llvm("llvm-link");
        link.args(["--only-needed", "-o", "linked.bc"]).args(members.next()).arg("requests.ll");
        self.run(link.args(members))?;

        let mut opt = self.toolchain.llvm("opt");
        opt.args(["--passes=internalize,globaldce", "--internalize-public-api-file=kept", "-S", "linked.bc"]);
        Ok(Module::parse(&self.run(opt.args((!options.line_info).then_some("--strip-debug")))?))
    }

    fn optimise(&self, module: &Module, passes: &str, flags: &[&str]) -> Result<(), Error> {
        self.write("edited.ll", &module.to_string())?;
        let arguments = ["--passes", passes, "edited.ll", "-o", "optimised.bc"];
        self.run(self.toolchain.llvm("opt").args(flags).args(arguments)).map(drop)
    }

    /// The optimised module, as text.
    fn print(&self) -> Result<String, Error> {
        self.run(self.toolchain.llvm("llvm-dis").args(["optimised.bc", "-o", "-"]))
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.scratch.join(name);
        fs::write(&path, text).map_err(Error::io(&path))
    }

    /// Runs one of LLVM's programs, and returns what it printed.
    fn run(&self, command: &mut Command) -> Result<String, Error> {
        let program = Path::new(command.get_program()).to_owned();
        let output = command.current_dir(&self.scratch).output().map_err(Error::io(&program))?;
        if !output.status.success() {
            let messages = String::from_utf8_lossy(&output.stderr);
            // What follows the cause of a crash is LLVM's own stack.
            let cause = messages.split("PLEASE submit").next().unwrap_or("").trim();
            if cause.contains("Cannot store to pointer that points to constant memory") {
                return Err(self.failed(format!("a kernel {}", ir::WRITES_CONSTANT)));
            }
            let (program, scratch) = (program.display(), self.scratch.display());
            return Err(self.failed(format!("{program} failed ({}) in {scratch}:\n{cause}", output.status)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn failed(&self, problem: String) -> Error {
        Error::Compile { folder: self.folder.into(), problem }
    }
}
