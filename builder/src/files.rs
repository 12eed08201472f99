//! Helpers for the files that a build writes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Error;

/// Writes a file unless it has these contents already. It then keeps its time, and nothing is rebuilt for it.
pub fn update(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    if holds(path, contents.as_ref()) { Ok(()) } else { fs::write(path, contents).map_err(Error::io(path)) }
}

pub fn holds(path: &Path, contents: &[u8]) -> bool {
    fs::read(path).is_ok_and(|old| old == contents)
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

pub fn make_folder(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::io(folder))
}

/// Keeps other builders out of `folder` until the result is dropped. Cargo's own lock ends too early, before
/// its archive has been turned into PTX.
pub fn lock(folder: &Path) -> Result<File, Error> {
    make_folder(folder)?;
    let path = folder.join("warpline.lock");
    let file = File::create(&path).map_err(Error::io(&path))?;
    // Some network file systems have no locks. Cargo carries on there too.
    let _ = file.lock();
    Ok(file)
}
