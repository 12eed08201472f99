//! `warpline xorsum`

use serde_json::json;
use warpline::Device;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            a_file_and_standard_input_give_the_root,
            a_memory_limit_changes_no_level;
        once:
            levels_too_large_for_memory_are_printed_in_order,
            the_levels_of_several_files_stand_under_their_names,
            timings_tell_transfers_from_kernels,
            json_and_csv_hold_the_same_results,
            a_file_that_fails_does_not_stop_the_others;
    ]
}

fn levels(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut levels =
        vec![bytes.chunks(2).map(|pair| pair[0] ^ pair.get(1).unwrap_or(&0)).collect::<Vec<_>>()];
    while let [.., last] = &levels[..]
        && last.len() > 1
    {
        levels.push(last.chunks(2).map(|pair| pair[0].wrapping_add(*pair.get(1).unwrap_or(&0))).collect());
    }
    levels
}

fn random_bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn a_file_and_standard_input_give_the_root(device: &Device) -> Outcome {
    let bytes = random_bytes(600_001);
    let root = levels(&bytes).pop().unwrap()[0];
    let sandbox = Sandbox::with([("data", &bytes[..]), ("empty", &[])]);
    let run = sandbox.run_with(&format!("xorsum data - empty --device {device}"), &bytes);
    assert_eq!(run.stdout(), format!("{root}  data\n{root}  -\n0  empty\n"));
    Ok(())
}

fn levels_too_large_for_memory_are_printed_in_order() -> Outcome {
    let bytes = random_bytes(9_000_001);
    let text = Sandbox::new().run_with("xorsum --levels", &bytes).stdout();
    let parse = |line: &str| line.split(' ').map(|byte| byte.parse().unwrap()).collect();
    assert!(text.lines().map(parse).collect::<Vec<Vec<u8>>>() == levels(&bytes));
    Ok(())
}

fn a_memory_limit_changes_no_level(device: &Device) -> Outcome {
    // A chunk is a quarter of the limit.
    for len in crate::random::around(&[16 << 10, 80 << 10]) {
        let bytes = random_bytes(len);
        let (sandbox, expected) = (Sandbox::with([("data", &bytes)]), levels(&bytes));
        let call = format!("xorsum data --memory-limit 64K --format json --device {device}");
        assert_eq!(sandbox.run(&call).json()[0]["sum"], expected[expected.len() - 1][0], "{len}");
        assert!(sandbox.run(&(call + " --levels")).json()[0]["levels"] == json!(expected), "{len}");
    }
    Ok(())
}

fn the_levels_of_several_files_stand_under_their_names() -> Outcome {
    let sandbox = Sandbox::with([("a,1", "xyz"), ("b", "")]);
    assert_eq!(sandbox.run("xorsum --levels a,1 b").stdout(), "==> a,1 <==\n1 122\n123\n\n==> b <==\n0\n");
    assert_eq!(
        sandbox.run("xorsum --levels a,1 b --format csv").stdout(),
        "file,level,bytes\n\"a,1\",0,1 122\n\"a,1\",1,123\nb,0,0\n"
    );
    Ok(())
}

fn timings_tell_transfers_from_kernels() -> Outcome {
    let run = Sandbox::new().run_with("xorsum --levels --timings --memory-limit 64K", random_bytes(1 << 20));
    for phase in ["read", "upload", "kernel", "download", "write"] {
        assert!(
            run.stderr.contains(phase) && !run.stderr.contains(&format!("{phase} 0.000")),
            "{}",
            run.stderr
        );
    }
    Ok(())
}

fn json_and_csv_hold_the_same_results() -> Outcome {
    let sandbox = Sandbox::with([("=a", "xyz"), ("b", "")]);
    assert_eq!(sandbox.run("xorsum =a --format csv").stdout(), "file,sum\n'=a,123\n");
    assert_eq!(sandbox.run("xorsum =a --format json").json(), json!([{"file": "=a", "sum": 123}]));
    assert_eq!(
        sandbox.run("xorsum =a b --levels --format json").json(),
        json!([{"file": "=a", "levels": [[1, 122], [123]]}, {"file": "b", "levels": [[0]]}])
    );
    Ok(())
}

fn a_file_that_fails_does_not_stop_the_others() -> Outcome {
    let run = Sandbox::with([("a", "a"), ("folder/b", "b")]).run("xorsum absent a folder folder/b");
    assert_eq!((run.status, &run.stdout[..]), (Some(1), &b"97  a\n98  folder/b\n"[..]));
    let errors: Vec<_> = run.stderr.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
    assert_eq!(errors, ["absent", "folder"]);
    Ok(())
}
