//! `warpline xorsum`

use serde_json::json;
use warpline::Device;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            a_file_and_standard_input_give_the_root;
        once:
            levels_too_large_for_memory_are_printed_in_order,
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
