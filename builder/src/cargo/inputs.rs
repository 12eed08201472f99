//! Finds all that the PTX depends on, so that the outer cargo runs the build script again when any of it changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use super::Messages;
use super::outer::Outer;
use super::project::Project;
use crate::{Error, script};

/// Watches the sources, the manifests, and the variables that macros and build scripts have read.
pub fn watch(messages: &Messages, archive: &Path, build_folder: &Path) -> Result<(), Error> {
    let listing = archive.with_extension("d");
    let rule = fs::read_to_string(&listing).map_err(Error::io(&listing))?;
    let mut files: BTreeSet<_> = sources(&rule).into_iter().map(PathBuf::from).collect();
    let mut variables = BTreeSet::new();
    for artifact in messages.about("compiler-artifact") {
        if artifact["package_id"].as_str().is_some_and(|id| id.starts_with("path+")) {
            // A manifest can inherit from that of a workspace above it.
            let folders = Path::new(artifact["manifest_path"].as_str().unwrap_or_default()).ancestors();
            files.extend(folders.map(|folder| folder.join("Cargo.toml")).filter(|file| file.is_file()));
        }
        for listing in compiler_listings(artifact).unwrap_or_default() {
            variables.extend(named(&listing, &["# env-dep:"]));
        }
    }
    for folder in messages.about("build-script-executed").filter_map(|message| message["out_dir"].as_str()) {
        let output = Path::new(folder).with_file_name("output");
        variables.extend(named(&output, &["cargo:rerun-if-env-changed=", "cargo::rerun-if-env-changed="]));
    }
    // A generated file is newer than the start of this build script, which would make it run again for nothing.
    files.iter().filter(|file| !file.starts_with(build_folder)).for_each(|file| script::watch_file(file));
    // The nested cargo gives these their values.
    variables.retain(|name| !["CARGO_", "RUSTC", "OUT_DIR"].iter().any(|prefix| name.starts_with(prefix)));
    variables.iter().for_each(|name| script::watch_variable(name));
    Ok(())
}

/// Watches the lock file, the manifest beside it, and cargo's configuration files.
pub fn watch_settings(outer: &Outer, project: &Project) {
    let start = outer.folder.clone().or_else(|| env::current_dir().ok()).unwrap_or_default();
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = start.ancestors().map(|folder| folder.join(".cargo")).chain(home);
    let files = folders
        .flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name)))
        .chain(outer.config.iter().map(|setting| start.join(setting)))
        .chain(
            project.lock.iter().flat_map(|lock| [lock.path.clone(), lock.path.with_file_name("Cargo.toml")]),
        );
    files.filter(|file| file.is_file()).for_each(|file| script::watch_file(&file));
}

/// The files `NAME-HASH.d`, in which rustc lists what it has read. They lie beside the artifact, or in `deps`.
/// That of a `cdylib` has no hash.
fn compiler_listings(artifact: &Value) -> Option<Vec<PathBuf>> {
    let target = artifact["target"]["name"].as_str()?.replace('-', "_");
    let folder = Path::new(artifact["filenames"][0].as_str()?).parent()?;
    let entries = [folder, &folder.join("deps")].map(fs::read_dir).into_iter().flatten().flatten().flatten();
    let is_listing = |name: &str| name.ends_with(".d") && name.split(['-', '.']).next() == Some(&target);
    Some(
        entries
            .filter(|entry| is_listing(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path())
            .collect(),
    )
}

/// The variables in a file's lines `PREFIX NAME` and `PREFIX NAME=VALUE`.
fn named(file: &Path, prefixes: &[&str]) -> Vec<String> {
    let bytes = fs::read(file).unwrap_or_default();
    let name = |line: &str| {
        Some(prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))?.split('=').next()?.into())
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(name).collect()
}

/// The sources in a makefile rule, in which a blank that belongs to a path has a backslash before it.
fn sources(rule: &str) -> Vec<String> {
    let sources = rule.split_once(": ").map_or("", |(_, sources)| sources).replace("\\ ", "\0");
    sources.split_whitespace().map(|source| source.replace('\0', " ")).collect()
}

#[test]
fn a_rule_keeps_blanks_in_paths() {
    assert_eq!(sources("/my\\ work/k.ptx: /my\\ work/lib.rs /b.rs\n"), ["/my work/lib.rs", "/b.rs"]);
}
