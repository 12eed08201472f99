//! `warpline jagged`

use serde_json::json;
use warpline::Device;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            each_grouping_has_its_keys_and_positions,
            empty_rows_have_no_value_and_nan_stays_in_its_row,
            a_gap_keeps_the_columns_and_a_written_nan_counts,
            ddof_gives_sample_statistics,
            quantiles_stand_among_the_other_statistics,
            quantiles_are_exact_under_a_memory_limit,
            the_mean_of_equal_values_is_that_value,
            input_without_numbers_is_valid;
        once:
            a_data_file_in_an_input_folder_is_never_replaced,
            a_percentile_is_from_0_to_100_and_is_no_sign_of_results,
            a_packed_file_gives_the_results_of_its_text,
            names_stay_text_in_csv_and_exact_in_json,
            very_many_columns_keep_their_order_files_and_positions,
            many_short_rows_keep_their_order_and_files,
            bad_input_leaves_the_output_as_it_was,
            the_output_is_never_read_or_put_in_place_of_an_input,
            notes_about_many_files_are_summed_up,
            results_are_keyed_by_the_names_in_the_headers,
            a_file_that_is_reached_twice_is_noted;
        slow:
            more_address_space_never_hurts;
    ]
}

const FILES: [(&str, &str); 3] = [("d/10", "a,b\n8,1,6\n"), ("d/2", "4 7\n0\n"), ("d/3", "")];

fn each_grouping_has_its_keys_and_positions(device: &Device) -> Outcome {
    let sandbox = Sandbox::with(FILES);
    let cases = [
        ("", "file,row,count,sum,mean,min,max\nd/2,0,2,11,5.5,4,7\nd/2,1,1,0,0,0,0\nd/10,0,3,15,5,1,8\n"),
        ("--per file --stats count,sum,argmin", "file,count,sum,argmin\nd/2,3,11,2\nd/3,0,0,\nd/10,3,15,1\n"),
        ("--per column --stats argmax,mean", "column,argmax,mean\n0,2,4\n1,0,4\n2,2,6\n"),
        (
            "--per file-column --stats var,std,argmin",
            "file,column,var,std,argmin\nd/2,0,4,2,1\nd/2,1,0,0,0\nd/10,0,0,0,0\nd/10,1,0,0,0\nd/10,2,0,0,0\n",
        ),
        ("--per all --stats sum,argmax --dtype f32", "sum,argmax\n26,3\n"),
    ];
    for (flags, expected) in cases {
        assert_eq!(sandbox.run(&format!("jagged d {flags} --device {device}")).stdout(), expected);
    }
    Ok(())
}

fn quantiles_stand_among_the_other_statistics(device: &Device) -> Outcome {
    let sandbox = Sandbox::with([FILES[0], FILES[1], FILES[2], ("gaps", "1,NA,nan\n,NA,2\n4,NA,3\n")]);
    let cases = [
        (
            "d --stats p0,count,MEDIAN,p100",
            "file,row,p0,count,median,p100\nd/2,0,4,2,5.5,7\nd/2,1,0,1,0,0\nd/10,0,1,3,6,8\n",
        ),
        ("d --per file --stats p25,max,p75", "file,p25,max,p75\nd/2,2,7,5.5\nd/3,,,\nd/10,3.5,8,7\n"),
        ("d --per column --stats median", "column,median\n0,4\n1,4\n2,6\n"),
        (
            "d --per file-column --stats p12.5",
            "file,column,p12.5\nd/2,0,0.5\nd/2,1,7\nd/10,0,8\nd/10,1,1\nd/10,2,6\n",
        ),
        ("d --per all --stats median --dtype f32", "median\n5\n"),
        ("gaps --missing skip --per column --stats median", "column,median\n0,2.5\n1,\n2,nan\n"),
    ];
    for (flags, expected) in cases {
        assert_eq!(sandbox.run(&format!("jagged {flags} --device {device}")).stdout(), expected);
    }
    Ok(())
}

/// Each column is larger than the limit, and the rows take several chunks.
fn quantiles_are_exact_under_a_memory_limit(device: &Device) -> Outcome {
    let text = String::from_iter((0..9001).map(|row| format!("{},{}\n", row * 4000 % 9001, -row)));
    let sandbox = Sandbox::with([("a", text.as_str())]);
    let run = |per| {
        sandbox
            .run(&format!("jagged a --per {per} --stats median,p25 --memory-limit 64K --device {device}"))
            .stdout()
    };
    assert_eq!(run("column"), "column,median,p25\n0,4500,2250\n1,-4500,-6750\n");
    let rows = (0..9001).map(|row| {
        let (low, span) = (-f64::from(row), f64::from(row * 4000 % 9001 + row));
        format!("a,{row},{},{}\n", low + span / 2.0, low + span / 4.0)
    });
    assert_eq!(run("row"), format!("file,row,median,p25\n{}", String::from_iter(rows)));
    Ok(())
}

fn a_percentile_is_from_0_to_100_and_is_no_sign_of_results() -> Outcome {
    let own = "column,p1,p2\n0,3,4\n1,5,6\n";
    let sandbox = Sandbox::with([("d/a", "1 2\n"), ("d/own.csv", own)]);
    for (stat, words) in [
        ("p101", "p0 to p100"),
        ("p-1", "p0 to p100"),
        ("p", "median"),
        ("mode", "median"),
        ("p5,P5", "p5 twice"),
    ] {
        let run = sandbox.run(&format!("jagged d/a --stats {stat}"));
        assert!(run.status == Some(2) && run.stderr.contains(words), "{stat}: {}", run.stderr);
    }
    assert_eq!(sandbox.run("jagged d --per column --stats median -o d/own.csv").status, Some(2));
    assert_eq!(sandbox.read("d/own.csv"), own.as_bytes());
    // A run may replace its own earlier results.
    for _ in 0..2 {
        sandbox.run("jagged d --per file --stats p90 -o d/out.csv").stdout();
    }
    Ok(())
}

fn empty_rows_have_no_value_and_nan_stays_in_its_row(device: &Device) -> Outcome {
    let call = format!("jagged - --keep-blank --missing nan --stats sum,min --device {device}");
    let text = "\n1,,2\n0.1,inf\n";
    let csv = Sandbox::new().run_with(&call, text).stdout();
    assert_eq!(csv, "file,row,sum,min\n'-,0,0,\n'-,1,nan,nan\n'-,2,inf,0.1\n");
    let expected = json!([
        {"file": "-", "row": 0, "sum": 0, "min": null},
        {"file": "-", "row": 1, "sum": "nan", "min": "nan"},
        {"file": "-", "row": 2, "sum": "inf", "min": 0.1},
    ]);
    assert_eq!(Sandbox::new().run_with(&(call + " --format json"), text).json(), expected);
    Ok(())
}

fn a_gap_keeps_the_columns_and_a_written_nan_counts(device: &Device) -> Outcome {
    let sandbox = Sandbox::with([("a", "NA,NA,2,3\n4,NA,nan,6\n"), ("b", "1,,5,9\n")]);
    let cases = [
        ("column", "0,2,2.5,1\n1,0,,\n2,3,nan,1\n3,3,6,2\n"),
        (
            "file-column",
            "a,0,1,4,1\na,1,0,,\na,2,2,nan,1\na,3,2,4.5,1\nb,0,1,1,0\nb,1,0,,\nb,2,1,5,0\nb,3,1,9,0\n",
        ),
        ("row", "a,0,2,2.5,1\na,1,3,nan,1\nb,0,3,5,2\n"),
    ];
    for (per, expected) in cases {
        for dtype in ["f32", "f64"] {
            let flags = format!("--per {per} --stats count,mean,argmax --dtype {dtype} --device {device}");
            let csv = sandbox.run(&format!("jagged a b --missing skip {flags}")).stdout();
            assert_eq!(csv.split_once('\n').unwrap_or_default().1, expected, "{flags}");
        }
    }
    let csv =
        sandbox.run(&format!("jagged b --missing nan --per column --stats count,sum --device {device}"));
    assert_eq!(csv.stdout(), "column,count,sum\n0,1,1\n1,1,nan\n2,1,5\n3,1,9\n");
    Ok(())
}

fn ddof_gives_sample_statistics(device: &Device) -> Outcome {
    let call = format!("jagged a --stats var,std --ddof 1 --device {device}");
    let csv = Sandbox::with([("a", "1 5 9\n7\n")]).run(&call).stdout();
    assert_eq!(csv, "file,row,var,std\na,0,16,4\na,1,,\n");
    Ok(())
}

fn the_mean_of_equal_values_is_that_value(device: &Device) -> Outcome {
    let sandbox =
        Sandbox::with([("a", "0.1\n".repeat(crate::harness::scaled(device, 10_000, 1_000_000)).as_str())]);
    for (per, keys) in [("all", ""), ("column", "0,")] {
        let csv =
            sandbox.run(&format!("jagged a --per {per} --stats min,mean,max --device {device}")).stdout();
        assert_eq!(csv.lines().nth(1), Some(&*format!("{keys}0.1,0.1,0.1")));
    }
    Ok(())
}

fn input_without_numbers_is_valid(device: &Device) -> Outcome {
    let sandbox = Sandbox::with([("d/.hidden", "1")]);
    for (per, results) in [("row", 0), ("file", 0), ("column", 0), ("file-column", 0), ("all", 1)] {
        let run = sandbox.run(&format!("jagged d --per {per} --stats count --format json --device {device}"));
        assert_eq!(run.json(), json!(vec![json!({"count": 0}); results]));
        assert!(run.stderr.contains("holds no files"));
    }
    Ok(())
}

fn a_packed_file_gives_the_results_of_its_text() -> Outcome {
    let sandbox = Sandbox::with(FILES);
    sandbox.run("pack d -o d.npz").stdout();
    for per in ["row", "file", "file-column"] {
        let expected = sandbox.run(&format!("jagged d --per {per}")).stdout();
        assert_eq!(sandbox.run(&format!("jagged d.npz --per {per}")).stdout(), expected);
        assert_eq!(
            sandbox.run_with(&format!("jagged - --per {per}"), sandbox.read("d.npz")).stdout(),
            expected
        );
    }
    assert!(sandbox.run("jagged d d.npz").stderr.contains("d/2: counted more than once"));
    Ok(())
}

fn names_stay_text_in_csv_and_exact_in_json() -> Outcome {
    let sandbox = Sandbox::with([("@a,b", "1"), ("+ü", "2")]);
    let call = "jagged @a,b +ü --per file --stats sum";
    assert_eq!(sandbox.run(call).stdout(), "file,sum\n\"'@a,b\",1\n'+ü,2\n");
    sandbox.run(&format!("{call} -o out.json")).stdout();
    let written: serde_json::Value = serde_json::from_slice(&sandbox.read("out.json"))?;
    assert_eq!(written, json!([{"file": "@a,b", "sum": 1}, {"file": "+ü", "sum": 2}]));
    Ok(())
}

fn many_short_rows_keep_their_order_and_files() -> Outcome {
    const ROWS: usize = 300_000;
    let text: String = (0..ROWS).map(|row| format!("{row} 1\n")).collect();
    let csv =
        Sandbox::with([("a", &text[..]), ("b", ""), ("c", &text)]).run("jagged a b c --stats sum").stdout();
    let expected =
        ["a", "c"].into_iter().flat_map(|file| (0..ROWS).map(move |row| format!("{file},{row},{}", row + 1)));
    assert!(csv.lines().skip(1).eq(expected));
    Ok(())
}

fn bad_input_leaves_the_output_as_it_was() -> Outcome {
    let sandbox = Sandbox::with([("good", "1"), ("bad", "1 2\n3 x\n"), ("cut.npz", "PK"), ("out", "old")]);
    for (name, words) in
        [("bad", "bad:2:3"), ("cut.npz", "cut.npz: the archive is damaged"), ("absent", "absent: ")]
    {
        sandbox.run(&format!("jagged good {name} -o out")).assert_refused(&[words]);
        assert_eq!(sandbox.read("out"), b"old");
    }
    Ok(())
}

fn the_output_is_never_read_or_put_in_place_of_an_input() -> Outcome {
    let sandbox = Sandbox::with(FILES);
    for _ in 0..2 {
        sandbox.run("jagged d --per all --stats count -o d/out.csv").stdout();
        assert_eq!(sandbox.read("d/out.csv"), b"count\n6\n");
    }
    assert_eq!(sandbox.run("jagged d -o d/out.csv").status, Some(2));
    std::fs::remove_file(sandbox.path("d/out.csv"))?;
    for flags in ["--per all", "--per column --stats max", "--stats sum", "--per file-column", "--per all"] {
        sandbox.run(&format!("jagged d {flags} -o d/out.csv")).stdout();
    }
    for format in ["json", "text", "json", "csv"] {
        let run = sandbox.run(&format!("jagged d --per file --format {format} -o d/out.csv"));
        assert!(run.status == Some(0) && run.stderr.contains("d/out.csv: not read"), "{}", run.stderr);
    }
    assert_eq!(sandbox.run("jagged d/2 -o d/../d/2").status, Some(2));
    assert_eq!(sandbox.read("d/2"), b"4 7\n0\n");
    Ok(())
}

fn notes_about_many_files_are_summed_up() -> Outcome {
    let names: Vec<_> = (0..25).map(|file| format!("d/{file}")).collect();
    let run = Sandbox::with(names.iter().map(|name| (&name[..], "title\nx\n1\n")))
        .run("jagged d --per all --stats sum");
    assert_eq!((run.stdout().as_str(), run.stderr.lines().count()), ("sum\n25\n", 11));
    assert!(
        run.stderr.ends_with("skipped 30 more title or header lines in 15 more files\n"),
        "{}",
        run.stderr
    );
    Ok(())
}

fn a_data_file_in_an_input_folder_is_never_replaced() -> Outcome {
    let like_results = [
        "mean,std\n3,4\n",
        "count,sum,mean,min,max\n1\n2\n",
        "column,max\n0,1\n7,1\n",
        "[\n{\"mean\":5,\"mine\":1}\n]\n",
        "file,row,count,sum,mean,min,max\n17,0,1,1,1,1,1\n",
        "file,count\nmine,3\n",
    ];
    for data in ["3 4\n", "\n3 4\n", " ,\n3,4\n", "[\n{\"mine\":1}\n]\n"].into_iter().chain(like_results) {
        let sandbox = Sandbox::with([("d/a.csv", "1 2\n"), ("d/b.csv", data)]);
        let run = sandbox.run("jagged d -o d/b.csv");
        assert!(run.status == Some(2) && run.stderr.contains("would replace"), "{}", run.stderr);
        assert_eq!(sandbox.read("d/b.csv"), data.as_bytes());
    }
    Ok(())
}

fn very_many_columns_keep_their_order_files_and_positions() -> Outcome {
    const WIDTH: usize = 300_000;
    let wide: String = (0..WIDTH).map(|column| format!("{} ", column + 10)).collect();
    let sandbox =
        Sandbox::with([("a", "1\n".to_owned()), ("b", String::new()), ("c", format!("2\n{wide}\n"))]);
    let run = |per| sandbox.run(&format!("jagged a b c --per {per} --stats count,max,argmax")).stdout();
    let rest = |file: &str, row: usize| -> String {
        (1..WIDTH).map(|column| format!("{file}{column},1,{},{row}\n", column + 10)).collect()
    };
    assert!(run("column") == format!("column,count,max,argmax\n0,3,10,2\n{}", rest("", 2)));
    assert!(
        run("file-column")
            == format!("file,column,count,max,argmax\na,0,1,1,0\nc,0,2,10,1\n{}", rest("c,", 1))
    );
    Ok(())
}

fn results_are_keyed_by_the_names_in_the_headers() -> Outcome {
    let sandbox =
        Sandbox::with([("d/a.csv", "=low,High\n1,5\n"), ("d/b.csv", "high,=low\n-9,3\n"), ("d/c.png", "\0")]);
    let run = |flags| sandbox.run(&format!("jagged d --include *.csv --header --stats sum {flags}"));
    let mixed = run("--per column");
    assert!(mixed.status == Some(1) && mixed.stderr.contains("d/b.csv: found `high`"), "{}", mixed.stderr);
    let flags = "--per column --use-columns high,=low --missing nan --missing-as -9";
    assert_eq!(run(flags).stdout(), "column,sum\nHigh,nan\n'=low,4\n");
    let each = "file,column,sum\nd/a.csv,'=low,1\nd/a.csv,High,5\nd/b.csv,high,-9\nd/b.csv,'=low,3\n";
    assert_eq!(run("--per file-column").stdout(), each);
    assert_eq!(run("--include [").status, Some(2));
    Ok(())
}

fn a_file_that_is_reached_twice_is_noted() -> Outcome {
    let sandbox = Sandbox::with([("d/a", "1"), ("d/b", "2")]);
    assert_eq!(sandbox.run("jagged d").stderr, "");
    assert!(sandbox.run("jagged d/a ./d/../d/a").stderr.contains("the same file as d/a"));
    std::fs::hard_link(sandbox.path("d/a"), sandbox.path("d/c"))?;
    assert!(cfg!(not(unix)) || sandbox.run("jagged d").stderr.contains("d/c: counted more than once"));
    Ok(())
}

/// Room for all the numbers that the text could hold would take 80 MB, and the rows need that space too.
fn more_address_space_never_hurts() -> Outcome {
    let sandbox = Sandbox::with([("tall.txt", "1.2345678901234567\n".repeat(1_050_000))]);
    let works = |mebibytes: usize| {
        let call =
            "RAYON_NUM_THREADS=1 MALLOC_ARENA_MAX=1 exec warpline jagged tall.txt --per all --stats count";
        sandbox.shell(&format!("ulimit -v {}; {call}", mebibytes << 10)).stdout == b"count\n1050000\n"
    };
    let least = (32..1024).step_by(12).find(|&limit| works(limit)).ok_or("no limit is high enough")?;
    assert_eq!((least + 12..least + 120).step_by(12).find(|&limit| !works(limit)), None, "{least} MiB work");
    Ok(())
}
