//! Archives that another writer made, right and wrong.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::error::Result;
use crate::io::npy::Header;
use crate::io::{Dataset, Input, TableReader};

fn read(file: Vec<u8>) -> Result<Dataset<f64>> {
    TableReader::new().keep_gaps(true).read_files([Input::stream("t", Cursor::new(file))])
}

fn npy(descr: &str, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    Header::write(&mut file, descr, shape).unwrap();
    [&file, data].concat()
}

fn integers(values: &[i64]) -> Vec<u8> {
    let data: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    npy("<i8", &[values.len()], &data)
}

fn places(places: &[[i64; 2]]) -> Option<Vec<u8>> {
    Some(npy("=i8", &[places.len(), 2], bytemuck::cast_slice(places)))
}

/// A compressed archive of one file with the rows `[7]` and `[8, 9]`, with one array changed or left out.
fn archive(changed: &str, content: Option<Vec<u8>>) -> Vec<u8> {
    let members = [
        ("values", integers(&[7, 8, 9])),
        ("row_offsets", integers(&[0, 1, 3])),
        ("file_offsets", integers(&[0, 2])),
        ("names", npy(">U1", &[1], b"\0\0\0a")),
        ("gap_places", npy("<i8", &[0, 2], &[])),
        ("version", integers(&[1])),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, usual) in members {
        if let Some(bytes) = if name == changed { content.clone() } else { Some(usual) } {
            zip.start_file(format!("{name}.npy"), SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn an_archive_from_another_writer_is_read() {
    assert_eq!(read(archive("", None)).unwrap().data().to_groups(), [[vec![7.0], vec![8.0, 9.0]]]);
}

#[test]
fn a_compressed_array_unpacks_to_16_mib_or_a_hundred_times_the_file() {
    let error =
        |len| read(archive("values", Some(npy("<f8", &[len], &vec![0; 8 * len])))).unwrap_err().to_string();
    // The array is read, and only then found not to fit the offsets.
    assert!(error((2 << 20) - 16).contains("`row_offsets`"));
    assert!(error(2 << 20).contains("`values`: it unpacks to 16777344 bytes"));
}

#[test]
fn a_wrong_array_is_refused_by_name() {
    let cases = [
        ("row_offsets", Some(integers(&[0, 4, 3])), "`row_offsets`: the row offsets decrease"),
        ("row_offsets", Some(integers(&[0, 1, 4])), "`row_offsets`: the row offsets overrun"),
        ("row_offsets", Some(integers(&[0, -1, 3])), "`row_offsets`: found -1"),
        ("file_offsets", Some(integers(&[0, 1])), "`file_offsets`: the group offsets end at 1"),
        ("file_offsets", Some(integers(&[0, 1, 2])), "`names`: found 1 names, expected 2"),
        ("names", Some(integers(&[0])), "`names`: found elements of type"),
        ("values", Some(npy("<f8", &[99_999_999], &[0; 24])), "`values`: the file is cut short"),
        ("gap_places", places(&[[1, 0], [0, 0]]), "`gap_places`: the places are out of order"),
        ("gap_places", places(&[[0, 0], [0, 0]]), "one is repeated"),
        ("gap_places", places(&[[2, 0]]), "`gap_places`: found row 2"),
        ("gap_places", places(&[[0, 2]]), "`gap_places`: found column 2 in row 0"),
        ("gap_places", Some(integers(&[0, 0])), "`gap_places`: found shape (2,)"),
        ("values", None, "`values`: it is missing"),
        ("version", Some(integers(&[2])), "found packed format version 2, expected 1; a newer warpline"),
    ];
    for (member, content, cause) in cases {
        let error = read(archive(member, content)).unwrap_err().to_string();
        assert!(error.starts_with("t: ") && error.contains(cause), "{error}");
    }
}
