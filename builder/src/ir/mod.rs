//! Edits LLVM's intermediate representation (IR) as text, for what rustc cannot express.
//!
//! The toolchain has LLVM's programs but not its library. So the linked module is printed, edited line by line,
//! and read back by the optimiser. Each file here makes one kind of edit.

mod archive;
mod atomics;
mod checks;
mod convergence;
mod floats;
mod half;
mod inlining;
mod libm;
mod module;
mod names;
mod routines;
mod spaces;
mod stack;
mod text;

pub use archive::Archive;
pub use checks::WRITES_CONSTANT;
pub use inlining::is_unoptimised;
pub use module::Module;
pub use names::readable;
pub use stack::with_version;

use crate::options::Options;

/// The functions in the archive that the edits will call, and that the module lacks.
pub fn lacking(module: &Module, archive: &Archive, options: &Options) -> Vec<String> {
    let mut names = routines::needed(module);
    if options.override_libm {
        names.extend(libm::needed(module));
    }
    names.sort();
    names.dedup();
    names.retain(|name| archive.defines(name) && module.function(&text::symbol(name)).is_none());
    names
}

/// Makes the edits that precede optimisation. `helpers` are the functions that were linked only for the edits.
///
/// Returns warnings for the user, or why there can be no PTX.
pub fn prepare(
    module: &mut Module,
    archive: &Archive,
    helpers: &[String],
    options: &Options,
) -> Result<Vec<String>, String> {
    for function in &mut module.functions {
        if helpers.contains(&text::name(function.symbol())) {
            function.make_private();
        }
    }
    inlining::encourage(module, &archive.own_symbols());
    inlining::shrink_formatting(module);
    half::use_hardware(module, generation(&options.arch));
    if options.override_libm {
        libm::redirect(module);
    }
    routines::lower(module);
    floats::relax(module, options);
    inlining::release_maths(module);
    convergence::mark(module);
    spaces::place(module, options.constant_statics);
    // Any more than the directives would make ptxas compile for a debugger.
    for line in module.metadata.iter_mut().filter(|line| line.contains("!DICompileUnit(")) {
        for kind in ["emissionKind: FullDebug", "emissionKind: LineTablesOnly"] {
            *line = text::replace(line, kind, "emissionKind: DebugDirectivesOnly");
        }
    }
    let warnings = names::shorten(module)?;
    checks::check_writes(module)?;
    Ok(warnings)
}

/// Makes the edits that follow optimisation. Returns whether there were any, or why there can be no PTX.
pub fn finish(module: &mut Module, options: &Options) -> Result<bool, String> {
    checks::check(module)?;
    Ok(floats::choose_divisions(module, options) | atomics::mend(module) | stack::reserve(module))
}

/// The number in a name such as `sm_90a`.
fn generation(arch: &str) -> u32 {
    arch.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0)
}
