//! Checks the machine code that `ptxas` makes of our PTX.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::families::Family;

const ARCHITECTURES: [&str; 3] = ["sm_75", "sm_80", "sm_90"];
const CLEAN: &str = "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";

/// Prints each kernel's resources on the newest architecture, and fails if any has a fault on any.
pub fn report(families: &[Family]) -> Result {
    let ptxas =
        env::var_os("WARPLINE_TOOLCHAIN").map_or("ptxas".into(), |dir| Path::new(&dir).join("bin/ptxas"));
    let scratch = tempfile::tempdir()?;
    let mut faults = Vec::new();
    for Family { name: family, ptx, .. } in families {
        if fs::read_to_string(ptx)?.contains(".func") {
            faults.push(format!("{family}: a function was not inlined"));
        }
        for architecture in ARCHITECTURES {
            let output = Command::new(&ptxas)
                .args(["-v", "-arch", architecture, "-o"])
                .args([&scratch.path().join("out.cubin"), ptx])
                .output()
                .map_err(|cause| {
                    format!("{}: {cause}; conda-forge's cuda-nvcc-tools has it", ptxas.display())
                })?;
            let log = String::from_utf8_lossy(&output.stderr);
            let kernels = kernels(&log);
            if !output.status.success() || kernels.is_empty() {
                return Err(format!("ptxas refuses {family} for {architecture}:\n{log}").into());
            }
            let warnings = log.lines().filter(|line| line.contains("warning"));
            faults.extend(warnings.map(|line| format!("{family} on {architecture}: {line}")));
            for [name, frame, resources] in kernels {
                if frame != CLEAN {
                    faults.push(format!("{name} on {architecture}: {frame}"));
                }
                if Some(&architecture) == ARCHITECTURES.last() {
                    println!("{name:<32} {resources}");
                }
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

/// The name, stack use and resources of each kernel in the log of `ptxas -v`.
fn kernels(log: &str) -> Vec<[&str; 3]> {
    let sections = log.split("Function properties for ").skip(1);
    sections
        .map(|section| {
            let mut lines = section.lines().map(str::trim);
            let (name, frame) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
            [name, frame, lines.find_map(|line| Some(line.split_once("Used ")?.1)).unwrap_or("")]
        })
        .collect()
}

#[test]
fn a_spill_is_told_from_a_clean_kernel() {
    let log = format!(
        "ptxas info : Function properties for a\n    {CLEAN}\nptxas info : Used 8 registers\n\
         ptxas info : Function properties for b\n    80 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
    );
    let kernels = kernels(&log);
    assert_eq!(kernels[0], ["a", CLEAN, "8 registers"]);
    assert!(kernels[1][0] == "b" && kernels[1][1] != CLEAN);
}
