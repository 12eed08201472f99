//! The `warpline` command: a thin layer over the library.

#![deny(unsafe_code)]

mod bench;
mod context;
mod crossover;
mod demo;
mod device_choice;
mod devices;
mod failure;
mod flags;
mod input;
mod jagged;
mod listing;
mod notes;
mod out_of_memory;
mod output;
mod pack;
mod progress;
mod stencil;
mod thresholds;
mod tree;
mod xorsum;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::context::{CommonArgs, Context};
use crate::failure::{Failure, Result};
use crate::output::Output;

/// Copies, stencils, reductions, jagged arrays and trees on the GPU, from Rust kernels
#[derive(Parser)]
#[command(name = "warpline", version, max_term_width = 110)]
#[command(
    after_help = "Start with `warpline demo`. `warpline COMMAND --help` shows an example of each command."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: CommonArgs,
}

// Each command's help is the documentation of its `Args`.
#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Devices(devices::Args),
    Xorsum(xorsum::Args),
    Stencil(stencil::Args),
    Crossover(crossover::Args),
    Jagged(jagged::Args),
    Pack(pack::Args),
    Tree(tree::Args),
    Bench(bench::Args),
    /// Print the script that completes warpline's commands and flags in a shell
    #[command(after_help = "Example:\n  source <(warpline completions bash)")]
    Completions {
        /// The shell that will run the script
        shell: Shell,
    },
}

fn main() -> ExitCode {
    out_of_memory::watch_threads();
    let Cli { command, common } = Cli::parse();
    output::survive_file_size_limit();
    let context = Context::new(common);
    let result = run(&command, &context);
    if matches!(result, Ok(()) | Err(Failure::Reported)) {
        context.print_timings();
    }
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(command: &Command, context: &Context) -> Result {
    if context.format().is_some() && matches!(command, Command::Pack(_) | Command::Completions { .. }) {
        return Err(Failure::usage("--format does not apply to this command"));
    }
    match command {
        Command::Demo(args) => demo::run(args, context),
        Command::Devices(args) => devices::run(args, context),
        Command::Xorsum(args) => xorsum::run(args, context),
        Command::Stencil(args) => stencil::run(args, context),
        Command::Crossover(args) => crossover::run(args, context),
        Command::Jagged(args) => jagged::run(args, context),
        Command::Pack(args) => pack::run(args, context),
        Command::Tree(args) => tree::run(args, context),
        Command::Bench(args) => bench::run(args, context),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "warpline", &mut script);
            Output::stdout().write(|out| out.write_all(&script))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent_and_every_command_has_an_example() {
        Cli::command().debug_assert();
        assert!(Cli::command().get_about().unwrap().to_string().contains("GPU"));
        for command in Cli::command().get_subcommands() {
            let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(example.contains(&format!("warpline {}", command.get_name())), "{}", command.get_name());
        }
    }
}
