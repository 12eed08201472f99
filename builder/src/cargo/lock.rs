//! Reads a workspace's `Cargo.lock`.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

pub struct Lock {
    pub path: PathBuf,
    pub text: String,
    packages: Vec<Value>,
}

impl Lock {
    /// The lock file beside a workspace's manifest, if there is one. Cargo reports a broken one later.
    pub fn beside(manifest: &Path) -> Option<Self> {
        let path = manifest.with_file_name("Cargo.lock");
        let text = fs::read_to_string(&path).ok()?;
        let packages =
            text.parse::<Table>().ok().and_then(|mut table| table.remove("package")?.try_into().ok());
        Some(Self { path, text, packages: packages.unwrap_or_default() })
    }

    pub fn holds_any(&self, name: &str) -> bool {
        self.packages.iter().any(|package| field(package, "name") == Some(name))
    }

    pub fn holds(&self, name: &str, version: &str) -> bool {
        self.sources(name, version).next().is_some()
    }

    /// The keys with which a manifest asks for this package, if it comes from a registry or from git.
    pub fn dependency(&self, name: &str, version: &str) -> Option<Table> {
        let sources: Vec<_> = self.sources(name, version).collect::<Option<_>>()?;
        let mut keys = source_keys(sources.first()?);
        keys.insert("version".into(), format!("={version}").into());
        Some(keys)
    }

    /// A package in a folder has no source.
    fn sources(&self, name: &str, version: &str) -> impl Iterator<Item = Option<&str>> {
        let matches = move |package: &&Value| {
            field(package, "name") == Some(name) && field(package, "version") == Some(version)
        };
        self.packages.iter().filter(matches).map(|package| field(package, "source"))
    }
}

fn field<'a>(package: &'a Value, key: &str) -> Option<&'a str> {
    package.get(key)?.as_str()
}

/// `source` is `git+URL?branch=NAME#COMMIT`, with or without the query, or `registry+URL` or `sparse+URL`.
fn source_keys(source: &str) -> Table {
    let mut keys = Table::new();
    if let Some(git) = source.strip_prefix("git+") {
        let git = git.split_once('#').map_or(git, |(git, _)| git);
        let (url, query) = git.split_once('?').unwrap_or((git, ""));
        keys.insert("git".into(), url.into());
        keys.extend(query.split_once('=').map(|(kind, name)| (kind.into(), percent_decoded(name).into())));
    } else {
        keys.insert("registry-index".into(), source.strip_prefix("registry+").unwrap_or(source).into());
    }
    keys
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn a_source_becomes_the_keys_that_name_it() {
    let keys = |source| source_keys(source).to_string();
    assert_eq!(keys("git+file:///a?branch=x%2Fy#12ab"), "branch = \"x/y\"\ngit = \"file:///a\"\n");
    assert_eq!(keys("git+file:///a#12ab"), "git = \"file:///a\"\n");
    assert_eq!(keys("sparse+file:///index/"), "registry-index = \"sparse+file:///index/\"\n");
}
