//! Children that are characters, or the elements of a `.npy` array.

use std::io::{self, Write};

use warpline::io::{ElementType, write_npy_bits};
use warpline::{Matrix, Pod};

use crate::output::{Cell, Format, MatrixFormat};

/// Writes a string for each child. In a `.npy` the genes are code points.
pub fn characters<T: Pod + Into<u32>>(
    out: &mut dyn Write,
    format: MatrixFormat,
    children: &Matrix<T>,
) -> io::Result<()> {
    let is_ascii = size_of::<T>() == 1;
    if format == MatrixFormat::Npy {
        return write_npy_bits(out, children, if is_ascii { ElementType::U8 } else { ElementType::U32 });
    }
    rows(out, format, children, |row, line| {
        let text = || row.iter().filter_map(|&gene| char::from_u32(gene.into())).collect::<String>();
        match format {
            MatrixFormat::Json => Cell::Text(&text()).push(Format::Json, line),
            MatrixFormat::Lines(b',') => Cell::Text(&text()).push(Format::Csv, line),
            _ if is_ascii => line.extend_from_slice(bytemuck::cast_slice(row)),
            _ => line.extend_from_slice(text().as_bytes()),
        }
    })
}

/// Writes the bits in `children` as numbers of the type `element`.
pub fn array<T: Pod + Into<u64>>(
    out: &mut dyn Write,
    format: MatrixFormat,
    children: &Matrix<T>,
    element: ElementType,
) -> io::Result<()> {
    let (spelling, between) = match format {
        MatrixFormat::Lines(between) => (Format::Text, between),
        MatrixFormat::Json => (Format::Json, b','),
        _ => return write_npy_bits(out, children, element),
    };
    let push = |bits: u64, line: &mut Vec<u8>| match element {
        ElementType::F16 => Cell::F32(half::f16::from_bits(bits as u16).to_f32()).push(spelling, line),
        ElementType::F32 => Cell::F32(f32::from_bits(bits as u32)).push(spelling, line),
        ElementType::F64 => Cell::F64(f64::from_bits(bits)).push(spelling, line),
        ElementType::I8 | ElementType::I16 | ElementType::I32 | ElementType::I64 => {
            let unused = 64 - 8 * element.size();
            let value = (bits << unused).cast_signed() >> unused;
            line.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        }
        _ => Cell::Count(bits).push(spelling, line),
    };
    rows(out, format, children, |row, line| {
        line.extend((spelling == Format::Json).then_some(b'['));
        for (column, &gene) in row.iter().enumerate() {
            line.extend((column > 0).then_some(between));
            push(gene.into(), line);
        }
        line.extend((spelling == Format::Json).then_some(b']'));
    })
}

/// Writes a line for each row, or a JSON array with an element for each.
fn rows<T>(
    out: &mut dyn Write,
    format: MatrixFormat,
    matrix: &Matrix<T>,
    spell: impl Fn(&[T], &mut Vec<u8>),
) -> io::Result<()> {
    let is_json = format == MatrixFormat::Json;
    let mut line = Vec::new();
    out.write_all(if is_json { b"[\n" } else { b"" })?;
    for (index, row) in matrix.iter_rows().enumerate() {
        line.clear();
        spell(row, &mut line);
        line.extend((is_json && index + 1 < matrix.rows()).then_some(b','));
        line.push(b'\n');
        out.write_all(&line)?;
    }
    out.write_all(if is_json { b"]\n" } else { b"" })
}
