//! Moves each `nounroll` pragma to where PTX defines it: first in the header block of its loop.
//!
//! `warpline-device` emits the pragma as inline assembly inside the loop, and LLVM may put instructions
//! before it, or copy it into other blocks. LLVM's comments say which loop a block is in:
//!
//! ```text
//! $L__BB0_4:      // =>This Inner Loop Header: Depth=1
//! // %bb.5:       //   in Loop: Header=BB0_4 Depth=1
//! ```

use std::collections::HashSet;

const PRAGMA: &str = "\t.pragma \"nounroll\";";

/// The same lines, with one pragma at the start of every loop that held any, and none elsewhere.
pub fn place_pragmas<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let is_pragma = |line: &str| line.starts_with(PRAGMA);
    let blocks = || lines.chunk_by(|_, next| !starts_block(next));
    let rolled: HashSet<&str> =
        blocks().filter(|block| block.iter().any(|line| is_pragma(line))).filter_map(loop_of).collect();

    let mut placed = Vec::with_capacity(lines.len());
    for block in blocks() {
        let (heading, statements) = block.split_at(heading_len(block));
        placed.extend(heading);
        if label(block).is_some_and(|label| rolled.contains(label)) {
            placed.push(PRAGMA);
        }
        placed.extend(statements.iter().filter(|line| !is_pragma(line)));
    }
    placed
}

fn starts_block(line: &str) -> bool {
    line.starts_with("$L__BB") || line.starts_with("// %bb.")
}

/// The number of lines of a block's label and of the comments that go on from it.
fn heading_len(block: &[&str]) -> usize {
    1 + block[1..].iter().take_while(|line| line.starts_with(' ')).count()
}

fn label<'a>(block: &[&'a str]) -> Option<&'a str> {
    Some(block[0].strip_prefix("$L__")?.split_once(':')?.0)
}

/// The label of the header of the innermost loop that holds a block.
fn loop_of<'a>(block: &[&'a str]) -> Option<&'a str> {
    block[..heading_len(block)].iter().find_map(|line| match line.split_once("in Loop: Header=") {
        Some((_, header)) => header.split(' ').next(),
        None => line.contains("Loop Header").then(|| label(block))?,
    })
}

#[test]
fn a_pragma_goes_first_in_the_header_of_its_innermost_loop() {
    let ptx = |outside: &str, first: &str, late: &str| {
        format!(
            "// %bb.0:\n\ta;\n{outside}\
             $L__BB0_1:  // =>This Loop Header: Depth=1\n   // Child Loop BB0_2 Depth 2\n\tb;\n\
             $L__BB0_2:  // Parent Loop BB0_1 Depth=1\n   // => This Inner Loop Header: Depth=2\n{first}\tc;\n{late}\
             $L__BB0_3:  // =>This Inner Loop Header: Depth=1\n{first}\td;\n\
             // %bb.4:   //   in Loop: Header=BB0_3 Depth=1\n{late}\te;\n{late}\tf;"
        )
    };
    let emitted = format!("{PRAGMA} // %r1\n");
    let placed = place_pragmas(&ptx(&emitted, "", &emitted).lines().collect::<Vec<_>>()).join("\n");
    assert_eq!(placed, ptx("", &format!("{PRAGMA}\n"), ""));
}
