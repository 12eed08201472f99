//! Chunks, put together again by the places that they give.

use std::io::Cursor;
use std::sync::Mutex;

use warpline::Device;
use warpline::io::{Chunk, Dataset, PackedWriter, TableReader, Whole, write_packed};

use super::samples::{filler, gzipped, mixed_files};
use super::{BATCH, folder, stream};
use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            the_host_s_chunks_make_up_the_whole_and_keep_their_size,
            the_cuts_depend_on_neither_the_format_nor_the_threads,
            a_small_file_that_unpacks_to_a_lot_comes_in_chunks;
        every_device:
            a_device_s_chunks_make_up_the_whole,
            there_is_one_chunk_of_nothing_and_none_after_an_error;
    ]
}

type HostChunk = Chunk<Dataset<f64>>;

fn assert_make_up(chunks: &[HostChunk], whole: &Dataset<f64>, kept: Whole) -> Outcome {
    let (mut files, mut notes, mut writer) = (Vec::<Vec<Vec<f64>>>::new(), Vec::new(), PackedWriter::new());
    let (mut ends_file, mut ends_row) = (true, true);
    for (index, chunk) in chunks.iter().enumerate() {
        let (dataset, first) = (chunk.dataset(), files.len() - usize::from(!ends_file));
        let rows = files.get(first).map_or(&[][..], |rows| rows);
        let column = rows.last().filter(|_| !ends_row).map_or(0, Vec::len);
        let place = (chunk.first_file(), chunk.first_row() as usize, chunk.first_column() as usize);
        assert_eq!(place, (first, rows.len() - usize::from(!ends_row), column), "chunk {index}");
        assert_eq!(dataset.names(), &whole.names()[first..][..dataset.names().len()]);
        files.resize(first + dataset.names().len(), Vec::new());
        for (file, rows) in files[first..].iter_mut().zip(dataset.data().to_groups()) {
            for row in rows {
                match std::mem::replace(&mut ends_row, true) {
                    true => file.push(row),
                    false => file.last_mut().unwrap().extend(row),
                }
            }
        }
        notes.extend_from_slice(dataset.notes());
        writer.push(chunk)?;
        (ends_file, ends_row) = (chunk.ends_file(), chunk.ends_row());
        assert!((ends_row || kept == Whole::Nothing) && (ends_file || kept != Whole::Files));
        assert_eq!(chunk.is_last(), index + 1 == chunks.len());
    }
    assert!(files == whole.data().to_groups() && notes == whole.notes());
    let (mut packed, mut expected) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
    writer.finish(&mut packed)?;
    write_packed(&mut expected, whole)?;
    assert!(packed == expected);
    Ok(())
}

fn the_host_s_chunks_make_up_the_whole_and_keep_their_size() -> Outcome {
    let files = folder(mixed_files(20_000));
    let whole = TableReader::new().read_files([files.path()])?;
    for kept in [Whole::Nothing, Whole::Rows, Whole::Files] {
        for size in [0, 8, 9, 40, 1000, 7777, 30_000, 1 << 20] {
            let reader = TableReader::new().chunk_size(size).keep_whole(kept);
            let (mut source, mut chunks) = (reader.chunks([files.path()])?, Vec::new());
            while let Some(chunk) = source.next().transpose()? {
                chunks.push(chunk.clone());
                source.reuse(chunk);
            }
            assert_make_up(&chunks, &whole, kept)?;
            for data in chunks.iter().map(|chunk: &HostChunk| chunk.dataset().data()) {
                let is_one = match kept {
                    Whole::Files => data.iter_groups().filter(|rows| rows.len() > 0).count() == 1,
                    Whole::Rows => data.rows() == 1,
                    _ => data.rows() == 1 && 8 * data.values().len() <= size.max(8),
                };
                assert!(is_one || 8 * (data.values().len() + data.rows()) <= size, "{kept:?} {size}");
            }
        }
    }
    Ok(())
}

fn the_cuts_depend_on_neither_the_format_nor_the_threads() -> Outcome {
    let (files, mut packed) = (folder(mixed_files(2 * BATCH)), Cursor::new(Vec::new()));
    write_packed(&mut packed, &TableReader::new().read_files::<f64>([files.path()])?)?;
    let reader = TableReader::new().chunk_size(100_000).keep_whole(Whole::Nothing);
    let cuts = |input, threads| {
        let shape = |chunk: HostChunk| {
            (chunk.first_file(), chunk.first_row(), chunk.first_column(), chunk.ends_file())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            reader.chunks([input])?.map(|chunk| chunk.map(shape)).collect::<warpline::Result<Vec<_>>>()
        })
    };
    let expected = cuts(files.path().into(), 1)?;
    assert!(expected.len() > 20);
    assert_eq!((&cuts(files.path().into(), 7)?, &cuts(stream(packed.get_ref()), 3)?), (&expected, &expected));
    Ok(())
}

fn a_small_file_that_unpacks_to_a_lot_comes_in_chunks() -> Outcome {
    let line = format!("1 2{}\n", " ".repeat(1020));
    let files = folder([("gz", gzipped(line.repeat(6000) + "x\n")), ("", b"3".into())]);
    let chunks: Vec<_> = TableReader::new().chunk_size(24 * 1000).chunks::<f64>([files.path()])?.collect();
    assert!(
        chunks[..5]
            .iter()
            .all(|chunk| chunk.as_ref().is_ok_and(|chunk| chunk.dataset().data().rows() == 1000))
    );
    assert_refused(chunks.into_iter().last().unwrap(), &["0.gz:6001:1"]);
    Ok(())
}

fn a_device_s_chunks_make_up_the_whole(device: &Device) -> Outcome {
    let files = folder(mixed_files(BATCH));
    let whole = TableReader::new().read_files([files.path()])?;
    for kept in [Whole::Nothing, Whole::Rows, Whole::Files] {
        let reports = Mutex::new(Vec::new());
        let reader = TableReader::new().chunk_size(BATCH).keep_whole(kept);
        let reader = reader.progress(|read, total| reports.lock().unwrap().push((read, total)));
        let chunks = device.read_chunks(&reader, [files.path()])?.map(|chunk| chunk?.into_host());
        let chunks = chunks.collect::<warpline::Result<Vec<_>>>()?;
        assert!(chunks.len() > 3 && (kept != Whole::Nothing || chunks.iter().any(|chunk| !chunk.ends_row())));
        assert_make_up(&chunks, &whole, kept)?;
        let reports = reports.lock().unwrap();
        let &(read, total) = reports.last().unwrap();
        assert!(reports.is_sorted() && read + 100 > total.unwrap(), "{reports:?}");
    }
    Ok(())
}

fn there_is_one_chunk_of_nothing_and_none_after_an_error(device: &Device) -> Outcome {
    let (reader, empty) = (TableReader::new().chunk_size(BATCH / 8), tempfile::tempdir()?);
    let chunks: Vec<_> = device.read_chunks::<f32>(&reader, [empty.path()])?.collect();
    assert!(matches!(&chunks[..], [Ok(only)] if only.is_last() && only.dataset().data().groups() == 0));

    let inputs = [stream(filler(2 * BATCH, 3) + "x\n"), stream("1")];
    let mut chunks: Vec<_> = device.read_chunks::<f32>(&reader, inputs)?.collect();
    assert_refused(chunks.pop().unwrap(), &["t:", ":1: found `x`"]);
    assert!(!chunks.is_empty() && chunks.iter().all(Result::is_ok));
    Ok(())
}
