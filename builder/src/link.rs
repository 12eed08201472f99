//! Adds to the compiler's PTX what rustc cannot express: shared arrays and launch bounds.
//!
//! `warpline-device` leaves a mark for each, in `arch/nvptx/mod.rs`.

mod limits;

use std::fmt::Write;

use crate::{loops, parameters};

const SHARED: &str = "warpline_shared_";
const SITE: &str = "warpline_site";
const BOUNDS: &str = "// warpline_bounds ";
const SIGNATURE: &str = "// warpline_signature ";
/// How a signature ends if the marks are the ones that this file understands.
const VERSION: &str = "; marks 2";

/// Returns loadable PTX, or says why there is none.
pub fn finish(raw: &str) -> Result<String, String> {
    if !raw.contains(".entry ") && !raw.contains(".visible .func ") {
        return Err(
            "it declares no kernel; declare one with `#[kernel]` or `warpline_device::kernel!`".into()
        );
    }
    if raw.lines().map(str::trim).any(|line| line.starts_with(SIGNATURE) && !line.ends_with(VERSION)) {
        let own = env!("CARGO_PKG_VERSION");
        return Err(format!(
            "its warpline-device does not go with warpline-builder {own}; use one version of both"
        ));
    }
    let arrays = shared_arrays(raw);
    let renamed =
        arrays.iter().fold(raw.to_owned(), |ptx, array| ptx.replace(array.mark, &format!("{};", array.name)));
    let renamed = parameters::read_first(&renamed);
    let lines = loops::place_pragmas(&without_noise(&renamed));
    let mut ptx = String::with_capacity(raw.len());
    let mut in_signature = false;
    for (number, &line) in lines.iter().enumerate() {
        in_signature |= line.contains(".entry ");
        if in_signature && line == "{" {
            in_signature = false;
            let mut body = lines[number..].iter().take_while(|line| **line != "}");
            ptx.extend(body.find_map(|line| launch_bounds(line.trim().strip_prefix(BOUNDS)?)));
        }
        ptx.extend([line, "\n"]);
        if line.starts_with(".address_size") {
            for SharedArray { name, bytes, .. } in &arrays {
                let _ = writeln!(ptx, ".shared .align 16 .b8 {name}[{bytes}];");
            }
        }
    }
    limits::check(&ptx)?;
    Ok(ptx)
}

/// The directives for a mark's greatest block size and least number of blocks on a multiprocessor.
///
/// A Turing multiprocessor holds 1024 threads, and later ones up to 2048. ptxas ignores a bound that asks for
/// more than the GPU holds. So such a bound becomes what it stands for on all of them: a limit on registers.
fn launch_bounds(mark: &str) -> Option<String> {
    const THREADS_ON_TURING: u32 = 1024;
    const REGISTERS: u32 = 65_536;
    let (threads, blocks) = mark.split_once(' ')?;
    let (threads, blocks): (u32, u32) = (threads.parse().ok()?, blocks.parse().ok()?);
    // Threads get their registers a warp at a time, and in eights.
    let limit = match threads.next_multiple_of(32).saturating_mul(blocks) {
        ..=THREADS_ON_TURING => format!(".minnctapersm {blocks}"),
        resident => format!(".maxnreg {}", (REGISTERS / resident / 8 * 8).max(32)),
    };
    Some(format!(".maxntid {threads}, 1, 1\n{limit}\n"))
}

struct SharedArray<'a> {
    /// As the compiler wrote it, up to the semicolon: a symbol that depends on the build, then the size.
    mark: &'a str,
    name: String,
    bytes: &'a str,
}

/// The shared arrays, numbered in the order of their first use.
fn shared_arrays(raw: &str) -> Vec<SharedArray<'_>> {
    let mut arrays: Vec<SharedArray> = Vec::new();
    for mark in raw.match_indices(SHARED).filter_map(|(start, _)| raw[start..].split_inclusive(';').next()) {
        if let Some((_, bytes)) = mark.trim_end_matches(';').rsplit_once('_')
            && arrays.iter().all(|array| array.mark != mark)
        {
            arrays.push(SharedArray { mark, name: format!("{SHARED}{}", arrays.len()), bytes });
        }
    }
    arrays
}

/// The lines, less empty ones, comments on inline assembly, and the functions that only name shared arrays.
fn without_noise(ptx: &str) -> Vec<&str> {
    let mut in_site = false;
    let keep = |line: &&str| {
        let is_site = in_site || line.contains(SITE);
        // A declaration ends at its semicolon, and a definition at its brace.
        in_site = (in_site || is_site && line.contains(".func"))
            && !matches!(*line, ";" | "}")
            && !line.ends_with(");");
        !is_site
            && !matches!(line.trim(), "" | "// begin inline asm" | "// end inline asm" | "// -- End function")
    };
    ptx.lines().filter(keep).collect()
}

#[cfg(test)]
mod tests {
    use super::{finish, launch_bounds};

    #[test]
    fn marks_become_declarations_of_their_own_entry() {
        let raw = ".address_size 64\n.func warpline_site7\n()\n;\n.func warpline_site7()\n{\n\tret;\n}\n\
                   .visible .entry a()\n{\n\tmov.u32 %r1, warpline_shared_warpline_site7_64;\n}\n\
                   .visible .entry b()\n{\n\t// warpline_bounds 256 4\n\
                   \tmov.u32 %r1, warpline_shared_warpline_site7_64;\n\
                   \tmov.u32 %r2, warpline_shared_warpline_site8_64;\n}\n";
        let ptx = finish(raw).unwrap();
        let arrays =
            ".shared .align 16 .b8 warpline_shared_0[64];\n.shared .align 16 .b8 warpline_shared_1[64];\n";
        assert!(ptx.starts_with(&format!(".address_size 64\n{arrays}.visible .entry a()")), "{ptx}");
        assert!(ptx.contains("%r1, warpline_shared_0;\n\tmov.u32 %r2, warpline_shared_1;"));
        assert!(ptx.contains(".entry a()\n{"));
        assert!(ptx.contains(".entry b()\n.maxntid 256, 1, 1\n.minnctapersm 4\n{"));
    }

    #[test]
    fn a_bound_that_turing_cannot_meet_becomes_a_limit_on_registers() {
        let limit = |mark| launch_bounds(mark).unwrap().lines().last().unwrap().to_owned();
        assert_eq!(limit("512 2"), ".minnctapersm 2");
        assert_eq!(limit("256 5"), ".maxnreg 48");
        assert_eq!(limit("512 4"), ".maxnreg 32");
        assert_eq!(limit("1024 9"), ".maxnreg 32");
    }

    #[test]
    fn marks_of_another_version_are_refused() {
        let raw =
            |version| format!(".visible .entry a()\n{{\n\t// warpline_signature 7; marks {version}\n}}\n");
        assert!(finish(&raw(2)).unwrap().contains("// warpline_signature 7;"));
        assert!(finish(&raw(12)).unwrap_err().contains("one version of both"));
    }

    #[test]
    fn ptx_needs_a_kernel_or_an_exported_function() {
        assert!(finish(".address_size 64\n.visible .func f()\n{\n}\n").is_ok());
        assert!(finish(".address_size 64\n").unwrap_err().contains("no kernel"));
    }
}
