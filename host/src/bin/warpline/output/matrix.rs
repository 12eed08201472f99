//! A matrix in the form that the output's name asks for.

use std::io::{self, Write};

use rayon::prelude::*;
use warpline::Matrix;
use warpline::io::{Real, write_npy};

use super::{Cell, Format, Output, heat_map};
use crate::failure::{Failure, Result};

/// About how many cells are spelt, on all threads together, between two writes.
const BATCH: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum MatrixFormat {
    Npy,
    HeatMap,
    /// A row per line, with this byte between cells.
    Lines(u8),
    /// An array of arrays.
    Json,
}

impl MatrixFormat {
    /// The form that `--format` asks for, else the one of the output's extension, else text.
    pub fn new(flag: Option<Format>, output: &Output) -> Result<Self> {
        let by_extension = [
            ("npy", Self::Npy),
            ("png", Self::HeatMap),
            ("csv", Self::Lines(b',')),
            ("tsv", Self::Lines(b'\t')),
            ("json", Self::Json),
        ];
        let named = by_extension.into_iter().find(|(extension, _)| output.has_extension(extension));
        match (flag, named) {
            (_, None) if let Some(extension) = output.binary_extension() => {
                Err(Failure::usage(format_args!(
                    "a matrix is written as .npy, .csv, .tsv, .json, .png or text, not as .{extension}"
                )))
            }
            (Some(_), Some((extension, Self::Npy | Self::HeatMap))) => {
                Err(Failure::usage(format_args!("--format does not apply to a .{extension} file")))
            }
            (None, Some((_, format))) => Ok(format),
            (None | Some(Format::Text), _) => Ok(Self::Lines(b' ')),
            (Some(Format::Csv), _) => Ok(Self::Lines(b',')),
            (Some(Format::Json), _) => Ok(Self::Json),
        }
    }

    pub fn write<T>(self, out: &mut dyn Write, matrix: &Matrix<T>) -> io::Result<()>
    where
        T: Real + Into<Cell<'static>>,
    {
        match self {
            Self::Npy => write_npy(out, matrix),
            Self::HeatMap => heat_map::write(out, matrix),
            Self::Lines(between) => write_rows(out, matrix, |row, line| {
                push_cells(&matrix[row], Format::Text, between, line);
                line.push(b'\n');
            }),
            Self::Json => {
                out.write_all(b"[")?;
                write_rows(out, matrix, |row, line| {
                    line.extend_from_slice(if row == 0 { b"\n[" } else { b",\n[" });
                    push_cells(&matrix[row], Format::Json, b',', line);
                    line.push(b']');
                })?;
                out.write_all(b"\n]\n")
            }
        }
    }
}

fn push_cells<T: Copy + Into<Cell<'static>>>(row: &[T], format: Format, between: u8, line: &mut Vec<u8>) {
    for (column, &value) in row.iter().enumerate() {
        line.extend((column > 0).then_some(between));
        value.into().push(format, line);
    }
}

fn write_rows<T>(
    out: &mut dyn Write,
    matrix: &Matrix<T>,
    spell: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let batch = (BATCH / matrix.columns().max(1)).clamp(1, matrix.rows().max(1));
    let mut lines = vec![Vec::new(); batch];
    for first in (0..matrix.rows()).step_by(batch) {
        lines.truncate(matrix.rows() - first);
        lines.par_iter_mut().enumerate().for_each(|(row, line)| {
            line.clear();
            spell(first + row, line);
        });
        lines.iter().try_for_each(|line| out.write_all(line))?;
    }
    Ok(())
}
