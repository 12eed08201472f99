//! The integration tests. One binary holds them all, so one file carries them to a machine with a GPU.

#[macro_use]
mod harness;

mod attribute;
mod batch;
mod cli;
mod columns;
mod copy;
mod device;
mod dialect;
mod driver;
mod each;
mod emulator;
mod endurance;
mod files;
mod formats;
mod genetic;
mod graph;
mod interop;
mod jagged;
mod launch;
mod manual;
mod math;
mod mock;
mod native;
mod order;
mod ptx;
mod random;
mod reduce;
mod signatures;
mod stencil;
mod tree;
mod xor_sum;

fn main() -> std::process::ExitCode {
    harness::run([
        attribute::tests(),
        batch::tests(),
        cli::tests(),
        copy::tests(),
        device::tests(),
        dialect::tests(),
        driver::tests(),
        each::tests(),
        emulator::tests(),
        endurance::tests(),
        files::tests(),
        formats::tests(),
        genetic::tests(),
        graph::tests(),
        interop::tests(),
        jagged::tests(),
        launch::tests(),
        manual::tests(),
        native::tests(),
        math::tests(),
        order::tests(),
        ptx::tests(),
        reduce::tests(),
        signatures::tests(),
        stencil::tests(),
        tree::tests(),
        xor_sum::tests(),
    ])
}
