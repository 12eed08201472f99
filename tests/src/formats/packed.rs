//! The packed `.npz` format.

use std::io::{Cursor, Read, Write};

use warpline::io::{Dataset, ElementType, Real, TableReader, write_packed};

use super::{assert_refused, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_dataset_reads_back_with_its_names_and_type,
            packed_files_join_text_in_the_order_given,
            no_changed_or_lost_byte_changes_the_data_unnoticed,
            a_file_of_version_1_is_read,
            the_writer_still_gives_the_arrays_of_version_1,
            gaps_are_kept_beside_the_arrays_of_version_1,
            a_later_version_is_refused,
            a_name_that_would_not_read_back_is_not_written,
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

/// What `warpline pack` wrote in release 0.1.0. Users have such files, so this one must never change.
const VERSION_1: &[u8] = include_bytes!("../../releases/fdeb16f/packed-version-1.npz");

fn content_of_version_1() -> Dataset<f64> {
    let names = ["a.txt", "empty.txt", "größe/𝛑.csv"].map(String::from).into();
    let files =
        vec![vec![vec![1.5, -2.0, 0.1], vec![], vec![1e300]], vec![], vec![vec![f64::NEG_INFINITY, 5e-324]]];
    Dataset::new(names, files.into()).unwrap()
}

fn a_file_of_version_1_is_read() -> Outcome {
    let mut input = stream("t", VERSION_1);
    assert_eq!(input.element_type()?, Some(ElementType::F64));
    assert_eq!(TableReader::new().read_files::<f64>([input])?, content_of_version_1());
    let keeping = TableReader::new().keep_gaps(true);
    assert_eq!(keeping.read_files::<f64>([stream("t", VERSION_1)])?, content_of_version_1());
    Ok(())
}

/// The name and the bytes of each member of an archive.
fn members(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let count = zip.len();
    let member = |index| {
        let (mut member, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(member.name_raw()).into_owned(), bytes)
    };
    (0..count).map(member).collect()
}

fn the_writer_still_gives_the_arrays_of_version_1() -> Outcome {
    let mut file = Cursor::new(Vec::new());
    write_packed(&mut file, &content_of_version_1())?;
    assert_eq!(members(file.get_ref()), members(VERSION_1));
    Ok(())
}

fn gaps_are_kept_beside_the_arrays_of_version_1() -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let bits = |dataset: Dataset<f32>| dataset.into_parts().1.map(f32::to_bits).to_groups();
    for _ in 0..200 {
        let mut files = vec![vec![vec![f32::GAP]]];
        files.resize(random.usize(1..4), Vec::new());
        for file in &mut files {
            for _ in 0..random.usize(..4) {
                let len = random.usize(..6);
                file.push((0..len).map(|_| [f32::GAP, f32::NAN, random.f32()][random.usize(..3)]).collect());
            }
        }
        let open = Dataset::new(vec!["a".into(); files.len()], files.clone().into())?;
        files.iter_mut().flatten().for_each(|row| row.retain(|value| !value.is_gap()));
        let closed = Dataset::new(open.names().into(), files.into())?;

        let file = packed(&open);
        let read =
            |keep| TableReader::new().keep_gaps(keep).read_files([stream("t", &file), stream("t", &file)]);
        let mut arrays = members(&file);
        arrays.retain(|(name, _)| name != "gap_places.npy");
        assert_eq!(arrays, members(&packed(&closed)));
        assert_eq!(bits(read(true)?), vec![bits(open); 2].concat());
        assert_eq!(bits(read(false)?), vec![bits(closed); 2].concat());
    }
    Ok(())
}

fn a_later_version_is_refused() -> Outcome {
    // Nothing but the version can be counted on in a later format.
    let (name, mut version) = members(VERSION_1).remove(0);
    *version.last_chunk_mut().unwrap() = 2_i64.to_le_bytes();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default())?;
    zip.write_all(&version)?;
    let cause = "found packed format version 2, expected 1; a newer warpline may read it";
    assert_refused(&TableReader::new(), zip.finish()?.into_inner(), "t", cause);
    Ok(())
}

fn a_name_that_would_not_read_back_is_not_written() -> Outcome {
    let named = |name: String| Dataset::<f32>::new(vec![name], vec![vec![vec![1.0]]].into());
    let longest = named("é".repeat(65_536))?;
    assert_eq!(TableReader::new().read_files::<f32>([stream("t", packed(&longest))])?, longest);
    for name in ["é".repeat(65_537), "a\0b".into()] {
        let mut file = Cursor::new(Vec::new());
        let error = write_packed(&mut file, &named(name)?).unwrap_err();
        assert!(error.to_string().contains("a packed name") && file.get_ref().is_empty(), "{error}");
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
