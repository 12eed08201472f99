//! The files that a command's paths stand for.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warpline::io::{Input, TableReader};

use crate::failure::{Failure, Result, note};
use crate::input;
use crate::output::Output;

/// The inputs of a command that reads any number of files.
#[derive(clap::Args)]
pub struct Paths {
    /// Text tables, .npy arrays, packed files and folders of them; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Of a folder, read only the files that match, such as '*.csv'. May be repeated
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    include: Vec<String>,
}

fn glob(pattern: &str) -> Result<String, globset::Error> {
    globset::Glob::new(pattern).map(|_| pattern.into())
}

impl Paths {
    /// The files, none of which the output may replace. A folder may hold the output of an earlier run, which
    /// `is_output` knows by its first bytes. That is left out.
    pub fn list(&self, output: &Output, is_output: &dyn Fn(&[u8]) -> bool) -> Result<Vec<Input>> {
        if self.paths.iter().filter(|&path| path == "-").count() > 1 {
            return Err(Failure::usage("standard input (-) can be read only once"));
        }
        let (reader, mut inputs) = (TableReader::new().include(&self.include), Vec::new());
        for path in &self.paths {
            let files = reader.files(input::open(path))?;
            if files.is_empty() {
                let which = if self.include.is_empty() { "" } else { " that match --include" };
                note(format_args!("{}: the folder holds no files{which}", path.display()));
            }
            for file in files {
                let name = file.name();
                if name == path {
                    input::protect(name, output)?;
                } else if output.replaces(name) {
                    if !start_of(name).is_ok_and(|start| start.is_empty() || is_output(&start)) {
                        return Err(Failure::usage(format_args!(
                            "{}: the output would replace this input; name another, or delete this file if it \
                             holds old results",
                            name.display()
                        )));
                    }
                    note(format_args!("{}: not read, as it is the output", name.display()));
                    continue;
                }
                inputs.push(file);
            }
        }
        note_aliases(&inputs);
        Ok(inputs)
    }
}

/// Makes an input that the results are added to, as by `> folder/results.csv`, end where it does now.
pub fn stop_before_output(inputs: &mut [Input], output: &Output) -> Result {
    let Some(path) = output.stream_path() else { return Ok(()) };
    let (Ok(metadata), Ok(target)) = (fs::metadata(path), identity(path)) else { return Ok(()) };
    for input in inputs.iter_mut().filter(|input| input.size() == Some(metadata.len())) {
        if identity(input.name()).is_ok_and(|own| own == target) {
            let file = File::open(input.name()).map_err(|cause| Failure::at(input.name(), cause))?;
            *input = Input::stream(input.name(), file.take(metadata.len()));
        }
    }
    Ok(())
}

/// Reads the first files and forgets them, until it `may_stop`. From a slow disk, they then come out of the cache.
pub fn read_ahead(inputs: &[Input], may_stop: &dyn Fn() -> bool) {
    /// Few enough bytes to stay in any machine's cache.
    const MOST: usize = 256 << 20;
    let (mut buffer, mut left) = (vec![0; 256 << 10], MOST);
    for mut file in
        inputs.iter().filter(|input| input.size().is_some()).flat_map(|input| File::open(input.name()))
    {
        loop {
            if left == 0 || may_stop() {
                return;
            }
            match file.read(&mut buffer) {
                Ok(count @ 1..) => left = left.saturating_sub(count),
                _ => break,
            }
        }
    }
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(8 << 10).read_to_end(&mut start)?;
    Ok(start)
}

/// Tells of files that are reached under several names. Only those of equal size are compared.
fn note_aliases(inputs: &[Input]) {
    let mut sizes = HashSet::new();
    let shared: HashSet<_> =
        inputs.iter().filter_map(Input::size).filter(|&size| !sizes.insert(size)).collect();
    let suspects = inputs.iter().filter(|input| input.size().is_some_and(|size| shared.contains(&size)));
    let names: Vec<_> = suspects.map(Input::name).collect();
    let identities: Vec<_> = names.par_iter().with_min_len(64).map(|name| identity(name).ok()).collect();
    let mut seen = HashMap::with_capacity(names.len());
    let mut aliases = names.into_iter().zip(identities).filter_map(|(name, identity)| {
        let first = *seen.entry(identity?).or_insert(name);
        (first.as_os_str() != name.as_os_str()).then_some((name, first))
    });
    if let Some((name, first)) = aliases.next() {
        let (name, first, more) = (name.display(), first.display(), aliases.count());
        let more = if more > 0 { format!("; so are {more} more files") } else { String::new() };
        note(format_args!("{name}: counted more than once, as it is the same file as {first}{more}"));
    }
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}
