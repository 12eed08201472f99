//! NumPy's `.npy` format, versions 1 to 3, and `.npz` archives of it.

mod archive;
mod array;
mod descr;
mod elements;
mod fortran;
mod header;
mod numbers;
mod source;
mod spool;
mod tile;

use std::io::{self, Write};

use bytemuck::Pod;

pub(super) use self::archive::Archive;
pub(super) use self::array::{Array, MAX_STRING, Origin};
pub(super) use self::header::{Header, MAGIC};
pub(super) use self::numbers::{Indices, Numbers};
pub(super) use self::source::Source;
pub(super) use self::spool::{spool, temporary_failure};
use super::{ElementType, Real};
use crate::data::Matrix;
use crate::error::Result;
use crate::sys::host_vec;

/// NumPy's mark for this machine's byte order, in which arrays are written.
pub(super) const NATIVE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

/// Reads an array of two dimensions with `append`, and passes on what that returns.
pub(super) fn read_matrix<T: Pod, R>(
    array: Array,
    append: impl FnOnce(Array, &mut Vec<T>) -> Result<R>,
) -> Result<(Matrix<T>, R)> {
    if array.dimensions() != 2 {
        return Err(array.wrong_shape("a matrix, which has two dimensions"));
    }
    let [_, rows, columns] = array.sides()?;
    let mut values = host_vec(array.checked_len(array.element_type()?.size())?)?;
    values.clear();
    let returned = append(array, &mut values)?;
    Ok((Matrix::from_vec(rows, columns, values)?, returned))
}

/// Writes a matrix as a `.npy` file, which `numpy.load` reads.
///
/// ```
/// use warpline::io::{TableReader, write_npy};
///
/// let matrix = warpline::Matrix::from_rows(&[[1.0_f32, 2.0], [3.0, 4.0]])?;
/// let mut file = tempfile::NamedTempFile::new()?;
/// write_npy(&mut file, &matrix)?;
/// assert_eq!(TableReader::new().read_matrix::<f32>(file.path())?.0, matrix);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_npy<T: Real>(out: impl Write, matrix: &Matrix<T>) -> io::Result<()> {
    write_npy_bits(out, matrix, T::TYPE)
}

/// Writes a matrix bit for bit as a `.npy` file of `element`s. Fails unless they have the size of `T`.
pub fn write_npy_bits<T: Pod>(
    mut out: impl Write,
    matrix: &Matrix<T>,
    element: ElementType,
) -> io::Result<()> {
    if element.size() != size_of::<T>() {
        let message = format!("elements of {} bytes cannot be written as {element}", size_of::<T>());
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    write_array(&mut out, element, &[matrix.rows(), matrix.columns()], matrix.values())
}

pub(super) fn write_array<T: Pod>(
    out: &mut dyn Write,
    element: ElementType,
    shape: &[usize],
    values: &[T],
) -> io::Result<()> {
    write_header(out, element, shape)?;
    out.write_all(bytemuck::cast_slice(values))
}

pub(super) fn write_header(out: &mut dyn Write, element: ElementType, shape: &[usize]) -> io::Result<()> {
    let order = if element.size() == 1 { '|' } else { NATIVE_ORDER };
    Header::write(out, &format!("{order}{}{}", element.kind(), element.size()), shape)
}
