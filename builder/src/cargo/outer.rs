//! How the outer cargo was started.
//!
//! Cargo tells a build script neither its flags nor its folder. On Linux both can be read from `/proc`. Elsewhere
//! the flags stay unknown, and the folder is the shell's.

use std::env;
use std::path::PathBuf;

use crate::script;

/// The other flags of `cargo run` that are followed by a value.
const WITH_A_VALUE: &str =
    "-C -F -Z -j -p --bin --color --example --features --jobs --package --profile --target --target-dir";

#[derive(Debug, Default, PartialEq)]
pub struct Outer {
    /// The folder from which it looks for its configuration.
    pub folder: Option<PathBuf>,
    /// Folders that may lie in its workspace, the likeliest first.
    pub places: Vec<PathBuf>,
    /// The values of `--config`.
    pub config: Vec<String>,
    pub is_locked: bool,
    pub is_offline: bool,
    /// Whether it prints the compiler's messages as JSON, which is how editors run it.
    pub prints_json: bool,
}

impl Outer {
    /// Outside a build script, nothing is set.
    pub fn find() -> Self {
        if !script::is_running() {
            return Self::default();
        }
        let mut outer = parent().unwrap_or_else(|| {
            let places = ["PWD", "OUT_DIR"].into_iter().filter_map(env::var_os).map(PathBuf::from).collect();
            Self { places, ..Self::default() }
        });
        outer.places.extend(env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
        outer
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn parse<'a>(folder: PathBuf, mut words: impl Iterator<Item = &'a str>) -> Self {
        let (mut outer, mut subcommand, mut package) = (Self::default(), None, None);
        while let Some(word) = words.next().filter(|word| *word != "--") {
            let (flag, attached) =
                word.split_once('=').map_or((word, None), |(flag, rest)| (flag, Some(rest)));
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            match flag {
                "--locked" => outer.is_locked = true,
                "--offline" => outer.is_offline = true,
                "--frozen" => (outer.is_locked, outer.is_offline) = (true, true),
                "--config" => outer.config.push(value().into()),
                "--manifest-path" => package = folder.join(value()).parent().map(PathBuf::from),
                "--path" => package = Some(folder.join(value())),
                "--message-format" => {
                    let format = value();
                    outer.prints_json = format.contains("json") && !format.contains("render-diagnostics");
                }
                _ if WITH_A_VALUE.split(' ').any(|known| known == flag) => _ = value(),
                // From here on the words are the program's.
                _ if !word.starts_with('-') && matches!(subcommand, Some("run" | "r")) => break,
                _ if !word.starts_with(['-', '+']) => subcommand = subcommand.or(Some(word)),
                _ => {}
            }
        }
        match subcommand {
            // These two build a copy of the package, which has a lock file of its own.
            Some("package" | "publish") => outer.folder = Some(folder),
            // This ignores the folder that it is run in.
            Some("install") => outer.places.extend(package),
            _ => (outer.places, outer.folder) = (vec![package.unwrap_or(folder.clone())], Some(folder)),
        }
        outer
    }
}

#[cfg(target_os = "linux")]
fn parent() -> Option<Outer> {
    let process = PathBuf::from(format!("/proc/{}", std::os::unix::process::parent_id()));
    if process.join("exe").read_link().ok()?.file_name()? != "cargo" {
        return None;
    }
    let command_line = std::fs::read(process.join("cmdline")).ok()?;
    let folder = process.join("cwd").read_link().ok()?;
    Some(Outer::parse(folder, String::from_utf8_lossy(&command_line).split_terminator('\0').skip(1)))
}

#[cfg(not(target_os = "linux"))]
fn parent() -> Option<Outer> {
    None
}

#[test]
fn only_cargos_own_flags_are_read() {
    let parse = |line: &str| Outer::parse("/w".into(), line.split(' '));
    let outer = parse("--config a=1 run -p install --config=b=2 --frozen --manifest-path x/Cargo.toml");
    assert_eq!((outer.config, outer.places), (vec!["a=1".into(), "b=2".into()], vec!["/w/x".into()]));
    assert!(outer.is_locked && outer.is_offline && !outer.prints_json);
    assert_eq!(parse("run -- --locked"), parse("build"));
    assert_eq!(parse("run --bin a -j 2 --locked serve --config app.yaml"), parse("build --locked"));
    assert_eq!(parse("--color always install tool"), Outer::default());
    assert!(parse("check --message-format json-diagnostic-rendered-ansi").prints_json);
    assert!(!parse("build --message-format=json-render-diagnostics").prints_json);
}
