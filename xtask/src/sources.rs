//! The device crate's sources, and the hash that ties the checked-in PTX to them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Result, root};

const HASH_FILE: &str = "host/ptx/sources.hash";

/// The kernel families: the modules of `device/src/kernels`.
pub fn families() -> Result<Vec<String>> {
    let modules = fs::read_to_string(root().join("device/src/kernels/mod.rs"))?;
    let names = modules.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    Ok(names.map(String::from).collect())
}

pub fn record_hash() -> Result {
    Ok(fs::write(root().join(HASH_FILE), hash()? + "\n")?)
}

fn hash() -> Result<String> {
    let mut paths = Vec::new();
    collect(&root().join("device/src"), &mut paths)?;
    paths.sort();
    let mut hasher = crc32fast::Hasher::new();
    for path in paths {
        // Git may check files out with CRLF.
        hasher.update(fs::read_to_string(path)?.replace('\r', "").as_bytes());
    }
    Ok(format!("{:08x}", hasher.finalize()))
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> Result {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            paths.push(path);
        }
    }
    Ok(())
}

#[test]
fn the_ptx_was_built_from_these_sources() {
    let recorded = fs::read_to_string(root().join(HASH_FILE)).unwrap();
    assert_eq!(recorded.trim(), hash().unwrap(), "device/src has changed: run `cargo ptx build`");
}
