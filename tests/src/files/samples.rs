//! Seeded tables, in the forms in which programs and people write them.

use std::fmt::Write as _;
use std::io::Write as _;

use fastrand::Rng;
use warpline::io::{Dataset, write_npy, write_packed};
use warpline::{Jagged3, Matrix};

/// Adds a finite number in one of many spellings, which fits an `f32` if it must.
pub fn push_number(text: &mut String, random: &mut Rng, fits_f32: bool) {
    let (bits, exponent) =
        (random.u64(..), if fits_f32 { random.i32(-70..18) } else { random.i32(-350..288) });
    let float = match fits_f32 {
        true => f32::from_bits(bits as u32 % 0x7f00_0000).into(),
        false => f64::from_bits(bits % (0x7fe << 52)),
    };
    text.push_str(["", "", "-", "+"][random.usize(..4)]);
    let written = match random.u8(..10) {
        0 => write!(text, "{}", bits >> random.u32(11..64)),
        1 => write!(text, "{}.{:06}", bits % 1000, bits / 1000 % 1_000_000),
        2 => write!(text, "{}", random.f64()),
        3 | 4 => write!(text, "{float:e}"),
        5 => write!(text, "{float:.*E}", random.usize(..22)),
        6 | 7 => write!(text, "{}e{exponent:+}", bits >> random.u32(..64)),
        8 => write!(text, "{}.{}e{exponent}", bits >> random.u32(..64), random.u64(..)),
        _ => write!(text, ".{:019}", bits >> random.u32(..64)),
    };
    written.unwrap();
}

/// How a table is written.
#[derive(Clone, Copy)]
pub struct Style {
    pub separator: &'static str,
    pub line_end: &'static str,
    pub has_decimal_comma: bool,
}

impl Style {
    pub fn random(random: &mut Rng) -> Self {
        let separator = [",", ", ", ";", " ; ", "\t", " ", "   "][random.usize(..7)];
        let has_decimal_comma = separator.contains([';', '\t']) && random.bool();
        Self { separator, line_end: ["\n", "\r\n"][random.usize(..2)], has_decimal_comma }
    }

    /// Rows of these lengths.
    pub fn table(self, random: &mut Rng, lengths: impl IntoIterator<Item = usize>) -> String {
        let mut text = String::new();
        for length in lengths {
            for column in 0..length {
                text.push_str(if column > 0 { self.separator } else { "" });
                push_number(&mut text, random, true);
            }
            text.push_str(self.line_end);
        }
        if self.has_decimal_comma { text.replace('.', ",") } else { text }
    }
}

/// At least `bytes` of lines of `columns` long numbers, quickly. No two of the first hundred thousand lines are alike.
pub fn filler(bytes: usize, columns: usize) -> String {
    let (mut text, rest) = (String::new(), ",0.333333333333333314829616256247".repeat(columns - 1));
    while text.len() < bytes {
        writeln!(text, "{}.25{rest}", text.len()).unwrap();
    }
    text
}

pub fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn npy(rows: usize, columns: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let values = crate::random::floats(7, rows * columns);
    write_npy(&mut file, &Matrix::from_vec(rows, columns, values).unwrap()).unwrap();
    file
}

/// Files of every format, some empty, some larger than a batch, and some with a row that is.
pub fn mixed_files(scale: usize) -> Vec<(&'static str, Vec<u8>)> {
    let (mut random, mut packed) = (Rng::with_seed(1), std::io::Cursor::new(Vec::new()));
    let groups =
        Jagged3::from(vec![vec![], vec![vec![1.0, 2.0], vec![], vec![3.0; 900]], vec![vec![4.0]], vec![]]);
    write_packed(&mut packed, &Dataset::new(["a", "b", "c", "d"].map(Into::into).into(), groups).unwrap())
        .unwrap();
    let mut small = || Style::random(&mut random).table(&mut random, [3, 0, 7, 1, 4]).into_bytes();
    let utf16 = format!("\u{feff}{}", filler(3000, 2)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("", Vec::new()),
        ("", small()),
        ("", format!("x,y,z\n{}", filler(scale * 7 / 5, 3)).into()),
        ("", b"only,a,header\n".into()),
        ("npz", packed.into_inner()),
        ("gz", gzipped(small())),
        ("", format!("1,2\n{}3,4,5\n", filler(1, scale / 14)).into()),
        ("npy", npy(1, scale / 6)),
        ("", utf16),
        ("", format!("# remark\n{}# another\n5\n", filler(scale / 4, 2)).into()),
        ("gz", gzipped(filler(scale / 3, 40))),
        ("", npy(scale / 50, 3)),
        ("", small()),
        ("", Vec::new()),
    ]
}
