//! `warpline crossover`.

use crate::context::Context;
use crate::failure::{Failure, Result};

/// Cross rows 0 and 1, 2 and 3, and so on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline crossover parents.txt --rate 0.8")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    context.device(0, crate::thresholds::CROSSOVER)?;
    Err(Failure::error("`crossover` is not implemented"))
}
