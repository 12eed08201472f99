//! Lock files, builds without a network, and kernel crates that are somebody else's dependency.

use std::fs;
use std::process::Command;

use crate::sandbox::{
    BUILDER, Package, Sandbox, assert_holds, builder_of, constant, kernel, stderr, succeeded,
};

/// A kernel crate that stores the `VALUE` of `{name}_value`. No registry has its dev-dependency.
fn shared_kernels(sandbox: &Sandbox, name: &str) -> Package {
    sandbox.publish_value(&format!("{name}_value"), "1.0.0", 100);
    let tables = format!(
        "[features]\nmore = []\n[dependencies]\n{name}_value = '1'\n[dev-dependencies]\nunpublished = '1'"
    );
    let kernels =
        sandbox.embedding(name, &tables, &format!("{name}_value::VALUE + cfg!(feature = \"more\") as u32"));
    kernels.edit("Cargo.toml", &format!(".path = {BUILDER:?}"), " = '*'");
    kernels
}

/// Checks that the GPU build takes the user's version and patch of the kernel crate's dependency.
fn check_user(sandbox: &Sandbox, name: &str, source: &str) {
    let tables = format!(
        "[dependencies]\n{name} = {{ {source}, features = ['more'] }}\n\
         [patch.crates-io]\nwarpline-builder.path = {BUILDER:?}"
    );
    let user = sandbox.library(&format!("{name}_user"), &tables, "");
    user.write("src/main.rs", &format!("fn main() {{ print!(\"{{}}\", {name}::PTX) }}"));
    succeeded(user.cargo("generate-lockfile"));
    sandbox.publish_value(&format!("{name}_value"), "1.1.0", 110);
    assert_eq!(user.value("run --frozen"), 101);
    succeeded(user.cargo(&format!("update {name}_value")));
    assert_eq!(user.value("run --frozen"), 111);

    let patch = sandbox.library(&format!("{name}_value"), "", &constant("120"));
    patch.edit("Cargo.toml", "0.1.0", "1.1.0");
    user.write("Cargo.toml", &format!("{}{name}_value.path = '../{name}_value'", user.read("Cargo.toml")));
    assert_eq!(user.value("run"), 121);
}

#[test]
#[ignore = "needs the PTX tools"]
fn a_kernel_crate_from_a_registry_gets_its_users_versions() {
    let sandbox = Sandbox::enter();
    let kernels = sandbox.publish(shared_kernels(&sandbox, "published"), "1.0.0");
    check_user(&sandbox, "published", "version = '1'");
    assert!(!kernels.0.join("Cargo.lock").exists());
}

#[test]
#[ignore = "needs the PTX tools"]
fn a_kernel_crate_from_git_gets_its_users_versions() {
    let sandbox = Sandbox::enter();
    let kernels = shared_kernels(&sandbox, "cloned");
    commit(&kernels);
    check_user(&sandbox, "cloned", &format!("git = 'file://{}', branch = 'gpu/main'", kernels.0.display()));
}

#[test]
#[ignore = "needs the PTX tools"]
fn a_kernel_crate_from_another_workspace_gets_its_users_versions() {
    let sandbox = Sandbox::enter();
    let kernels = shared_kernels(&sandbox, "nearby");
    check_user(&sandbox, "nearby", "path = '../nearby'");
    assert!(!kernels.0.join("Cargo.lock").exists());
}

#[test]
#[ignore = "needs the PTX tools"]
fn locked_holds_for_a_kernel_crate_that_the_host_does_not_depend_on() {
    let sandbox = Sandbox::enter();
    sandbox.publish_value("pinned", "1.0.0", 100);
    let kernels = sandbox.library("apart", "[dependencies]\npinned = '1'", &kernel("pinned::VALUE"));
    let host = sandbox.host("locked", "", &builder_of(&kernels));
    succeeded(host.cargo("generate-lockfile"));
    assert_holds(&host.failure("build --locked"), &["no lock file holds `pinned` 1.0.0", "cargo fetch"]);
    assert!(!kernels.0.join("Cargo.lock").exists());

    succeeded(host.cargo("fetch --manifest-path ../apart/Cargo.toml"));
    sandbox.publish_value("pinned", "1.1.0", 110);
    assert_eq!(host.value("run --locked"), 100);
    succeeded(kernels.cargo("update"));
    assert_eq!(host.value("run --locked"), 110);
}

#[test]
#[ignore = "needs the PTX tools"]
fn an_offline_build_names_the_remedy_for_a_dependency_that_was_never_fetched() {
    let sandbox = Sandbox::enter();
    let remote = sandbox.library("remote", "", &constant("9"));
    commit(&remote);
    // The cargo home outlives this test, and must not have seen the URL.
    let place = remote.0.with_extension(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs().to_string());
    fs::rename(&remote.0, &place).unwrap();
    let tables = format!("[dependencies]\nremote.git = 'file://{}'", place.display());
    let kernels = sandbox.library("unfetched", &tables, &kernel("remote::VALUE"));
    let host = sandbox.host("offline", "", &builder_of(&kernels));
    assert_holds(&host.failure("build --offline"), &["offline", "cargo fetch --manifest-path"]);
    succeeded(host.cargo("fetch --manifest-path ../unfetched/Cargo.toml"));
    assert_eq!(host.value("run --frozen"), 9);
}

#[test]
#[ignore = "compiles the builder again"]
fn embed_lets_docs_rs_build_without_a_toolchain() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("documented", "", "1");
    package.write("build.rs", "fn main() { warpline_builder::embed() }");
    package.edit(
        "src/lib.rs",
        "#[cfg(not(warpline_ptx))]",
        "const _: &str = include_str!(env!(\"WARPLINE_PTX\"));\n#[cfg(not(warpline_ptx))]",
    );
    let output =
        package.cargo("DOCS_RS=1 WARPLINE_TOOLCHAIN=/nowhere doc --release --lib --no-deps --offline");
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(
        fs::read_dir(&package.0).unwrap().count(),
        ["Cargo.toml", "Cargo.lock", "build.rs", "src"].len()
    );
    assert_holds(&package.failure("WARPLINE_TOOLCHAIN=/nowhere build"), &["cannot make PTX"]);
}

fn commit(package: &Package) {
    for line in
        ["init -b gpu/main", "add .", "-c user.name=a -c user.email=a@invalid commit --no-gpg-sign -m a"]
    {
        succeeded(Command::new("git").args(line.split(' ')).current_dir(&package.0).output().unwrap());
    }
}
