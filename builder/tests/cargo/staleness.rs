//! The PTX follows every change that the host build follows, and nothing else builds it again.

use crate::sandbox::{Sandbox, builder_of, constant, host_target, kernel, stderr, succeeded};

#[test]
#[ignore = "needs the PTX tools"]
fn the_ptx_follows_cargo_update() {
    let sandbox = Sandbox::enter();
    sandbox.publish_value("updated", "1.0.0", 100);
    let package = sandbox.embedding("updating", "[dependencies]\nupdated = '1'", "updated::VALUE");
    assert_eq!(package.value("run"), 100);
    sandbox.publish_value("updated", "1.1.0", 110);
    succeeded(package.cargo("update updated"));
    assert_eq!(package.value("run"), 110);

    let again = stderr(&succeeded(package.cargo("build --release")));
    assert!(!again.contains("Compiling"), "{again}");
}

#[test]
#[ignore = "needs the PTX tools"]
fn the_ptx_follows_variables() {
    let sandbox = Sandbox::enter();
    let is_set = |name| format!("option_env!(\"{name}\").is_some() as u32");
    let dependency = sandbox.library("reads", "", &constant("include!(concat!(env!(\"OUT_DIR\"), \"/n\"))"));
    dependency.edit("src/lib.rs", "));\n", &format!(")) + 10 * {};\n", is_set("IN_DEPENDENCY")));
    dependency.write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-env-changed=IN_SCRIPT");
            let number = std::env::var("IN_SCRIPT").unwrap_or("0".into());
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/n", number).unwrap();
        }"#,
    );
    let value = format!("1000 + reads::VALUE + {}", is_set("IN_KERNEL"));
    let package = sandbox.embedding("variables", "[dependencies]\nreads.path = '../reads'", &value);
    assert_eq!(package.value("run"), 1000);
    assert_eq!(package.value("IN_KERNEL=1 run"), 1001);
    assert_eq!(package.value("IN_KERNEL=1 IN_DEPENDENCY=1 run"), 1011);
    let all = "IN_KERNEL=1 IN_DEPENDENCY=1 IN_SCRIPT=200";
    assert_eq!(package.value(&format!("{all} run")), 1211);

    let again = stderr(&succeeded(package.cargo(&format!("{all} build --release"))));
    assert!(!again.contains("Compiling"), "{again}");
}

#[test]
#[ignore = "needs the PTX tools"]
fn the_ptx_follows_a_dependency_that_is_also_a_cdylib() {
    let sandbox = Sandbox::enter();
    let code = kernel("20 + option_env!(\"IN_CDYLIB\").is_some() as u32")
        .replace("#![no_std]", "#![cfg_attr(target_os = \"cuda\", no_std)]")
        .replace("#[unsafe(no_mangle)]", "#[unsafe(export_name = \"warpline_entry both::store\")]");
    let both = sandbox.library("both", "[lib]\ncrate-type = ['cdylib', 'rlib']", &code);
    let kernels =
        sandbox.library("outer", "[dependencies]\nboth.path = '../both'", "#![no_std]\npub use both::*;");
    let host = sandbox.host("two_crates", "", &builder_of(&kernels));
    assert_eq!(host.value("run"), 20);
    assert_eq!(host.value("IN_CDYLIB=1 run"), 21);
    both.edit("src/lib.rs", "20 +", "30 +");
    assert_eq!(host.value("IN_CDYLIB=1 run"), 31);

    let again = stderr(&succeeded(host.cargo("IN_CDYLIB=1 build --release")));
    assert!(!again.contains("Compiling"), "{again}");
}

#[test]
#[ignore = "needs the PTX tools"]
fn the_ptx_follows_manifests_and_configuration() {
    let sandbox = Sandbox::enter();
    let code = constant("if cfg!(feature = \"more\") { 20 } else { 10 }");
    let dependency = sandbox.library("featured", "[features]\ndefault = []\nmore = []", &code);
    let value = "featured::VALUE + cfg!(debug_assertions) as u32";
    let kernels =
        sandbox.library("settings", "[dependencies]\nfeatured.path = '../featured'", &kernel(value));
    let host = sandbox.host("configured", "", &builder_of(&kernels));
    host.write(".cargo/config.toml", "profile.release.package.settings.debug-assertions = false");
    assert_eq!(host.value("run"), 10);
    dependency.edit("Cargo.toml", "default = []", "default = ['more']");
    assert_eq!(host.value("run"), 20);
    host.edit(".cargo/config.toml", "false", "true");
    assert_eq!(host.value("run"), 21);
}

#[test]
#[ignore = "needs the PTX tools"]
fn a_configured_build_dir_does_not_make_the_two_cargos_wait_for_each_other() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("build_dir", "", "5");
    package.write(".cargo/config.toml", &format!("build.build-dir = {:?}", host_target()));
    assert_eq!(package.value("run"), 5);
}
