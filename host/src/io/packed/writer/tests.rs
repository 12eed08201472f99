//! However a dataset is cut, its chunks give the bytes of the whole.

use std::io::{self, Cursor};

use fastrand::Rng;

use super::PackedWriter;
use crate::io::chunk::{End, Place};
use crate::io::{Chunk, Dataset, Real, write_packed};

type Files = Vec<Vec<Vec<f32>>>;

fn dataset(first_file: usize, files: Files) -> Dataset<f32> {
    let names = (first_file..).take(files.len()).map(|file| "größe𝛑".chars().take(file * 4 % 7).collect());
    Dataset::new(names.collect(), files.into()).unwrap()
}

/// Cuts after each value, row and file for which `cuts` says so.
fn chunks(files: &Files, mut cuts: impl FnMut() -> bool) -> Vec<Chunk<Dataset<f32>>> {
    let (mut chunks, mut start, mut place) = (Vec::new(), Place::default(), Place::default());
    let mut cut = |part: &mut Files, next: Files, place: Place, end: End| {
        if end == End::Input || cuts() {
            chunks.push(Chunk { dataset: dataset(start.file, std::mem::replace(part, next)), start, end });
            start = place;
        }
    };
    let mut part = Files::new();
    for rows in files {
        part.push(Vec::new());
        for row in rows {
            part.last_mut().unwrap().push(Vec::new());
            for &value in row {
                part.last_mut().unwrap().last_mut().unwrap().push(value);
                place = Place { value: place.value + 1, column: place.column + 1, ..place };
                cut(&mut part, vec![vec![Vec::new()]], place, End::Value);
            }
            place = Place { row: place.row + 1, column: 0, ..place };
            cut(&mut part, vec![Vec::new()], place, End::Row);
        }
        place.file += 1;
        cut(&mut part, Vec::new(), place, End::File);
    }
    cut(&mut part, Vec::new(), place, End::Input);
    chunks
}

fn pack<'a>(
    mut writer: PackedWriter<f32>,
    chunks: impl IntoIterator<Item = &'a Chunk<Dataset<f32>>>,
) -> io::Result<Vec<u8>> {
    chunks.into_iter().try_for_each(|chunk| writer.push(chunk))?;
    let mut file = Cursor::new(Vec::new());
    writer.finish(&mut file).map(|()| file.into_inner())
}

fn whole(files: Files) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write_packed(&mut file, &dataset(0, files)).unwrap();
    file.into_inner()
}

#[test]
fn any_cuts_give_the_bytes_of_the_whole() {
    let mut random = Rng::with_seed(1);
    for case in 0..500 {
        let mut files = vec![Vec::new(); random.usize(..5)];
        for file in &mut files {
            for _ in 0..random.usize(..5) {
                let len = random.usize(..7);
                file.push(
                    (0..len)
                        .map(|_| if random.u32(..5) < case % 3 { f32::GAP } else { random.f32() })
                        .collect(),
                );
            }
        }
        let chunks = chunks(&files, || random.u32(..=case % 10) == 0);
        assert!(pack(PackedWriter::new(), &chunks).unwrap() == whole(files), "case {case}");
    }
    assert_eq!(pack(PackedWriter::new(), []).unwrap(), whole(Vec::new()));
}

#[test]
fn only_a_large_dataset_needs_the_folder() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(2));
    let missing = folder.path().join("missing");
    let small = vec![vec![vec![1.0; 1000]]];
    assert!(pack(PackedWriter::new_in(&missing), &chunks(&small, || false)).unwrap() == whole(small));

    let large = vec![(0..140_000).map(|row| vec![row as f32, f32::GAP, 1.0]).collect()];
    let chunks = chunks(&large, || random.u32(..50_000) == 0);
    assert!(pack(PackedWriter::new_in(folder.path()), &chunks).unwrap() == whole(large));
    let error = pack(PackedWriter::new_in(&missing), &chunks).unwrap_err().to_string();
    assert!(error.contains(&format!("a temporary file in {}", missing.display())), "{error}");
}

#[test]
fn chunks_that_do_not_make_a_whole_are_refused() {
    let chunks = chunks(&vec![vec![vec![1.0, 2.0]]], || true);
    for (order, cause) in [
        (&[1][..], "starts at file 0, row 0 and value 1, expected file 0, row 0 and value 0"),
        (&[0, 0], "push every chunk once, in order"),
        (&[0, 1, 3], "push every chunk once, in order"),
        (&[0, 1, 2, 3, 4, 4], "a chunk after the last one"),
        (&[0], "does not end file 0"),
        (&[0, 1, 2], "does not end file 0"),
    ] {
        let error = pack(PackedWriter::new(), order.iter().map(|&index| &chunks[index])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let (mut writer, mut named) = (PackedWriter::new(), chunks[0].clone());
    named.dataset = Dataset::new(vec!["a\0".into()], named.dataset.into_parts().1).unwrap();
    assert!(writer.push(&named).unwrap_err().to_string().contains("a packed name"));
    assert!(pack(writer, []).unwrap_err().to_string().contains("an earlier chunk"));
}
