//! Compiles the kernel to PTX. Without the tools for that, it still runs on the emulator.

fn main() -> Result<(), warpline_builder::Error> {
    match warpline_builder::try_embed() {
        Err(error @ warpline_builder::Error::Toolchain { .. }) => {
            error.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
            Ok(())
        }
        other => other,
    }
}
