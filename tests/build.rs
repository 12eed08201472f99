//! Makes what cargo cannot hand to a test by itself: the mock driver as a shared library, the manual's examples
//! as code, and the PTX of the kernels in rust-cuda's dialect.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cuda_builder::{CudaBuilder, DebugInfo, NvvmArch};

fn variable(name: &str) -> String {
    env::var(name).expect("cargo sets it")
}

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    compile_mock_driver(&out.join("libcuda.so"));
    compile_dialect(&out);

    let mut code = String::from("[");
    add_examples(Path::new("../README.md"), &mut code);
    add_examples(Path::new("../docs"), &mut code);
    fs::write(out.join("manual.rs"), code + "]").expect("the folder is writable");
}

/// Writes the PTX with the default options, and with all others. Without the PTX tools both files are empty.
fn compile_dialect(out: &Path) {
    println!("cargo::rerun-if-env-changed=WARPLINE_TOOLCHAIN");
    let plain = || CudaBuilder::new("cuda-std-kernels");
    let other =
        plain().arch(NvvmArch::Compute80).fast_math().panic_messages(true).debug(DebugInfo::LineTables);
    for (builder, file) in [(plain(), "plain.ptx"), (other.use_constant_memory_space(true), "options.ptx")] {
        match env::var_os("WARPLINE_TOOLCHAIN") {
            Some(_) => drop(builder.copy_to(out.join(file)).build().unwrap()),
            None => fs::write(out.join(file), "").expect("the folder is writable"),
        }
    }
}

fn compile_mock_driver(library: &Path) {
    println!("cargo::rerun-if-changed=mock-driver/src");
    let status = Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", "--target", &variable("TARGET")])
        .args(["mock-driver/src/lib.rs", "-o"])
        .arg(library)
        .status();
    assert!(status.is_ok_and(|status| status.success()), "the mock driver does not compile");
}

/// Appends each page's name, and a closure that runs its Rust blocks. A block sees what the earlier ones define.
fn add_examples(path: &Path, code: &mut String) {
    println!("cargo::rerun-if-changed={}", path.display());
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().for_each(|entry| add_examples(&entry.path(), code));
    }
    let is_page = path.extension().is_some_and(|extension| extension == "md");
    let page = if is_page { fs::read_to_string(path).expect("the page is text") } else { return };
    let blocks: Vec<_> =
        page.split("```rust").skip(1).filter_map(|block| Some(block.split_once("```")?.0)).collect();
    let name = path.file_stem().expect("a page has a name").display().to_string();
    if !blocks.is_empty() {
        let only_with = if name == "interop" { "#[cfg(feature = \"interop\")]" } else { "" };
        let (body, ends) = (blocks.join("{"), "}".repeat(blocks.len()));
        let _ = writeln!(code, "{only_with} ({name:?}, || {{ {{ {body} {ends} Ok(()) }}),");
    }
}
