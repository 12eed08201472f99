//! `.npy` files, built here byte by byte.

use warpline::Matrix;
use warpline::io::{ElementType, TableReader, read_npy_bits, write_npy};

use super::{assert_refused, rows, stream};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_value_too_large_for_f32_is_refused,
            every_version_type_and_byte_order_gives_the_same_numbers,
            a_large_array_in_fortran_order_is_transposed,
            a_written_matrix_reads_back,
            a_wrong_header_is_refused_before_anything_is_allocated,
            a_file_cut_anywhere_is_refused;
    ]
}

pub(super) fn npy(version: u8, descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let length = (header.len() as u32).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), data]
        .concat()
}

fn every_version_type_and_byte_order_gives_the_same_numbers() -> Outcome {
    let values = [1_i8, 0, -3, 4, 5, 6];
    let arrays = [
        ("<f4", values.map(|x| f32::from(x).to_le_bytes()).concat()),
        (">f8", values.map(|x| f64::from(x).to_be_bytes()).concat()),
        ("|i1", values.map(i8::to_le_bytes).concat()),
        (">i2", values.map(|x| i16::from(x).to_be_bytes()).concat()),
        ("<i4", values.map(|x| i32::from(x).to_le_bytes()).concat()),
        (">i8", values.map(|x| i64::from(x).to_be_bytes()).concat()),
    ];
    for (version, (descr, data)) in (1..=3).cycle().zip(arrays) {
        let read = |fortran, shape| rows(&TableReader::new(), npy(version, descr, fortran, shape, &data));
        assert_eq!(read(false, "(2, 3)"), [[1.0, 0.0, -3.0], [4.0, 5.0, 6.0]], "{descr}");
        assert_eq!(read(true, "(2, 3)"), [[1.0, -3.0, 5.0], [0.0, 4.0, 6.0]], "{descr}");
        assert_eq!(read(false, "(6,)"), [values.map(f64::from)], "{descr}");
    }
    assert_eq!(rows(&TableReader::new(), npy(1, "|b1", false, "(2,)", &[1, 0])), [[1.0, 0.0]]);
    assert_eq!(rows(&TableReader::new(), npy(1, "<u2", false, "()", &[255, 255])), [[65535.0]]);
    assert_eq!(rows(&TableReader::new(), npy(1, "<f8", true, "(2, 0)", &[])), [[0.0; 0]; 2]);
    Ok(())
}

fn a_large_array_in_fortran_order_is_transposed() -> Outcome {
    for (height, width) in [(301_u32, 997), (100_003, 3), (3, 100_003)] {
        let data: Vec<u8> =
            (0..height * width).flat_map(|i| (i % height * width + i / height).to_be_bytes()).collect();
        let mut input = stream("t", npy(1, ">u4", true, &format!("({height}, {width})"), &data));
        assert_eq!(input.element_type()?, Some(ElementType::U32));
        let matrix = read_npy_bits::<u32>(input)?;
        assert!(matrix.rows() == height as usize && matrix.values().iter().copied().eq(0..height * width));
    }
    Ok(())
}

fn a_written_matrix_reads_back() -> Outcome {
    let matrix = Matrix::from_vec(2, 3, vec![0.1_f32, -0.0, f32::MAX, 1e-42, 5.0, 6.0])?;
    let mut file = Vec::new();
    write_npy(&mut file, &matrix)?;
    assert_eq!(TableReader::new().read_matrix::<f32>(stream("t", file))?, (matrix, Vec::new()));
    Ok(())
}

fn a_wrong_header_is_refused_before_anything_is_allocated() -> Outcome {
    let cases = [
        (npy(1, "<f8", false, "(1000000, 1000000)", &[0; 8]), "cut short"),
        (npy(1, "<f8", false, "(4294967296, 4294967296)", &[]), "shape (4294967296, 4294967296)"),
        (npy(1, "<f8", false, "(1000000000000, 0)", &[]), "shape (1000000000000, 0)"),
        (npy(1, "<f4", false, "(1,)", &[0; 8]), "more follows"),
        (npy(1, "<f4", false, "(1, 1, 1)", &[0; 4]), "two dimensions"),
        (npy(1, "<c8", false, "(1,)", &[0; 8]), "<c8"),
        (npy(1, "|O", false, "(1,)", &[0; 8]), "|O"),
        (npy(4, "<f4", false, "(1,)", &[0; 4]), "version 4"),
        (npy(1, "<f4", false, "(one,)", &[0; 4]), "header is damaged"),
    ];
    for (file, cause) in cases {
        assert_refused(&TableReader::new(), file, "t", cause);
    }
    Ok(())
}

fn a_file_cut_anywhere_is_refused() -> Outcome {
    let file = npy(2, "<f4", false, "(2, 2)", &[0; 16]);
    for length in 0..file.len() {
        let error = TableReader::new().read_matrix::<f32>(stream("t.npy", &file[..length])).unwrap_err();
        assert!(error.to_string().starts_with("t.npy: the file is cut short"), "{error}");
    }
    Ok(())
}

fn a_value_too_large_for_f32_is_refused() -> Outcome {
    let file = npy(1, "<f8", false, "(1, 2)", bytemuck::cast_slice(&[f64::INFINITY, 1e300]));
    crate::harness::assert_refused(
        TableReader::new().read_matrix::<f32>(super::stream("a", &file)),
        &["a: ", "range of f32"],
    );
    assert_eq!(TableReader::new().read_matrix::<f64>(super::stream("a", &file))?.0.values()[1], 1e300);
    Ok(())
}
