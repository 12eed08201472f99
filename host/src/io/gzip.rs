//! Unpacks gzip, within a limit.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Take};

use flate2::bufread::GzDecoder;

use super::text::ByteSource;
use crate::error::bad_content;

pub(super) const MAGIC: &[u8] = b"\x1f\x8b";

/// The most that the format can expand: 258 bytes for two bits.
const MAX_POSSIBLE: u64 = 1032;

/// Compressed bytes read at a time.
const CHUNK: usize = 64 << 10;

/// How far compressed data may expand.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// The bytes that it may unpack to in any case.
    pub always: u64,
    /// Beyond those, so many times its own size.
    pub times: u64,
}

impl Limit {
    /// Only one short pattern over and over expands further.
    pub(super) const WIDE: Self = Self { always: 256 << 20, times: 500 };

    pub(super) fn allows(self, compressed: u64, unpacked: u64) -> bool {
        unpacked <= self.always.max(compressed.saturating_mul(self.times))
    }

    fn refusal(self) -> String {
        format!("it unpacks to more than {self}; to read it anyway, pipe it through `gzip -dc`")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MiB and {} times the file's size", self.always >> 20, self.times)
    }
}

/// Why a file of `compressed` bytes is not believed or not allowed to hold so many.
pub(super) fn refusal_to_unpack(compressed: u64, unpacked: u64) -> Option<String> {
    if unpacked > compressed.saturating_mul(MAX_POSSIBLE) {
        return Some(format!(
            "the file is cut short: it cannot unpack to the {unpacked} bytes that it claims"
        ));
    }
    (!Limit::WIDE.allows(compressed, unpacked)).then(|| Limit::WIDE.refusal())
}

/// The content of all members of a gzip stream, one after another.
pub(super) struct Gunzip {
    /// `None` at the end. The `Take` only counts.
    member: Option<GzDecoder<BufReader<Take<ByteSource>>>>,
    unpacked: u64,
    limit: Limit,
}

impl Gunzip {
    pub(super) fn new(source: ByteSource, limit: Limit) -> Self {
        let source = BufReader::with_capacity(CHUNK, source.take(u64::MAX));
        Self { member: Some(GzDecoder::new(source)), unpacked: 0, limit }
    }

    fn unpack(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !out.is_empty()) {
            let count = member.read(out)?;
            self.unpacked += count as u64;
            if !self.limit.allows(u64::MAX - member.get_ref().get_ref().limit(), self.unpacked) {
                return Err(bad_content(self.limit.refusal()));
            }
            if count > 0 {
                return Ok(count);
            }
            let more = skip_padding(member.get_mut())?;
            self.member = self.member.take().filter(|_| more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Skips the zeros with which some writers fill a block, and tells whether anything follows.
fn skip_padding(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}

impl Read for Gunzip {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.unpack(out).map_err(|cause| match cause.kind() {
            _ if cause.raw_os_error().is_some() => cause,
            io::ErrorKind::UnexpectedEof => bad_content("the gzip data is cut short; get a whole copy"),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                bad_content(format_args!("the gzip data is damaged ({cause}); get a sound copy"))
            }
            _ => cause,
        })
    }
}

#[test]
fn data_is_refused_only_past_both_bounds_of_the_limit() {
    let mut file = Vec::new();
    flate2::read::GzEncoder::new(&[0; 100_000][..], Default::default()).read_to_end(&mut file).unwrap();
    let unpack = |always, times| {
        io::copy(
            &mut Gunzip::new(Box::new(io::Cursor::new(file.clone())), Limit { always, times }),
            &mut io::sink(),
        )
    };
    let times = 100_000 / file.len() as u64;
    assert_eq!((unpack(100_000, 1).unwrap(), unpack(0, times + 1).unwrap()), (100_000, 100_000));
    assert!(unpack(99_999, times - 1).unwrap_err().to_string().contains("`gzip -dc`"));
}
