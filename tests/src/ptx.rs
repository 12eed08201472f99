//! The checked-in PTX keeps to the rules of the PTX manual that no run can show.

use warpline_device::kernels::{
    batch, copy, genetic, map, normalize, order, reduce, select, stencil, tree, xor_sum,
};

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: launch_bounds_fit_turing, nounroll_is_first_in_a_loop_header, the_mailbox_is_written_at_system_scope]
}

fn families() -> [&'static str; 13] {
    let (rows, columns, scan) = (reduce::rows::PTX, reduce::columns::PTX, reduce::scan::PTX);
    [
        batch::PTX,
        copy::PTX,
        genetic::PTX,
        map::PTX,
        normalize::PTX,
        order::PTX,
        select::PTX,
        rows,
        columns,
        scan,
        stencil::PTX,
        tree::PTX,
        xor_sum::PTX,
    ]
}

/// Each kernel's name and text.
fn entries(ptx: &str) -> impl Iterator<Item = (&str, &str)> {
    ptx.split(".entry ").skip(1).filter_map(|entry| entry.split_once('('))
}

fn launch_bounds_fit_turing() -> Outcome {
    let mut bounded = 0;
    for (name, text) in families().into_iter().flat_map(entries) {
        let number = |directive| text.split_once(directive)?.1.split([',', '\n']).next()?.parse::<u32>().ok();
        if let (Some(threads), Some(blocks)) = (number(".maxntid "), number(".minnctapersm ")) {
            assert!(threads * blocks <= 1024, "{name} asks for {blocks} blocks of {threads}");
            bounded += 1;
        }
    }
    assert!(bounded > 100 && copy::PTX.contains(".maxnreg 32"));
    Ok(())
}

fn nounroll_is_first_in_a_loop_header() -> Outcome {
    let mut pragmas = 0;
    for (name, text) in families().into_iter().flat_map(entries) {
        for (at, _) in text.match_indices("\t.pragma") {
            let heading = text[..at].rsplit("\n\t").next().unwrap_or_default();
            assert!(heading.contains("Loop Header"), "{name} has a pragma after {heading}");
            pragmas += 1;
        }
    }
    assert!(pragmas > 100);
    Ok(())
}

/// The host watches for the result of these kernels, or for their report of a bad index.
fn the_mailbox_is_written_at_system_scope() -> Outcome {
    let kernels =
        ["xor_sum_root", "sum_f32_rows", "xor_u8_rows", "arg_least_f64_rows", "copy_rows", "is_ancestor"];
    for kernel in kernels {
        let (_, text) =
            families().into_iter().flat_map(entries).find(|(name, _)| *name == kernel).ok_or(kernel)?;
        assert!(text.contains("st.relaxed.sys.global"), "{kernel}");
    }
    Ok(())
}
