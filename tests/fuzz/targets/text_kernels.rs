//! The kernels that parse text, on the emulator, against the CPU's reader. The first three bytes pick the options.
//!
//! Under `cfg(fuzzing)` a piece has 512 bytes and the least batch 1024, so that short inputs have both kinds of cut.

#![no_main]

use std::io::Write;

use warpline::Device;
use warpline::io::{Dataset, Input, Real, TableReader};
use warpline_fuzz::{on_one_thread, stream, table_reader};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choices @ [_, mode, _], text)) = data.split_first_chunk() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(text).unwrap();
        let input = || if mode & 16 == 0 { file.path().into() } else { stream(text) };
        let reader = table_reader(choices).keep_gaps(mode & 32 != 0);
        on_one_thread(|| {
            if mode & 64 == 0 { check::<f64>(&reader, &input) } else { check::<f32>(&reader, &input) }
        });
    }
});

fn check<T: Real>(reader: &TableReader, input: &dyn Fn() -> Input) {
    let device = Device::emulator();
    // A batch takes a 64th of the memory.
    device.set_memory_limit(64 * 1024);
    let found = device.read_files::<T>(reader, [input()]).and_then(|dataset| dataset.into_host());
    if matches!(found, Err(warpline::Error::OutOfMemory { .. })) {
        return;
    }
    let all = |dataset: Dataset<T>| {
        let (labels, data) = ((dataset.header(0).to_vec(), dataset.notes().to_vec()), dataset.data());
        (labels, bytemuck::cast_slice::<T, u32>(data.values()).to_vec(), data.row_offsets().to_vec())
    };
    let [found, expected] =
        [found, reader.read_files([input()])].map(|read| read.map(all).map_err(|error| error.to_string()));
    assert_eq!(found, expected);
}
