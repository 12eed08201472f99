//! The packages that a GPU build compiles.

use serde_json::Value;

use super::TARGET;

pub struct Graph {
    pub packages: Vec<Package>,
}

#[derive(Debug, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: String,
    /// Whether it comes from a folder, and not from a registry or from git.
    pub is_local: bool,
    /// False for a macro or a build script's dependency.
    pub is_for_gpu: bool,
}

impl Graph {
    /// Reads what cargo prints for `--unit-graph`.
    pub fn parse(json: &str) -> Option<Self> {
        let graph: Value = serde_json::from_str(json).ok()?;
        let package = |unit: &Value| Package::parse(unit["pkg_id"].as_str()?, unit["platform"] == TARGET);
        Some(Self { packages: graph["units"].as_array()?.iter().map(package).collect::<Option<_>>()? })
    }

    /// Whether a package of this name is compiled for the GPU.
    pub fn holds(&self, name: &str) -> bool {
        self.packages.iter().any(|package| package.is_for_gpu && package.name == name)
    }
}

impl Package {
    /// `id` is `URL#name@version`, or `URL#version` if the URL's path ends in the name.
    fn parse(id: &str, is_for_gpu: bool) -> Option<Self> {
        let (url, fragment) = id.rsplit_once('#')?;
        let last_segment = url.split('?').next()?.rsplit('/').next()?;
        let (name, version) = fragment.split_once('@').unwrap_or((last_segment, fragment));
        Some(Self {
            name: name.into(),
            version: version.into(),
            is_local: id.starts_with("path+"),
            is_for_gpu,
        })
    }
}

#[test]
fn both_forms_of_an_id_give_the_name() {
    let read = |id| Package::parse(id, true).map(|package| (package.name, package.version, package.is_local));
    let half = |is_local| Some(("half".into(), "2.4.0".into(), is_local));
    assert_eq!(read("path+file:///a/half#2.4.0"), half(true));
    assert_eq!(read("path+file:///a/b#half@2.4.0"), half(true));
    assert_eq!(read("git+file:///a/half?branch=x/y#2.4.0"), half(false));
}
