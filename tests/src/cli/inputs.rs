//! Compressed input and NumPy's types, in each command that reads them.

use super::Sandbox;
use crate::formats::gzip::gzip;
use crate::formats::npy::npy;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![once: every_command_but_xorsum_unpacks_gzip, float16_is_crossed_bit_for_bit, rounding_is_noted]
}

fn every_command_but_xorsum_unpacks_gzip() -> Outcome {
    for (command, flags, content, expected) in [
        ("jagged", "--per all --stats sum", "1 2\n3\n", "sum\n6\n"),
        ("stencil", "", "1 2\n3 4.5\n", "4 10.5\n10.5 18\n"),
        ("crossover", "--points 1", "abc\nxyz\n", "ayz\nxbc\n"),
        ("tree", "--columns name,depth --format csv", "(a,b)c;", "name,depth\nc,0\na,1\nb,1\n"),
    ] {
        let sandbox = Sandbox::with([("in.gz", gzip(content))]);
        for path in ["in.gz", "-"] {
            assert_eq!(
                sandbox.run_with(&format!("{command} {path} {flags}"), gzip(content)).stdout(),
                expected
            );
        }
    }
    let (sandbox, file) = (Sandbox::new(), gzip("abcde"));
    let first_level: Vec<_> =
        file.chunks(2).map(|pair| pair.iter().fold(0, |a, b| a ^ b).to_string()).collect();
    assert!(sandbox.run_with("xorsum --levels", &file).stdout().starts_with(&first_level.join(" ")));
    Ok(())
}

fn float16_is_crossed_bit_for_bit() -> Outcome {
    // 1.5, -2, 65504 and a NaN with a payload.
    let genes = |bits: [u16; 4]| bits.map(u16::to_ne_bytes).concat();
    let sandbox =
        Sandbox::with([("p", npy(1, "e", false, "(2, 2)", &genes([0x3e00, 0xc000, 0x7bff, 0x7c01])))]);
    assert_eq!(sandbox.run("crossover p --points 1").stdout(), "1.5 nan\n65504 -2\n");
    sandbox.run("crossover p --points 1 -o c.npy").stdout();
    let children = sandbox.read("c.npy");
    assert!(children.ends_with(&genes([0x3e00, 0x7c01, 0x7bff, 0xc000])));
    assert!(String::from_utf8_lossy(&children).contains("f2'"));
    Ok(())
}

fn rounding_is_noted() -> Outcome {
    let sandbox = Sandbox::with([("a", npy(1, "<i8", false, "(1, 1)", &((1_i64 << 53) + 1).to_le_bytes()))]);
    for call in ["jagged a", "stencil a", "pack a -o b.npz"] {
        let run = sandbox.run(call);
        assert!(
            run.status == Some(0) && run.stderr.contains("note: a: rounded integers past 2^53"),
            "{call}"
        );
    }
    Ok(())
}
