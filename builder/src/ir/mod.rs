//! Edits LLVM's intermediate representation (IR) as text, for what rustc cannot express.
//!
//! The toolchain has LLVM's programs but not its library. So the linked module is printed, edited line by line,
//! and read back by the optimiser. Each file here makes one kind of edit.

mod archive;
mod convergence;
mod inlining;
mod module;
mod names;
mod spaces;
mod text;

pub use archive::Archive;
pub use inlining::is_unoptimised;
pub use module::Module;

use crate::options::Options;

/// Makes the edits that precede optimisation. Returns warnings for the user, or why there can be no PTX.
pub fn prepare(module: &mut Module, archive: &Archive, options: &Options) -> Result<Vec<String>, String> {
    inlining::encourage(module, &archive.own_symbols());
    convergence::mark(module);
    spaces::place(module, options.constant_statics);
    names::shorten(module)
}
