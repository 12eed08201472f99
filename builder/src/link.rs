//! Adds to the compiler's PTX what rustc cannot express: shared arrays and launch bounds.
//!
//! `warpline-device` leaves a mark for each, in `arch/nvptx.rs`.

use std::collections::BTreeSet;
use std::fmt::Write;

const SHARED: &str = "warpline_shared_";
const BOUNDS: &str = "// warpline_bounds ";

/// Returns loadable PTX, or says why there is none.
pub fn finish(raw: &str) -> Result<String, String> {
    if !raw.contains(".entry ") {
        return Err("it declares no kernel; declare one with `warpline_device::kernel!`".into());
    }
    let noise = |line: &&str| matches!(line.trim(), "" | "// begin inline asm" | "// end inline asm");
    let lines: Vec<&str> = raw.lines().filter(|line| !noise(line)).collect();
    let mut ptx = String::with_capacity(raw.len());
    let mut in_signature = false;
    for (number, &line) in lines.iter().enumerate() {
        if line.starts_with(".extern .func") {
            let name = line.trim_end_matches('(').rsplit(' ').next().unwrap_or(line);
            return Err(format!("it calls `{name}`, which does not exist on the GPU"));
        }
        in_signature |= line.contains(".entry ");
        if in_signature && line == "{" {
            in_signature = false;
            let mut body = lines[number..].iter().take_while(|line| **line != "}");
            if let Some((threads, blocks)) =
                body.find_map(|line| line.trim().strip_prefix(BOUNDS)?.split_once(' '))
            {
                let _ = writeln!(ptx, ".maxntid {threads}, 1, 1\n.minnctapersm {blocks}");
            }
        }
        ptx.extend([line, "\n"]);
        if line.starts_with(".address_size") {
            for (name, bytes) in shared_arrays(raw) {
                let _ = writeln!(ptx, ".shared .align 16 .b8 {name}[{bytes}];");
            }
        }
    }
    Ok(ptx)
}

/// The name and size of each shared array in use. A name ends in its size.
fn shared_arrays(raw: &str) -> BTreeSet<(&str, &str)> {
    let names = raw.match_indices(SHARED).filter_map(|(start, _)| raw[start..].split(';').next());
    names.filter_map(|name| Some((name, name.rsplit_once('_')?.1))).collect()
}

#[cfg(test)]
mod tests {
    use super::finish;

    #[test]
    fn marks_become_declarations_of_their_own_entry() {
        let raw = ".address_size 64\n.visible .entry a()\n{\n\tmov.u32 %r1, warpline_shared_7_64;\n}\n\
                   .visible .entry b()\n{\n\t// warpline_bounds 256 4\n\tmov.u32 %r1, warpline_shared_7_64;\n}\n";
        let ptx = finish(raw).unwrap();
        assert_eq!(ptx.matches(".shared .align 16 .b8 warpline_shared_7_64[64];").count(), 1);
        assert!(ptx.contains(".entry a()\n{"));
        assert!(ptx.contains(".entry b()\n.maxntid 256, 1, 1\n.minnctapersm 4\n{"));
    }

    #[test]
    fn ptx_that_cannot_load_is_refused() {
        assert!(finish(".address_size 64\n").unwrap_err().contains("no kernel"));
        let raw = ".extern .func  (.param .b32 func_retval0) sinf\n(\n);\n.visible .entry a()\n{\n}\n";
        assert!(finish(raw).unwrap_err().contains("`sinf`"));
    }
}
