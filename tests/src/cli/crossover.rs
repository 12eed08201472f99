//! `warpline crossover`

use std::io::Cursor;

use serde_json::json;
use warpline::io::{ElementType, Input, read_npy_bits, write_npy_bits};
use warpline::{Cuts, Device, Matrix, Pod};

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device: points_cut_lines, a_seed_gives_the_library_s_children;
        once:
            rows_of_words_are_not_cut_between_letters,
            a_table_is_never_cut_as_characters_or_changed_unasked,
            characters_stay_whole_in_any_encoding, rows_of_numbers_are_cut_between_numbers, an_array_keeps_its_type,
            a_run_without_a_seed_names_the_one_it_took, bad_input_is_named_and_leaves_the_output_as_it_was,
            wrong_calls_end_with_status_2;
    ]
}

fn npy<T: Pod>(rows: &[[T; 2]], element: ElementType) -> Vec<u8> {
    let mut file = Vec::new();
    write_npy_bits(&mut file, &Matrix::from_rows(rows).unwrap(), element).unwrap();
    file
}

fn points_cut_lines(device: &Device) -> Outcome {
    let sandbox = Sandbox::with([("p", "abcd\r\nAB D\r\n\r\n0000\r1111\n  \nwxyz")]);
    let run = |flags| sandbox.run(&format!("crossover p --device {device} {flags}"));
    assert_eq!(run("--points 1,4").stdout(), "aB D\nAbcd\n0000\n1111\nwxyz\n");
    assert_eq!(run("--points 0,3 --format json").json(), json!(["AB D", "abcd", "0001", "1110", "wxyz"]));
    assert_eq!(sandbox.run_with("crossover - --points 1", "a b\n   \n").stdout(), "a  \n  b\n");
    Ok(())
}

fn a_seed_gives_the_library_s_children(device: &Device) -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let parents = Matrix::from_vec(41, 30, (0..41 * 30).map(|_| random.u8(b'a'..=b'z')).collect())?;
    let text =
        |matrix: &Matrix<u8>| matrix.iter_rows().flat_map(|row| [row, b"\n"].concat()).collect::<Vec<_>>();
    let cpu = Device::cpu();
    let children = cpu.crossover(&cpu.upload(&parents)?, Cuts::random(0.8, 5))?.download()?;
    assert_ne!(children, parents);
    let run = Sandbox::new()
        .run_with(&format!("crossover - --rate 0.8 --seed 5 --device {device}"), text(&parents));
    assert_eq!(run.stdout().as_bytes(), text(&children));
    Ok(())
}

fn characters_stay_whole_in_any_encoding() -> Outcome {
    let utf16: Vec<u8> = "\u{FEFF}éßa\nx€ü\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in ["éßa\nx€ü\n".as_bytes(), "\u{FEFF}éßa\nx€ü".as_bytes(), &utf16, b"\xE9\xDFa\nx\x80\xFC\n"]
    {
        assert_eq!(Sandbox::with([("p", file)]).run("crossover p --points 1").stdout(), "é€ü\nxßa\n");
    }
    let sandbox = Sandbox::with([("p", "🧬a\nb語\n")]);
    assert_eq!(sandbox.run("crossover p --points 1").stdout(), "🧬語\nba\n");
    sandbox.run("crossover p --points 1 -o out.npy").stdout();
    assert_eq!(
        read_npy_bits::<u32>(sandbox.path("out.npy"))?.values(),
        ['🧬', '語', 'b', 'a'].map(u32::from)
    );
    Ok(())
}

fn rows_of_numbers_are_cut_between_numbers() -> Outcome {
    let sandbox = Sandbox::with([("blanks", "10 20 30\n11 22 33\n"), ("sheet", "x;y\n1,5;200\n-3;4\n")]);
    assert_eq!(sandbox.run("crossover blanks --points 1").stdout(), "10 22 33\n11 20 30\n");
    assert_eq!(
        sandbox.run("crossover blanks --points 1 --genes characters").stdout(),
        "11 22 33\n10 20 30\n"
    );
    assert_eq!(sandbox.run("crossover sheet --points 1 --format csv").stdout(), "1.5,4\n-3,200\n");
    Ok(())
}

fn an_array_keeps_its_type() -> Outcome {
    let arrays = [
        (ElementType::Bool, npy(&[[1u8, 1], [0, 0]], ElementType::Bool), "1 0\n0 1\n"),
        (ElementType::I16, npy(&[[-1i16, 2], [3, -400]], ElementType::I16), "-1 -400\n3 2\n"),
        (ElementType::F32, npy(&[[0.1f32, 2.0], [3.0, f32::NAN]], ElementType::F32), "0.1 nan\n3 2\n"),
        (ElementType::U64, npy(&[[u64::MAX, 2], [3, 4]], ElementType::U64), "18446744073709551615 4\n3 2\n"),
    ];
    for (element, file, expected) in arrays {
        let sandbox = Sandbox::with([("p.npy", &file)]);
        assert_eq!(sandbox.run("crossover p.npy --points 1").stdout(), expected);
        assert_eq!(sandbox.run("crossover p.npy --points 1 --dtype f32").status, Some(2));
        sandbox.run("crossover p.npy --points 1 -o once.npy").stdout();
        assert_eq!(
            Input::stream("once", Cursor::new(sandbox.read("once.npy"))).element_type()?,
            Some(element)
        );
        assert_eq!(sandbox.run("crossover once.npy --points 2").stdout(), expected);
    }
    let sandbox = Sandbox::with([("p.npy", npy(&[[-1i64, 2], [3, 4]], ElementType::I64))]);
    assert_eq!(sandbox.run("crossover p.npy --points 1 --format json").json(), json!([[-1, 4], [3, 2]]));
    Ok(())
}

fn a_run_without_a_seed_names_the_one_it_took() -> Outcome {
    let sandbox = Sandbox::with([("p", "aaaaaaaa\nbbbbbbbb\n".repeat(20))]);
    let first = sandbox.run("crossover p --rate 1");
    let seed =
        first.stderr.split(' ').skip_while(|&word| word != "--seed").nth(1).ok_or("no seed is named")?;
    assert_eq!(sandbox.run(&format!("crossover p --rate 1 --seed {seed}")).stdout(), first.stdout());
    Ok(())
}

fn bad_input_is_named_and_leaves_the_output_as_it_was() -> Outcome {
    let whole = npy(&[[1u8, 2], [3, 4]], ElementType::U8);
    let cases: [(&[u8], _, &[_]); 7] = [
        (b"abc\n\nab\n", "1", &["p:3:3", "found 2 characters", "expected 3"]),
        (b"abc\nabc \n", "1", &["p:2:4", "blanks count"]),
        (b"a\0c\nabc\n", "1", &["p:1:2", "U+0000"]),
        (b"1 2 3\n4 5\n", "1", &["p:2"]),
        (b"abc\ndef\n", "4", &["cut 4", "0 to 3"]),
        (b"abc\ndef\n", "1,2", &["found 2 in --points", "expected 1"]),
        (&whole[..whole.len() - 1], "1", &["cut short"]),
    ];
    for (file, points, words) in cases {
        let sandbox = Sandbox::with([("p", file), ("out", b"kept")]);
        sandbox.run(&format!("crossover p --points {points} -o out")).assert_refused(words);
        assert_eq!(sandbox.read("out"), b"kept");
    }
    Ok(())
}

fn wrong_calls_end_with_status_2() -> Outcome {
    let sandbox = Sandbox::with([("p", "ab\ncd\n")]);
    for flags in [
        "",
        "--rate 1.5",
        "--rate nan",
        "--rate 1 --points 1",
        "--points 1 --seed 1",
        "--points -1",
        "--rate 1 -o x.png",
    ] {
        assert_eq!(sandbox.run(&format!("crossover p {flags}")).status, Some(2), "{flags}");
    }
    Ok(())
}

fn a_table_is_never_cut_as_characters_or_changed_unasked() -> Outcome {
    let run =
        |text: &str, flags: &str| Sandbox::new().run_with(&format!("crossover - --points 2 {flags}"), text);
    assert_eq!(run("# a\n# b\n# c\n10 2 3 # a\n1 20 4D0 # b\n", "").stdout(), "10 2 4\n1 20 3\n");
    run("10,2,NA\n1,20,NA\n", "").assert_refused(&[":1:", "--missing"]);
    run("AA,BB,C\nD,EE,FF\n", "--separator comma").assert_refused(&["expected rows of numbers"]);
    run("0101 1100\n1111 0000\n", "").assert_refused(&[":1:", "0101", "--genes"]);
    for text in ["\"0101\",\"1\"\n\"1\",\"0\"\n", "1,5\t0101\n2\t3\n", "1,\t0101\n2,\t3\n"] {
        run(text, "").assert_refused(&[":1:", "0101", "--genes"]);
    }
    for text in ["1,05;2\n3;4\n", "1,05\t2\n3\t4\n", "\"1,05\",2\n3,4\n"] {
        assert_eq!(run(text, "").stdout(), "1.05 2\n3 4\n");
    }
    // A line that ends in a tab could be one number with a decimal comma, but for the rest of the file.
    run("1,01\t\n2,3.5\t\n", "").assert_refused(&[":1:", "found 01", "--genes"]);
    run("1,1,\n02,02\t\n", "").assert_refused(&[":2:", "found 02", "--genes"]);
    run("1 2\n9007199254740993 4\n", "").assert_refused(&[":2:", "--genes"]);
    assert_eq!(run("header\nAAAA\nCCCC\n", "--skip 1").stdout(), "AACC\nCCAA\n");
    run("header\nAAAA\nCCC\n", "--skip 1").assert_refused(&[":3:"]);
    Ok(())
}

fn rows_of_words_are_not_cut_between_letters() -> Outcome {
    let run = |flags: &str, text| Sandbox::new().run_with(&format!("crossover - --points 1 {flags}"), text);
    for text in [
        "True,False\nFalse,True\n",
        "TRUE FALSE\nFALSE TRUE\n",
        "[True, False]\n[False, True]\n",
        "red;tan\ntan;red\n",
    ] {
        run("", text).assert_refused(&["-:1", "--genes"]);
    }
    assert_eq!(run("--genes characters", "ab,cd\nef,gh\n").stdout(), "af,gh\neb,cd\n");
    assert_eq!(run("", "Hello, world\nJolly, moles\n").stdout(), "Holly, moles\nJello, world\n");
    Ok(())
}
