//! Embeds the PTX where the toolchain can make it. Elsewhere these kernels run on the emulator only.

fn main() -> Result<(), warpline_builder::Error> {
    match warpline_builder::try_embed() {
        Err(warpline_builder::Error::Toolchain { .. }) => Ok(()),
        other => other,
    }
}
