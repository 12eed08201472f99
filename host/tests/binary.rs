//! The binary starts. Having this test also makes `cargo test` build it for the tests in `tests/`.

#![cfg(feature = "cli")]

#[test]
fn the_binary_knows_its_version() {
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_warpline")).arg("--version").output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        concat!("warpline ", env!("CARGO_PKG_VERSION"))
    );
}
