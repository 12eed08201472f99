//! `.npy` files, built here byte by byte.

use warpline::Matrix;
use warpline::io::{ElementType, Real, TableReader, read_npy_bits, write_npy};

use super::{assert_refused, rows, stream};
use crate::harness::{self, Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_value_too_large_for_f32_is_refused,
            every_version_type_and_byte_order_gives_the_same_numbers,
            a_large_array_in_fortran_order_is_transposed,
            every_name_for_a_type_is_known,
            every_float16_has_its_value,
            three_dimensions_give_rows_or_planes,
            rounded_integers_are_noted,
            a_written_matrix_reads_back,
            a_wrong_header_is_refused_before_anything_is_allocated,
            a_file_cut_anywhere_is_refused;
    ]
}

pub fn npy(version: u8, descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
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

fn every_name_for_a_type_is_known() -> Outcome {
    use ElementType::*;
    for (element, names) in [
        (Bool, "? |? b1 bool"),
        (I8, "b |b i1 int8 byte"),
        (U8, "B <u1 uint8 ubyte"),
        (I16, "<h int16 short"),
        (U16, ">H uint16"),
        (I32, "=i int32 intc"),
        (U32, "I uint32"),
        (I64, "<q int64 longlong"),
        (U64, "Q uint64"),
        (F16, "<e f2 float16 half"),
        (F32, "<f |f4 float32 single"),
        (F64, "<d d =f8 f08 float64 double float"),
    ] {
        for name in names.split(' ') {
            assert_eq!(
                stream("t", npy(1, name, false, "(0,)", &[])).element_type()?,
                Some(element),
                "{name}"
            );
        }
    }
    let (little, big, native) = (0.1_f64.to_le_bytes(), 0.1_f64.to_be_bytes(), 0.1_f64.to_ne_bytes());
    for (name, data) in [("<d", little), (">d", big), ("()>f8", big), (">()f8", big), ("double", native)] {
        assert_eq!(rows(&TableReader::new(), npy(1, name, false, "()", &data)), [[0.1]], "{name}");
    }
    Ok(())
}

fn every_float16_has_its_value() -> Outcome {
    let data: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_be_bytes).collect();
    let values = rows(&TableReader::new(), npy(1, ">f2", false, "(65536,)", &data)).concat();
    assert_eq!(values.len(), 65_536);
    for (bits, found) in (0_i32..).zip(values) {
        let (exponent, fraction) = (bits >> 10 & 31, f64::from(bits & 1023));
        let magnitude = match exponent {
            0 => fraction / f64::from(1 << 24),
            31 if fraction > 0.0 => {
                assert!(found.is_nan() && !found.is_gap(), "{bits:x}");
                continue;
            }
            31 => f64::INFINITY,
            _ => (1024.0 + fraction) * f64::from(1 << exponent) / f64::from(1 << 25),
        };
        assert_eq!(found.to_bits(), if bits < 0x8000 { magnitude } else { -magnitude }.to_bits(), "{bits:x}");
    }
    Ok(())
}

fn three_dimensions_give_rows_or_planes() -> Outcome {
    let reader = TableReader::new();
    for [planes, height, width] in
        [[2, 3, 4], [3, 1, 2], [1, 2, 2], [0, 2, 2], [2, 0, 3], [2, 2, 0], [7, 101, 99]]
    {
        for fortran in [false, true] {
            // Each element is its own place in the file.
            let place =
                |p, r, c| if fortran { p + planes * (r + height * c) } else { (p * height + r) * width + c };
            let row = |p, r| (0..width).map(|c| f64::from(place(p, r, c))).collect();
            let expected: Vec<Vec<Vec<_>>> =
                (0..planes).map(|p| (0..height).map(|r| row(p, r)).collect()).collect();
            let data: Vec<u8> = (0..planes * height * width).flat_map(u32::to_le_bytes).collect();
            let file = npy(1, "<u4", fortran, &format!("({planes}, {height}, {width})"), &data);
            assert_eq!(reader.read_planes::<f64>(stream("t", &file))?.0.to_groups(), expected);
            assert_eq!(rows(&reader, &file), expected.concat());
            harness::assert_refused(reader.read_matrix::<f64>(stream("t", &file)), &["two dimensions"]);
        }
    }
    let matrix = stream("t", npy(1, "|u1", false, "(1, 1)", &[7]));
    harness::assert_refused(reader.read_planes::<f64>(matrix), &["(1, 1)", "three dimensions"]);
    Ok(())
}

fn rounded_integers_are_noted() -> Outcome {
    let reader = TableReader::new();
    let signed =
        [1 << 24, (1 << 24) + 1, 1 << 53, (1 << 53) + 1, (1 << 53) + 2, -(1 << 53) - 1, i64::MIN, i64::MAX];
    let unsigned = [1 << 63, u64::MAX].map(|value| ("<u8", i128::from(value), value.to_le_bytes()));
    for (descr, value, data) in
        signed.map(|value| ("<i8", value.into(), value.to_le_bytes())).into_iter().chain(unsigned)
    {
        let input = || stream("t", npy(1, descr, false, "(1, 1)", &data));
        let (wide, (narrow, notes)) =
            (reader.read_files::<f64>([input()])?, reader.read_matrix::<f32>(input())?);
        assert_eq!((wide.data().values(), narrow.values()), (&[value as f64][..], &[value as f32][..]));
        for (notes, read) in [(wide.notes(), value as f64 as i128), (&notes, value as f32 as i128)] {
            assert_eq!(notes.len(), usize::from(read != value), "{value}");
            assert!(notes.iter().all(|note| note.to_string().contains(&format!("such as {value}"))));
        }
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
        (npy(1, "<f4", false, "(1, 1, 1, 1)", &[0; 4]), "three dimensions"),
        (npy(1, "<f4", false, "(1048577, 0, 1)", &[]), "rows that hold values"),
        (npy(1, "<f16", false, "(1,)", &[0; 16]), "<f16"),
        (npy(1, "<>f4", false, "(1,)", &[0; 4]), "<>f4"),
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
    harness::assert_refused(
        TableReader::new().read_matrix::<f32>(super::stream("a", &file)),
        &["a: ", "range of f32"],
    );
    assert_eq!(TableReader::new().read_matrix::<f64>(super::stream("a", &file))?.0.values()[1], 1e300);
    Ok(())
}
