//! Compiles `src/lib.rs` to PTX, and hands that to its kernels.

fn main() {
    warpline_builder::embed();
}
