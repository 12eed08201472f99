//! The examples in `--help` and in the manual run as they are written.

use warpline::Matrix;
use warpline::io::write_npy;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            every_example_in_the_help_runs,
            the_manual_shows_what_its_commands_print,
            the_manual_names_every_flag;
    ]
}

const PAGES: [&str; 4] = [
    include_str!("../../../docs/command-line.md"),
    include_str!("../../../docs/tables.md"),
    include_str!("../../../docs/operations/genetic.md"),
    include_str!("../../../docs/operations/tree.md"),
];

/// Each command's name and help.
fn commands() -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").stdout();
    let list =
        help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = list.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|&name| !name.is_empty() && name != "help");
    let commands: Vec<_> =
        names.map(|name| (name.into(), sandbox.run(&format!("{name} --help")).stdout())).collect();
    assert!(commands.len() >= 10, "{help}");
    commands
}

fn every_example_in_the_help_runs() -> Outcome {
    let mut npy = Vec::new();
    write_npy(&mut npy, &Matrix::from_rows(&[[1.0f32, 2.0], [3.0, 4.0]])?)?;
    let sandbox = Sandbox::with([
        ("disk.img", &b"abcde"[..]),
        ("matrix.txt", b"1 2\n3 4\n"),
        ("matrix.npy", &npy),
        ("parents.txt", b"aaaaa\nbbbbb\nccccc\nddddd\neeeee\nfffff\n"),
        ("parents.npy", &npy),
        ("runs/1.csv", b"1,2\n3\n"),
        ("mammals.nwk", b"(cat:1,dog:2);"),
        ("pairs.csv", b"cat,dog\n"),
        ("parts.csv", b"id,parent,value\nbike,,6\nwheel,bike,1.5\n"),
    ]);
    for (name, help) in commands() {
        let examples: Vec<_> = help.lines().skip_while(|line| !line.starts_with("Example")).skip(1).collect();
        assert!(!examples.is_empty(), "{name}");
        let smaller = match &name[..] {
            "bench" => " --shrink 4096",
            "demo" => " --memory-limit 1M",
            _ => "",
        };
        for example in examples {
            let run = sandbox.shell(&format!("{example}{smaller}"));
            assert_eq!(run.status, Some(0), "{example}: {}", run.stderr);
        }
    }
    Ok(())
}

fn the_manual_shows_what_its_commands_print() -> Outcome {
    let sandbox = Sandbox::new();
    let blocks = PAGES[..2]
        .iter()
        .flat_map(|page| page.split("```console\n").skip(1))
        .filter_map(|rest| rest.split("```").next());
    let transcript = format!("\n{}", blocks.collect::<String>());
    assert!(transcript.contains("$ warpline jagged"));
    for step in transcript.split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        assert_eq!(
            sandbox.shell(&format!("exec 2>&1; {command}")).stdout().trim_end(),
            shown.trim_end(),
            "{command}"
        );
    }
    Ok(())
}

fn the_manual_names_every_flag() -> Outcome {
    for (name, help) in commands() {
        for flag in help.split([' ', '\n']).filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(PAGES.iter().any(|page| page.contains(flag)), "{name} {flag}");
        }
    }
    Ok(())
}
