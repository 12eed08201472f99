//! `warpline jagged`.

use crate::context::Context;
use crate::failure::{Failure, Result};

/// Print statistics of ragged rows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline jagged runs/")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    context.device(0, crate::thresholds::JAGGED)?;
    Err(Failure::error("`jagged` is not implemented"))
}
