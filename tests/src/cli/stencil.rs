//! `warpline stencil`

use std::io::Cursor;

use warpline::io::{TableReader, write_npy};
use warpline::{Device, Matrix};

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            text_in_gives_the_double_loop_s_bits;
        once:
            a_file_of_words_and_an_unknown_format_are_refused,
            the_output_s_name_or_the_flag_picks_its_form,
            text_is_f32_and_an_array_keeps_its_type,
            a_heat_map_runs_from_dark_to_light_and_shows_nan,
            bad_input_is_named_and_leaves_the_output_as_it_was,
            a_header_is_skipped_with_a_note;
    ]
}

const MATRIX: &str = "1 2\n3 4.5\n";

fn text_in_gives_the_double_loop_s_bits(device: &Device) -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let source: Vec<Vec<f32>> =
        (0..70).map(|_| (0..70).map(|_| random.f32() * 2e3 - 1e3).collect()).collect();
    let spell = |row: &Vec<f32>| row.iter().map(|value| format!("{value:e};")).collect::<String>() + "\r\n";
    let sandbox = Sandbox::with([("m.csv", source.iter().map(spell).collect::<String>())]);
    let cell = |x: usize, y: usize| source[y][x] + source[x][y] + source[x][x] + source[y][y];
    let expected: Vec<Vec<f32>> = (0..70).map(|x| (0..70).map(|y| cell(x, y)).collect()).collect();
    let text = sandbox.run(&format!("stencil m.csv --device {device}")).stdout();
    let parse = |line: &str| line.split(' ').map(|cell| cell.parse().unwrap()).collect();
    assert_eq!(text.lines().map(parse).collect::<Vec<Vec<f32>>>(), expected, "{device}");
    Ok(())
}

fn the_output_s_name_or_the_flag_picks_its_form() -> Outcome {
    let sandbox = Sandbox::with([("m", MATRIX)]);
    let forms = [
        ("out.txt", "4 10.5\n10.5 18\n"),
        ("out.CSV", "4,10.5\n10.5,18\n"),
        ("out.tsv", "4\t10.5\n10.5\t18\n"),
        ("out.json", "[\n[4,10.5],\n[10.5,18]\n]\n"),
    ];
    for (name, expected) in forms {
        assert_eq!(sandbox.run(&format!("stencil m -o {name}")).stdout(), "");
        assert_eq!(sandbox.read(name), expected.as_bytes());
    }
    assert_eq!(sandbox.run_with("stencil - --format json", MATRIX).stdout(), forms[3].1);
    Ok(())
}

fn text_is_f32_and_an_array_keeps_its_type() -> Outcome {
    let mut array = Vec::new();
    write_npy(&mut array, &Matrix::from_vec(1, 1, vec![1.000000001_f64])?)?;
    let sandbox = Sandbox::with([("m.txt", &b"1.000000001"[..]), ("m.npy", &array)]);
    assert_eq!(sandbox.run("stencil m.txt").stdout(), "4\n");
    assert_eq!(sandbox.run("stencil m.npy --dtype f32").stdout(), "4\n");
    assert_eq!(sandbox.run("stencil m.txt --dtype f64").stdout(), "4.000000004\n");
    assert_eq!(sandbox.run_with("stencil -", &array).stdout(), "4.000000004\n");

    sandbox.run("stencil m.npy -o out.npy").stdout();
    let (written, _) = TableReader::new().read_matrix::<f64>(sandbox.path("out.npy"))?;
    assert_eq!(written.values(), [4.000000004]);
    Ok(())
}

fn a_heat_map_runs_from_dark_to_light_and_shows_nan() -> Outcome {
    let sandbox = Sandbox::with([("m", "0 0 nan\n0 1 0\n0 0 0.5\n")]);
    sandbox.run("stencil m -o heat.png").stdout();
    let mut picture = png::Decoder::new(Cursor::new(sandbox.read("heat.png"))).read_info()?;
    let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
    let side = picture.next_frame(&mut pixels)?.width as usize;
    let cell = |row: usize, column: usize| &pixels[(row * side + column) * (side / 3) * 3..][..3];
    assert_eq!(side, 510);
    assert_eq!([cell(0, 0), cell(2, 2), cell(1, 1)], [[38, 20, 92], [32, 146, 142], [252, 232, 48]]);
    assert_eq!(cell(0, 2), [224, 32, 48]);
    Ok(())
}

fn bad_input_is_named_and_leaves_the_output_as_it_was() -> Outcome {
    let files =
        [("wide", "1 2\n"), ("ragged", "1 2\n3\n"), ("huge", "1e39"), ("cut.npy", ""), ("out", "old")];
    let sandbox = Sandbox::with(files);
    let cases = [
        ("wide", "square"),
        ("ragged", "ragged:2"),
        ("huge", "--dtype f64"),
        ("cut.npy", "cut short"),
        ("absent", ""),
    ];
    for (name, cause) in cases {
        sandbox.run(&format!("stencil {name} -o out")).assert_refused(&[name, cause]);
        assert_eq!(sandbox.read("out"), b"old");
    }
    Ok(())
}

fn a_header_is_skipped_with_a_note() -> Outcome {
    let run = Sandbox::new().run_with("stencil -", "only\n2\n");
    assert_eq!(
        (run.stdout().as_str(), &*run.stderr),
        ("8\n", "warpline: note: -:1: skipped the title or header `only`\n")
    );
    Ok(())
}

fn a_file_of_words_and_an_unknown_format_are_refused() -> Outcome {
    let sandbox = Sandbox::with([("printed", "[[1 2]\n [3 4]]\n"), ("m", "1\n"), ("out", "good")]);
    sandbox.run("stencil printed -o out").assert_refused(&["printed:1", "bracket"]);
    assert_eq!(sandbox.read("out"), b"good");
    assert_eq!(sandbox.run("stencil m -o m.xlsx").status, Some(2));
    Ok(())
}
