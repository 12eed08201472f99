//! Decides which manifest, lock file and patches the nested cargo gets.
//!
//! It works on a copy of a lock file, so it never writes one among the sources. The copy is of the first that
//! exists of: the outer build's if that holds the kernel crate, the kernel crate's own, and the outer build's.
//!
//! A kernel crate from a registry or from git cannot be built where it lies: a vendored one may lie inside the
//! user's workspace, and its manifest may name folders that are not there. It becomes the only dependency of a
//! generated package instead.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value, toml};

use super::lock::Lock;
use super::outer::Outer;
use crate::toolchain::Toolchain;
use crate::{Builder, Error, files};

pub struct Project {
    /// Cargo's arguments for the package and its features.
    pub arguments: Vec<OsString>,
    /// A configuration file that names the copy of the lock file, and the patches.
    pub config: PathBuf,
    /// The lock file that was copied.
    pub lock: Option<Lock>,
}

impl Project {
    pub fn prepare(
        builder: &Builder,
        toolchain: &Toolchain,
        outer: &Outer,
        build: &Path,
    ) -> Result<Self, Error> {
        let manifest = files::absolute(&builder.folder.join("Cargo.toml"));
        // Several kernel crates can share a build folder.
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&manifest);
        let folder = build.join(format!("projects/{hash:016x}"));
        files::make_folder(&folder)?;

        let [script_name, script_version] =
            ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default());
        let mut locks = outer.places.iter().filter_map(|place| Lock::beside(&workspace(toolchain, place)?));
        let outer_lock = locks.find(|lock| lock.holds(&script_name, &script_version));
        let own_lock = workspace(toolchain, &builder.folder).and_then(|root| Lock::beside(&root));
        let name =
            read(&manifest).and_then(|table| Some(table.get("package")?.get("name")?.as_str()?.to_owned()));
        let is_outer_dependency =
            outer_lock.as_ref().zip(name).is_some_and(|(lock, name)| lock.holds_any(&name));
        let is_member =
            outer_lock.as_ref().zip(own_lock.as_ref()).is_some_and(|(a, b)| same(&a.path, &b.path));
        let lock = if is_outer_dependency { outer_lock } else { own_lock.or(outer_lock) };

        let mut arguments: Vec<OsString> = vec!["-Zlockfile-path".into()];
        let mut config = toml! { resolver.lockfile-path = (text(&folder.join("Cargo.lock"))) };
        let mut dependency = None;
        if let Some(lock) = lock.as_ref().filter(|_| is_outer_dependency && !is_member) {
            // The outer lock file lacks this crate's dev-dependencies, and those of the features that are off.
            arguments.push("-Zavoid-dev-deps".into());
            config.extend(patches(&lock.path.with_file_name("Cargo.toml")).map(|all| ("patch".into(), all)));
            if env::var_os("CARGO_MANIFEST_DIR").is_some_and(|own| same(own.as_ref(), &builder.folder)) {
                dependency = lock.dependency(&script_name, &script_version);
            }
        }
        if let Some(dependency) = dependency {
            let manifest = write_dependent(&folder, builder, &script_name, dependency)?;
            arguments.push(format!("--package={script_name}@{script_version}").into());
            arguments.extend(["--manifest-path".into(), manifest.into()]);
        } else {
            arguments.extend(builder.features.iter().map(|feature| format!("--features={feature}").into()));
            arguments.extend((!builder.default_features).then(|| "--no-default-features".into()));
            arguments.extend(["--manifest-path".into(), manifest.into()]);
        }
        if let Some(lock) = &lock {
            copy_lock(lock, &folder)?;
        }
        let path = folder.join("config.toml");
        files::update(&path, config.to_string())?;
        Ok(Self { arguments, config: path, lock })
    }
}

/// Keeps what cargo has added to an earlier copy for as long as the original stays the same.
fn copy_lock(lock: &Lock, folder: &Path) -> Result<(), Error> {
    let original = folder.join("original.lock");
    if !files::holds(&original, lock.text.as_bytes()) {
        files::update(&folder.join("Cargo.lock"), &lock.text)?;
        files::update(&original, &lock.text)?;
    }
    Ok(())
}

/// Writes a package that depends on the kernel crate alone, and returns its manifest.
fn write_dependent(folder: &Path, builder: &Builder, name: &str, mut keys: Table) -> Result<PathBuf, Error> {
    keys.insert("package".into(), name.into());
    keys.insert("features".into(), builder.features.clone().into());
    keys.insert("default-features".into(), builder.default_features.into());
    let manifest = toml! {
        package = { name = "warpline-gpu-build", edition = "2021" }
        lib.path = "lib.rs"
        dependencies.kernels = (keys)
        [workspace]
    };
    let path = folder.join("Cargo.toml");
    files::update(&folder.join("lib.rs"), "")?;
    files::update(&path, manifest.to_string()).map(|()| path)
}

/// The `[patch]` tables of a workspace's manifest, with absolute paths.
fn patches(manifest: &Path) -> Option<Value> {
    let mut patches = read(manifest)?.remove("patch")?;
    let sources = patches.as_table_mut()?.iter_mut().filter_map(|(_, source)| source.as_table_mut());
    for path in sources.flatten().filter_map(|(_, patch)| patch.get_mut("path")) {
        *path = text(&manifest.parent()?.join(path.as_str()?)).into();
    }
    Some(patches)
}

/// The manifest of the workspace that `folder` lies in.
fn workspace(toolchain: &Toolchain, folder: &Path) -> Option<PathBuf> {
    let mut command = toolchain.cargo();
    command.args(["locate-project", "--workspace", "--message-format=plain"]).current_dir(folder);
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim_end().into())
}

/// Cargo reports a broken manifest later.
fn read(manifest: &Path) -> Option<Table> {
    fs::read_to_string(manifest).ok()?.parse().ok()
}

fn same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
