//! `warpline demo`.

use crate::context::Context;
use crate::failure::{Failure, Result};

/// Run every job on generated data and check it against the CPU
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline demo")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    context.best_device()?;
    Err(Failure::error("`demo` is not implemented"))
}
