//! Reading at any pace gives what a naive model of the file does.

use std::io::{Cursor, Read, Write};

use fastrand::Rng;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::ArrayRows;
use crate::error::Result;
use crate::io::text::{Choice, Options};
use crate::io::{Input, Missing, Real};

const ROOMS: [usize; 10] = [1, 4, 9, 16, 30, 64, 200, 1000, 5000, usize::MAX];
const METHODS: [CompressionMethod; 2] = [CompressionMethod::Stored, CompressionMethod::Deflated];

/// A row's cells, with `None` for a gap.
type Row = Vec<Option<f32>>;
type Files = Vec<(String, Vec<Row>)>;

/// Reads as a caller does that hands on all it gets, and checks the size of each part.
fn read(input: Input, options: &Options, room: usize) -> Result<(Files, Vec<String>)> {
    let mut reader = ArrayRows::open(input, options)?;
    let _: &(dyn Send + 'static) = &reader;
    let (mut files, mut notes, mut row) = (Files::new(), Vec::new(), Row::new());
    for call in 0.. {
        // What the caller has not handed on yet.
        let kept = call % 3;
        let (mut values, mut offsets) = (vec![9.0_f32; kept], Vec::from_iter(0..=kept as u64));
        let appended = reader.append(room, &mut values, &mut offsets)?;
        let bytes = 4 * (values.len() - kept) + 8 * (offsets.len() - 1 - kept);
        assert!(bytes <= room.saturating_add(12) && (bytes > 0 || call == 0 && appended.is_done), "{bytes}");
        assert!(appended.is_done || room < usize::MAX);
        notes.extend(appended.notes.iter().map(ToString::to_string));
        let mut starts = appended.files.into_iter().peekable();
        for index in kept..offsets.len() {
            while let Some((_, name)) = starts.next_if(|start| start.0 == index) {
                assert!(row.is_empty());
                files.push((name, Vec::new()));
            }
            let end = offsets.get(index + 1).map(|&end| end as usize);
            let cells = &values[offsets[index] as usize..end.unwrap_or(values.len())];
            row.extend(cells.iter().map(|&cell| (!cell.is_gap()).then_some(cell)));
            if end.is_some() {
                files.last_mut().unwrap().1.push(std::mem::take(&mut row));
            }
        }
        assert_eq!(starts.next(), None);
        if appended.is_done {
            break;
        }
    }
    assert!(row.is_empty());
    Ok((files, notes))
}

fn stream(file: &[u8]) -> Input {
    Input::stream("t", Cursor::new(file.to_vec()))
}

/// The refusal of `file`, which must be the same at any pace.
fn refusal(file: &[u8], options: &Options) -> String {
    let errors = ROOMS.map(|room| read(stream(file), options, room).unwrap_err().to_string());
    assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
    errors[0].clone()
}

fn npy(descr: &str, is_fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn integers(is_fortran: bool, shape: &[usize], values: &[i64]) -> Vec<u8> {
    npy("=i8", is_fortran, shape, bytemuck::cast_slice(values))
}

fn zip(members: &[(&str, Vec<u8>)], method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(format!("{name}.npy"), SimpleFileOptions::default().compression_method(method))
            .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzip(file: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(file, Default::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// A random array of small integers, and its rows.
fn array(random: &mut Rng, shape: &[usize], is_fortran: bool) -> (Vec<u8>, Vec<Row>) {
    let [planes, height, columns] = [&[1; 3], shape].concat()[shape.len()..].try_into().unwrap();
    let stored: Vec<u8> = (0..planes * height * columns).map(|_| random.u8(..100)).collect();
    let row = |row: usize| {
        let (plane, line) = (row / height, row % height);
        let place = |column| match is_fortran {
            true => plane + planes * (line + height * column),
            false => row * columns + column,
        };
        (0..columns).map(|column| Some(stored[place(column)].into())).collect()
    };
    let (descr, encode): (_, fn(u8) -> Vec<u8>) = match random.u8(..5) {
        0 => ("|u1", |x| vec![x]),
        1 => (">i2", |x| i16::from(x).to_be_bytes().into()),
        2 => ("<f4", |x| f32::from(x).to_le_bytes().into()),
        3 => ("<i8", |x| i64::from(x).to_le_bytes().into()),
        _ => (">f8", |x| f64::from(x).to_be_bytes().into()),
    };
    let data: Vec<u8> = stored.iter().flat_map(|&x| encode(x)).collect();
    (npy(descr, is_fortran, shape, &data), (0..planes * height).map(row).collect())
}

#[test]
fn an_array_gives_its_rows_in_either_order_from_any_container() {
    let (mut random, file) = (Rng::with_seed(1), tempfile::NamedTempFile::new().unwrap());
    for case in 0..400 {
        let side = |_| [random.usize(..4), random.usize(1..12), random.usize(1..12), 70][random.usize(..4)];
        let mut shape: Vec<_> = (0..[0, 1, 2, 2, 2, 3, 3, 3, 3][case % 9]).map(side).collect();
        if shape.iter().product::<usize>() > 6000 {
            shape[case % 3] = 1;
        }
        let (plain, rows) = array(&mut random, &shape, case % 4 > 0);
        let bytes = match case % 5 {
            0 | 1 => plain,
            2 => gzip(&plain),
            method => zip(&[("x", plain)], METHODS[method - 3]),
        };
        std::fs::write(&file, &bytes).unwrap();
        for room in ROOMS {
            let input = if random.u8(..4) == 0 { stream(&bytes) } else { file.path().into() };
            let expected = vec![(input.name().display().to_string(), rows.clone())];
            let found = read(input, &Options::default(), room).unwrap();
            assert!(found == (expected, Vec::new()), "case {case}, {shape:?}, room {room}");
        }
    }
}

#[test]
fn rounded_integers_get_one_note_and_an_overflow_is_refused() {
    let values: Vec<i64> = (0..600).map(|index| (1 << 30) + index * 7 % 100).collect();
    for (is_fortran, example) in [(false, values[599]), (true, (1 << 30) + 99)] {
        for room in ROOMS {
            let file = integers(is_fortran, &[20, 30], &values);
            let notes = read(stream(&file), &Options::default(), room).unwrap().1;
            assert!(notes.len() == 1 && notes[0].contains(&format!("such as {example};")), "{notes:?}");
        }
    }
    let file = npy("=f8", false, &[3], bytemuck::cast_slice(&[1.0, 1e300, 2.0]));
    assert!(refusal(&file, &Options::default()).contains("outside the range of f32"));
}

#[test]
fn a_checksum_is_compared_in_either_order() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (is_fortran, shape) in [(false, [40, 9]), (true, [3, 4]), (true, [40, 9]), (true, [20, 90])] {
        let plain = array(&mut Rng::with_seed(2), &shape, is_fortran).0;
        let (mut stored, mut gzipped) = (zip(&[("x", plain.clone())], METHODS[0]), gzip(&plain));
        let end = memchr::memmem::find(&stored, &plain).unwrap() + plain.len();
        stored[end - 1] ^= 1;
        assert!(refusal(&stored, &Options::default()).contains("Invalid checksum"));
        let checksum = gzipped.len() - 8;
        gzipped[checksum] ^= 1;
        std::fs::write(&file, gzipped).unwrap();
        for room in ROOMS {
            let error = read(file.path().into(), &Options::default(), room).unwrap_err();
            assert!(error.to_string().contains("the gzip data is damaged"), "{error}");
        }
    }
}

fn random_files(random: &mut Rng) -> Files {
    let mut files =
        Files::from_iter(('a'..='z').take(random.usize(..6)).map(|name| (name.into(), Vec::new())));
    let gaps = random.u8(..4);
    for (_, rows) in &mut files {
        for _ in 0..[0, random.usize(..4), random.usize(..12)][random.usize(..3)] {
            let len = [0, random.usize(..6), random.usize(..30)][random.usize(..3)];
            rows.push((0..len).map(|_| (random.u8(..4) >= gaps).then(|| random.u8(..20).into())).collect());
        }
    }
    files
}

/// The arrays of a packed file. Its places are in Fortran order if asked, as `numpy.argwhere` gives them.
fn members(files: &Files, is_fortran: bool) -> Vec<(&'static str, Vec<u8>)> {
    let (mut values, mut row_offsets, mut file_offsets) = (Vec::new(), vec![0], vec![0]);
    let mut places = Vec::new();
    for (_, rows) in files {
        for row in rows {
            let index = row_offsets.len() as i64 - 1;
            places
                .extend((0..).zip(row).filter(|(_, cell)| cell.is_none()).map(|(column, _)| [index, column]));
            values.extend(row.iter().flatten().copied());
            row_offsets.push(values.len() as i64);
        }
        file_offsets.push(row_offsets.len() as i64 - 1);
    }
    let by_column =
        Vec::from_iter([0, 1].iter().flat_map(|&axis| places.iter().map(move |place| place[axis])));
    let stored = if is_fortran { &by_column } else { places.as_flattened() };
    let names: Vec<u32> = files.iter().flat_map(|(name, _)| name.chars().map(u32::from)).collect();
    vec![
        ("version", integers(false, &[], &[1])),
        ("names", npy("=U1", false, &[names.len()], bytemuck::cast_slice(&names))),
        ("file_offsets", integers(false, &[file_offsets.len()], &file_offsets)),
        ("row_offsets", integers(false, &[row_offsets.len()], &row_offsets)),
        ("gap_places", integers(is_fortran, &[places.len(), 2], stored)),
        ("values", npy("=f4", false, &[values.len()], bytemuck::cast_slice::<f32, _>(&values))),
    ]
}

/// What the options leave of `files`, or words of the refusal.
fn model(mut files: Files, options: &Options) -> Result<Files, String> {
    let ranges = Vec::from_iter(options.columns.iter().map(|choice| choice.numbers().unwrap()));
    let widest = files.iter().flat_map(|file| &file.1).map(Vec::len).max().unwrap_or(0);
    if let Some(range) = ranges.iter().find(|range| (1..=*range.start()).contains(&widest)) {
        return Err(format!("found no column {}; the columns are 0 to {}", range.start(), widest - 1));
    }
    for (index, row) in files.iter_mut().flat_map(|file| &mut file.1).enumerate() {
        let mut columns = Vec::from_iter((0..row.len()).filter(|_| ranges.is_empty()));
        for range in &ranges {
            columns.extend(
                range.clone().take_while(|&column| column < row.len() || range.start() == range.end()),
            );
        }
        while columns.pop_if(|column| *column >= row.len()).is_some() {}
        let cell = |column: usize| match (row.get(column), options.missing) {
            (Some(&cell), _) if cell.is_none_or(|cell| !options.missing_values.contains(&cell.into())) => {
                Ok(cell)
            }
            (_, Missing::Skip) => Ok(None),
            (_, Missing::Nan) => Ok(Some(f32::NAN)),
            (_, Missing::Refuse) => Err(format!("row {index} has no value in column {column};")),
        };
        *row = columns.into_iter().map(cell).collect::<Result<_, _>>()?;
        row.retain(|cell| cell.is_some() || options.keep_gaps);
    }
    Ok(files)
}

#[test]
fn gaps_columns_and_marks_apply_at_any_pace() {
    let mut random = Rng::with_seed(3);
    for case in 0..900 {
        let (file, files) = if case % 4 == 0 {
            let shape = [random.usize(..9), random.usize(..20)];
            let (file, rows) = array(&mut random, &shape, case % 8 == 0);
            (file, vec![("t".into(), rows)])
        } else {
            let files = random_files(&mut random);
            (zip(&members(&files, random.bool()), METHODS[case % 2]), files)
        };
        let lists = ["", "", "", "0", "2,0", "1-", "7,0-2,9", "9,8,1,1,3-", "25,0"];
        let options = Options {
            keep_gaps: random.bool(),
            missing: [Missing::Skip, Missing::Nan, Missing::Refuse][random.usize(..3)],
            missing_values: (0..[0, 0, 1, 15][random.usize(..4)]).map(f64::from).collect(),
            columns: random.choice(lists).unwrap().split_terminator(',').map(Choice::parse).collect(),
            ..Options::default()
        };
        match model(files, &options) {
            Ok(expected) => ROOMS.into_iter().for_each(|room| {
                let found = read(stream(&file), &options, room).unwrap().0;
                // As text, NaN equals itself.
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "case {case}, room {room}");
            }),
            Err(cause) => assert!(refusal(&file, &options).contains(&cause), "case {case}: {cause}"),
        }
    }
}

/// One file of twelve rows with two values and a gap each.
fn sample() -> Files {
    vec![("a".into(), vec![vec![Some(1.0), None, Some(2.0)]; 12])]
}

#[test]
fn wrong_offsets_and_places_are_refused_at_any_pace() {
    let ends = |changes: &[(usize, i64)]| {
        let mut offsets = Vec::from_iter((0..=24).step_by(2));
        changes.iter().for_each(|&(index, offset)| offsets[index] = offset);
        (3, integers(false, &[13], &offsets))
    };
    let places = |last: &[[i64; 2]]| {
        let all = [&[[0, 0], [1, 2], [2, 1]], last].concat();
        (4, integers(false, &[all.len(), 2], all.as_flattened()))
    };
    for ((member, content), cause) in [
        ((3, integers(false, &[0], &[])), "`row_offsets`: the row offsets are empty"),
        (ends(&[(0, 1)]), "`row_offsets`: the row offsets start at 1"),
        (ends(&[(8, 13)]), "decrease: row 7 starts at 14 and ends at 13"),
        (ends(&[(3, 99)]), "decrease: row 3 starts at 99 and ends at 8"),
        (ends(&[(11, 30), (12, 31)]), "overrun: they end at 31, past the 24 values"),
        (ends(&[(12, 23)]), "end at 23 and leave out some of the 24 values"),
        (ends(&[(2, 1), (10, -1)]), "`row_offsets`: found -1"),
        ((2, integers(false, &[2], &[0, 13])), "`file_offsets`: the group offsets overrun"),
        (places(&[[9, 1], [9, 1]]), "`gap_places`: the places are out of order"),
        (places(&[[5, 7], [9, 0], [8, 0]]), "`gap_places`: the places are out of order"),
        (places(&[[9, 0], [9, 4], [9, 6], [10, 0]]), "found column 6 in row 9, which has 5 cells"),
        (places(&[[12, 0]]), "found row 12, expected one of the 12 rows"),
        (places(&[[11, 0], [11, -2]]), "`gap_places`: found -2"),
    ] {
        let mut members = members(&sample(), false);
        members[member].1 = content;
        for method in METHODS {
            let error = refusal(&zip(&members, method), &Options { keep_gaps: true, ..Options::default() });
            assert!(error.contains(cause), "{error}");
        }
    }
}

#[test]
fn a_changed_byte_of_a_packed_file_is_refused_at_any_pace() {
    let options = Options { keep_gaps: true, ..Options::default() };
    let members = members(&sample(), false);
    let file = zip(&members, METHODS[0]);
    for (name, content) in &members {
        let start = memchr::memmem::find(&file, content).unwrap();
        for at in memchr::memchr(b'\n', content).unwrap() + 1..content.len() {
            let mut changed = file.clone();
            changed[start + at] ^= 1 << (at % 8);
            assert_eq!(refusal(&changed, &options), format!("t: array `{name}`: damaged: Invalid checksum"));
        }
    }
    let file = zip(&members, METHODS[1]);
    for at in 4..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 0x10;
        let results = [1, 64, usize::MAX].map(|room| read(stream(&changed), &options, room).ok());
        assert!(results.iter().all(|result| *result == results[0]), "byte {at}");
    }
}
