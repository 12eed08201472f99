//! `warpline tree`.

use crate::context::Context;
use crate::failure::{Failure, Result};

/// Print per-node figures of a forest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline tree mammals.nwk")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    crate::output::Output::for_table(None)?;
    context.device(0, crate::thresholds::TREE)?;
    Err(Failure::error("`tree` is not implemented"))
}
