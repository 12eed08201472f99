//! `warpline bench`.

use crate::context::Context;
use crate::failure::{Failure, Result};

/// Time each benchmark case
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline bench stencil")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    context.best_device()?;
    Err(Failure::error("`bench` is not implemented"))
}
