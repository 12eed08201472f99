//! `warpline pack`

use warpline::io::{ElementType, Input, Real, TableReader};

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_folder_is_packed_with_its_names_rows_and_type,
            gaps_are_packed_with_their_places,
            packing_again_into_the_folder_gives_the_same_bytes,
            a_text_file_is_never_taken_for_the_output;
    ]
}

const FILES: [(&str, &str); 3] =
    [("runs/10.csv", "x;y\n1,5;2\n3\n"), ("runs/2.txt", "4 5 6\n"), ("runs/3.txt", "")];

fn a_folder_is_packed_with_its_names_rows_and_type() -> Outcome {
    let sandbox = Sandbox::with(FILES);
    for (flag, element) in [("", ElementType::F64), ("--dtype f32", ElementType::F32)] {
        sandbox.run(&format!("pack runs -o all.npz {flag}")).stdout();
        let mut packed = Input::path(sandbox.path("all.npz"));
        assert_eq!(packed.element_type()?, Some(element));
        let dataset = TableReader::new().read_files::<f64>([packed])?;
        assert_eq!(dataset.names(), ["runs/2.txt", "runs/3.txt", "runs/10.csv"]);
        assert_eq!(
            dataset.data().to_groups(),
            [vec![vec![4.0, 5.0, 6.0]], vec![], vec![vec![1.5, 2.0], vec![3.0]]]
        );
    }
    Ok(())
}

fn gaps_are_packed_with_their_places() -> Outcome {
    let sandbox = Sandbox::with([("a.csv", "1,2,3\n4,NA,6\n,8\nNA,NA\n9,nan,NA,NA\n"), ("b.csv", "5,,7\n")]);
    sandbox.run("pack a.csv b.csv --missing skip -o all.npz").stdout();
    let dataset = TableReader::new().keep_gaps(true).read_files::<f64>([sandbox.path("all.npz")])?;
    let spell = |value: &f64| if value.is_gap() { "_".into() } else { value.to_string() };
    let rows: Vec<String> =
        dataset.data().as_jagged().iter_rows().map(|row| row.iter().map(spell).collect()).collect();
    assert_eq!(rows, ["123", "4_6", "_8", "__", "9NaN__", "5_7"]);
    for per in ["row", "file", "column", "file-column", "all"] {
        let run =
            |files| sandbox.run(&format!("jagged {files} --per {per} --stats count,sum,argmax")).stdout();
        assert_eq!(run("all.npz"), run("a.csv b.csv --missing skip"), "{per}");
    }
    Ok(())
}

fn packing_again_into_the_folder_gives_the_same_bytes() -> Outcome {
    let sandbox = Sandbox::with(FILES);
    let piped = sandbox.run("pack runs -o -").stdout;
    for _ in 0..2 {
        sandbox.run("pack runs -o runs/all.npz").stdout();
        assert_eq!(sandbox.read("runs/all.npz"), piped);
    }
    Ok(())
}

fn a_text_file_is_never_taken_for_the_output() -> Outcome {
    let sandbox = Sandbox::with(FILES);
    assert_eq!(sandbox.run("pack -o runs/2.txt runs/3.txt").status, Some(2));
    assert_eq!(sandbox.read("runs/2.txt"), b"4 5 6\n");
    Ok(())
}
