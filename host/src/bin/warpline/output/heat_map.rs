//! A square matrix as a PNG picture, from dark blue for its least value to yellow for its greatest.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;
use warpline::Matrix;
use warpline::io::Real;

/// A small matrix gets whole blocks of pixels per cell, until a side is about this long.
const MIN_SIDE: usize = 512;

/// In a matrix with longer sides, a pixel shows the mean of a block of cells.
const MAX_SIDE: usize = 4096;

/// Evenly spaced colours that grow steadily lighter, so the scale reads without colour vision too.
const SCALE: [[u8; 3]; 5] = [[38, 20, 92], [52, 84, 150], [32, 146, 142], [110, 202, 96], [252, 232, 48]];

const NAN_COLOUR: [u8; 3] = [224, 32, 48];

pub fn write<T: Real>(out: &mut dyn Write, matrix: &Matrix<T>) -> io::Result<()> {
    if matrix.values().is_empty() {
        return Err(io::Error::other("an empty matrix has no picture"));
    }
    let longest = matrix.rows().max(matrix.columns());
    let side = |cells: usize| (cells * (MIN_SIDE / longest).max(1)).min(MAX_SIDE);
    let (width, height) = (side(matrix.columns()), side(matrix.rows()));
    let finite =
        matrix.values().par_iter().map(|&value| value.into()).filter(|value: &f64| value.is_finite());
    let (least, greatest) = finite
        .map(|value| (value, value))
        .reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 0.0));

    let mut pixels = vec![[0; 3]; width * height];
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, line)| {
        let rows = cells_under(y, height, matrix.rows());
        for (x, pixel) in line.iter_mut().enumerate() {
            let columns = cells_under(x, width, matrix.columns());
            let count = (rows.len() * columns.len()) as f64;
            let block = rows.clone().flat_map(|row| &matrix[row][columns.clone()]);
            *pixel = colour(block.map(|&value| value.into() / count).sum(), least, greatest);
        }
    });

    // The encoder works in memory, so that a failed write keeps its own cause.
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let scale = format!("dark blue is {least:e}, yellow is {greatest:e}, red is NaN");
    encoder.add_text_chunk("Description".into(), scale)?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    out.write_all(&file)
}

fn cells_under(pixel: usize, pixels: usize, cells: usize) -> Range<usize> {
    let start = pixel * cells / pixels;
    start..((pixel + 1) * cells / pixels).max(start + 1)
}

fn colour(value: f64, least: f64, greatest: f64) -> [u8; 3] {
    if value.is_nan() {
        return NAN_COLOUR;
    }
    // Halves keep the differences finite.
    let fraction = (value / 2.0 - least / 2.0) / (greatest / 2.0 - least / 2.0);
    let position = if fraction.is_nan() { 0.5 } else { fraction.clamp(0.0, 1.0) } * (SCALE.len() - 1) as f64;
    let below = (position as usize).min(SCALE.len() - 2);
    std::array::from_fn(|channel| {
        let (from, to) = (f64::from(SCALE[below][channel]), f64::from(SCALE[below + 1][channel]));
        (from + (to - from) * (position - below as f64)).round() as u8
    })
}
