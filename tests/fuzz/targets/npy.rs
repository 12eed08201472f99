//! `.npy` arrays, alone and as the only array of a `.npz`.

#![no_main]

use warpline::Pod;
use warpline::io::{ElementType, TableReader, read_npy_bits, write_npy, write_npy_bits};
use warpline_fuzz::{archive, bits, checked, on_one_thread, rows, stream};

libfuzzer_sys::fuzz_target!(|data: &[u8]| on_one_thread(|| {
    // With a line feed, the input is a header and data, and gets the right length put before it.
    let length = data.iter().position(|&byte| byte == b'\n').map(|end| (end as u16 + 1).to_le_bytes());
    let start = length.map_or(Vec::new(), |[low, high]| vec![1, 0, low, high]);
    check(&[b"\x93NUMPY", &start[..], data].concat());
}));

fn check(file: &[u8]) {
    let reader = TableReader::new();
    let dataset = checked(reader.read_files::<f64>([stream(file)]));
    let dataset_rows = dataset.as_ref().ok().map(rows);
    let zipped = checked(reader.read_files::<f64>([stream(archive([("a", file.to_vec())]))]));
    assert_eq!(zipped.as_ref().ok().map(rows), dataset_rows);
    if let Ok((planes, _)) = checked(reader.read_planes::<f64>(stream(file))) {
        assert_eq!(Some(planes.as_jagged().iter_rows().map(bits).collect()), dataset_rows);
    }
    let Ok((matrix, _)) = checked(reader.read_matrix::<f64>(stream(file))) else { return };
    let expected = bits(matrix.values());
    assert_eq!(bits(dataset.unwrap().data().values()), expected);

    let element = stream(file).element_type().unwrap().unwrap();
    let mut copies = [Vec::new(), Vec::new()];
    write_npy(&mut copies[0], &matrix).unwrap();
    match element.size() {
        1 => copy::<u8>(file, element, &mut copies[1]),
        2 => copy::<u16>(file, element, &mut copies[1]),
        4 => copy::<u32>(file, element, &mut copies[1]),
        _ => copy::<u64>(file, element, &mut copies[1]),
    }
    for copy in copies {
        let (again, _) = reader.read_matrix::<f64>(stream(copy)).unwrap();
        assert_eq!((again.rows(), bits(again.values())), (matrix.rows(), expected.clone()));
    }
    if let Ok((narrow, _)) = checked(reader.read_matrix::<f32>(stream(file))) {
        assert!(narrow.values().iter().zip(matrix.values()).all(|(a, b)| a.is_finite() == b.is_finite()));
    }
}

fn copy<T: Pod>(file: &[u8], element: ElementType, out: &mut Vec<u8>) {
    write_npy_bits(out, &read_npy_bits::<T>(stream(file)).unwrap(), element).unwrap();
}
