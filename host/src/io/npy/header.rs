//! The header of a `.npy` file: a magic string, a version, and a Python dictionary.

use std::io::{self, Read, Write};

use super::descr::kind_and_size;
use crate::io::ElementType;

pub(in crate::io) const MAGIC: &[u8] = b"\x93NUMPY";

/// The longest dictionary that is read. One for plain numbers takes about a hundred bytes.
const MAX_DICTIONARY: u32 = 1 << 20;

/// NumPy's own limit.
const MAX_DIMENSIONS: usize = 64;

/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

#[derive(Debug, PartialEq)]
pub(in crate::io) struct Header {
    /// NumPy's code for the element type, such as `<f8`.
    pub descr: String,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
}

impl Header {
    /// Reads a header, and gives its length in bytes too.
    pub(super) fn read(reader: &mut dyn Read) -> io::Result<(Self, u64)> {
        let fault = |message: &str| io::Error::new(io::ErrorKind::InvalidData, message);
        let mut start = [0; 8];
        reader.read_exact(&mut start)?;
        let length_bytes = match start.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            Some(_) => return Err(fault(&format!("found .npy version {}, expected 1 to 3", start[6]))),
            None => return Err(fault("it does not start as a .npy file does")),
        };
        let mut length = [0; 4];
        reader.read_exact(&mut length[..length_bytes])?;
        let length = u32::from_le_bytes(length);
        if length > MAX_DICTIONARY {
            return Err(fault(&format!(
                "found a header of {length} bytes, expected at most {MAX_DICTIONARY}"
            )));
        }
        let mut dictionary = vec![0; length as usize];
        reader.read_exact(&mut dictionary)?;
        let dictionary = String::from_utf8_lossy(&dictionary);
        match Self::parse(&dictionary) {
            Some(header) if header.shape.len() > MAX_DIMENSIONS => {
                Err(fault(&format!("found {} dimensions, expected at most three", header.shape.len())))
            }
            Some(header) => Ok((header, (start.len() + length_bytes) as u64 + u64::from(length))),
            None if dictionary.contains("[(") => {
                Err(fault("found records with named fields, expected numbers"))
            }
            None => Err(fault("the header is damaged: expected descr, fortran_order and shape")),
        }
    }

    pub(super) fn element_type(&self) -> Option<ElementType> {
        kind_and_size(&self.descr).and_then(|(kind, size)| ElementType::from_kind(kind, size))
    }

    fn parse(dictionary: &str) -> Option<Self> {
        let mut rest = dictionary.trim().strip_prefix('{')?.strip_suffix('}')?.trim();
        let (mut descr, mut fortran_order, mut shape) = (None, None, None);
        while !rest.is_empty() {
            let (key, after) = string(rest)?;
            let value = after.trim_start().strip_prefix(':')?.trim_start();
            let after = match key {
                "descr" => {
                    let (code, after) = string(value)?;
                    descr = Some(code.to_owned());
                    after
                }
                "fortran_order" => {
                    fortran_order = Some(value.starts_with("True"));
                    value.strip_prefix("True").or(value.strip_prefix("False"))?
                }
                "shape" => {
                    let (sizes, after) = value.strip_prefix('(')?.split_once(')')?;
                    // Python 2 ends a long integer with `L`.
                    let sizes =
                        sizes.trim().split_terminator(',').map(|size| size.trim().trim_end_matches('L'));
                    shape = Some(sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?);
                    after
                }
                _ => return None,
            };
            rest = after.trim_start();
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        Some(Self { descr: descr?, fortran_order: fortran_order?, shape: shape? })
    }

    /// Writes a version 1 header for an array in C order.
    pub(in crate::io) fn write(out: &mut dyn Write, descr: &str, shape: &[usize]) -> io::Result<()> {
        let shape = tuple(shape);
        let dictionary = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
        let prefix = MAGIC.len() + 4;
        let width = (prefix + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - prefix - 1;
        out.write_all(MAGIC)?;
        out.write_all(&[1, 0])?;
        out.write_all(&(width as u16 + 1).to_le_bytes())?;
        out.write_all(format!("{dictionary:width$}\n").as_bytes())
    }
}

/// A shape as Python writes it.
pub(super) fn tuple(shape: &[impl ToString]) -> String {
    let sizes: Vec<_> = shape.iter().map(ToString::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}

/// The quoted string that `text` starts with, and what follows it.
fn string(text: &str) -> Option<(&str, &str)> {
    // Python 2 marks a Unicode string.
    let text = text.strip_prefix('u').unwrap_or(text);
    let quote = text.chars().next().filter(|first| matches!(first, '\'' | '"'))?;
    text[1..].split_once(quote)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_writers_spell_the_dictionary_differently() {
        let header = Header::parse("{\"shape\":(3L,4L),\"fortran_order\":True,\"descr\":u\">f4\"}\n");
        assert_eq!(header, Some(Header { descr: ">f4".into(), fortran_order: true, shape: vec![3, 4] }));
        assert_eq!(Header::parse("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}"), None);
    }

    #[test]
    fn a_written_header_is_aligned_and_reads_back() {
        for shape in [&[][..], &[7], &[0, 5]] {
            let mut bytes = Vec::new();
            Header::write(&mut bytes, "<i8", shape).unwrap();
            let (header, length) = Header::read(&mut &bytes[..]).unwrap();
            assert_eq!((length as usize, bytes.len() % 64), (bytes.len(), 0));
            assert!(header.shape.iter().map(|&size| size as usize).eq(shape.iter().copied()));
        }
    }
}
