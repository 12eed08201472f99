//! A file that takes another's place in one step, or vanishes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::signals;

/// The temporary file that an interruption has to remove.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

fn unfinished() -> MutexGuard<'static, Option<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the hidden file. The lock is kept to the end, so that none is made or put in place meanwhile.
fn remove(unfinished: MutexGuard<Option<PathBuf>>) {
    if let Some(path) = &*unfinished {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(unfinished);
}

/// Cleans up for a process that ends at once. The wait is short, as this very thread may hold the lock.
pub fn remove_unfinished() {
    for _ in 0..1000 {
        if let Ok(unfinished) = UNFINISHED.try_lock() {
            return remove(unfinished);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A hidden file beside its target. Dropping it removes it.
pub struct Replacement<'a> {
    temporary: NamedTempFile,
    target: &'a Path,
}

impl<'a> Replacement<'a> {
    pub fn new(target: &'a Path) -> io::Result<Self> {
        clean_up_on_interruption()?;
        let old = fs::metadata(target).ok();
        let mut builder = tempfile::Builder::new();
        builder.prefix(".warpline-");
        #[cfg(unix)]
        if old.is_none() {
            // The umask narrows this, as for any new file.
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        // Memory must not run out between making the file and noting its name.
        let mut name = PathBuf::with_capacity(target.as_os_str().len() + 64);
        let mut unfinished = unfinished();
        let temporary = builder.tempfile_in(target.parent().unwrap_or(Path::new(".")))?;
        name.push(temporary.path());
        *unfinished = Some(name);
        if let Some(old) = old {
            inherit(temporary.as_file(), &old);
        }
        Ok(Self { temporary, target })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        // Some file systems report a full disk only now.
        self.file().sync_all()?;
        let mut unfinished = unfinished();
        self.temporary.persist(self.target)?;
        *unfinished = None;
        Ok(())
    }
}

/// Copies the owner, the group and the permissions, as far as the user and the file system allow.
fn inherit(file: &File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    let _ = file.set_permissions(old.permissions());
}

fn clean_up_on_interruption() -> io::Result<()> {
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if INSTALLED.swap(true, Relaxed) {
        return Ok(());
    }
    signals::before_termination(|| remove(unfinished()))
}
