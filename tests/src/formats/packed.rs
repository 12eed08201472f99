//! The packed `.npz` format.

use std::io::Cursor;

use warpline::io::{Dataset, ElementType, TableReader, write_packed};

use super::stream;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_dataset_reads_back_with_its_names_and_type,
            packed_files_join_text_in_the_order_given,
            no_changed_or_lost_byte_changes_the_data_unnoticed,
            a_failed_write_is_an_error;
    ]
}

fn sample() -> Dataset<f32> {
    let data = vec![vec![vec![1.5, 2.0], vec![]], vec![], vec![vec![3.0]]];
    Dataset::new(vec!["a.txt".into(), String::new(), "größe/𝛑.csv".into()], data.into()).unwrap()
}

fn packed(dataset: &Dataset<f32>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write_packed(&mut file, dataset).unwrap();
    file.into_inner()
}

fn a_dataset_reads_back_with_its_names_and_type() -> Outcome {
    for dataset in [sample(), Dataset::new(Vec::new(), Default::default())?] {
        let mut input = stream("t", packed(&dataset));
        assert_eq!(input.element_type()?, Some(ElementType::F32));
        assert_eq!(TableReader::new().read_files::<f32>([input])?, dataset);
    }
    Ok(())
}

fn packed_files_join_text_in_the_order_given() -> Outcome {
    let inputs = [stream("first", "9 8"), stream("t", packed(&sample())), stream("last", "7")];
    let dataset = TableReader::new().read_files::<f64>(inputs)?;
    assert_eq!(dataset.names(), ["first", "a.txt", "", "größe/𝛑.csv", "last"]);
    assert_eq!(dataset.data().values(), [9.0, 8.0, 1.5, 2.0, 3.0, 7.0]);
    assert_eq!(dataset.data().row_offsets(), [0, 2, 4, 4, 5, 6]);
    assert_eq!(dataset.data().group_offsets(), [0, 1, 3, 3, 4, 5]);
    Ok(())
}

fn no_changed_or_lost_byte_changes_the_data_unnoticed() -> Outcome {
    let file = packed(&sample());
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 0x10;
        for damaged in [&changed[..], &file[..at]] {
            match TableReader::new().read_files::<f32>([stream("t.npz", damaged)]) {
                Ok(dataset) => assert_eq!(dataset, sample(), "byte {at}"),
                Err(error) => assert!(error.to_string().starts_with("t.npz: "), "{error}"),
            }
        }
    }
    Ok(())
}

fn a_failed_write_is_an_error() -> Outcome {
    for room in (0..packed(&sample()).len()).step_by(50) {
        let error = write_packed(Cursor::new(&mut vec![0; room][..]), &sample()).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
    }
    Ok(())
}
