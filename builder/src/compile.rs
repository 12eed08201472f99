//! The steps from a kernel crate to its PTX file.

use std::path::PathBuf;

use crate::cargo::{Cargo, Diagnostic};
use crate::toolchain::{self, Toolchain};
use crate::{Builder, Error, NvvmArch, codegen, files, link, script};

/// If the crate does not compile, the compiler's errors are added to `errors`.
pub fn build(builder: &Builder, errors: &mut Vec<Diagnostic>) -> Result<PathBuf, Error> {
    with_cargo(builder, |cargo, toolchain, arch| {
        let messages = cargo.compile("rustc", &["--crate-type=staticlib", "--"], arch, errors)?;
        let archive = messages.archive().ok_or_else(|| builder.failure("cargo named no archive".into()))?;
        files::make_folder(&builder.own_folder())?;
        let ptx = codegen::ptx(toolchain, &builder.folder, archive, &builder.options)?;
        let ptx = link::finish(&ptx).map_err(|problem| builder.failure(problem))?;
        cargo.watch_inputs(&messages, archive)?;

        let beside_archive = archive.with_extension("ptx");
        let path = builder.copy_to.clone().unwrap_or_else(|| match builder.shared_dir {
            Some(_) => builder.own_folder().join(beside_archive.file_name().unwrap_or_default()),
            None => beside_archive,
        });
        files::update(&path, ptx).map(|()| path)
    })
}

pub fn lint(builder: &Builder) -> Result<(), Error> {
    with_cargo(builder, |cargo, _, arch| {
        cargo.compile("clippy", &["--", "-Dwarnings"], arch, &mut Vec::new()).map(drop)
    })
}

fn with_cargo<T>(
    builder: &Builder,
    work: impl FnOnce(&Cargo, &Toolchain, NvvmArch) -> Result<T, Error>,
) -> Result<T, Error> {
    let arch = NvvmArch::from_gpu_name(&builder.options.arch).map_err(|problem| builder.failure(problem))?;
    script::watch_variable(toolchain::VARIABLE);
    let toolchain = Toolchain::find()?;
    work(&Cargo::new(builder, &toolchain)?, &toolchain, arch).map_err(|mut error| {
        // If the build script carries on, cargo must not keep its result. A missing file always counts as changed.
        script::watch_file(&script::out_dir().join("missing"));
        if let Error::Compile { problem, .. } = &mut error {
            problem.extend(toolchain.suspicion());
        }
        error
    })
}
