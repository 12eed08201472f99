//! The `crossover` command's text. The first byte picks the lines to skip.

#![no_main]

#[allow(dead_code)]
#[path = "../../../host/src/bin/warpline/failure.rs"]
mod failure;
#[path = "../../../host/src/bin/warpline/crossover/text.rs"]
mod text;

use std::path::Path;

use warpline_fuzz::{checked, stream};

use self::text::Characters;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_first() else { return };
    let Ok(content) = checked(stream(bytes).read_to_string()) else { return };
    let skip = usize::from(choice % 4);
    let unix = content.replace("\r\n", "\n").replace('\r', "\n");
    let verdicts = |text| {
        (
            warpline::internal::looks_like_a_table(text),
            text::check_exact(Path::new("t"), text, None).is_ok(),
            text::check_no_words(Path::new("t"), text, skip).is_ok(),
        )
    };
    assert_eq!(verdicts(&content), verdicts(&unix));

    let read = chromosomes(&content, skip);
    assert_eq!(read, chromosomes(&unix, skip));
    if let Some(read) = read {
        let filled = |line: &&str| !line.trim().is_empty();
        assert!(read.iter().map(String::as_str).filter(filled).eq(unix.lines().skip(skip).filter(filled)));
        assert_eq!(chromosomes(&read.join("\n"), 0), Some(read));
    }
});

fn chromosomes(text: &str, skip: usize) -> Option<Vec<String>> {
    Some(match text::characters(Path::new("t"), text.into(), skip).ok()? {
        Characters::Ascii(genes) => {
            genes.iter_rows().map(|row| str::from_utf8(row).unwrap().into()).collect()
        }
        Characters::Unicode(genes) => genes
            .iter_rows()
            .map(|row| row.iter().map(|&gene| char::from_u32(gene).unwrap()).collect())
            .collect(),
    })
}
