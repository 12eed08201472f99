//! Reading a `.npy` without converting its elements.

use bytemuck::Pod;

use super::input::Input;
use super::npy::read_matrix;
use crate::data::Matrix;
use crate::error::{Result, ensure};

/// Reads a two-dimensional `.npy` of any element type, bit for bit, into a `T` of the same size. A `.npz`
/// of one such array is read too.
///
/// [`Input::element_type`] tells the size beforehand. To read the elements as numbers, use
/// [`TableReader::read_matrix`](super::TableReader::read_matrix).
///
/// ```
/// use warpline::io::{ElementType, Input, read_npy_bits, write_npy_bits};
///
/// let genes = warpline::Matrix::from_vec(2, 2, vec![1_u8, 0, 0, 1])?;
/// let mut file = Vec::new();
/// write_npy_bits(&mut file, &genes, ElementType::Bool)?;
///
/// let mut input = Input::stream("genes.npy", std::io::Cursor::new(file));
/// assert_eq!(input.element_type()?, Some(ElementType::Bool));
/// assert_eq!(read_npy_bits::<u8>(input)?, genes);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_npy_bits<T: Pod>(input: impl Into<Input>) -> Result<Matrix<T>> {
    let mut input = input.into();
    let mut source = input.open_array()?;
    let array = source.array(input.name())?;
    let (name, element, size) = (input.name().display(), array.element_type()?, size_of::<T>());
    ensure!(
        element.size() == size,
        "{name} holds {element}, which cannot be read as elements of {size} bytes"
    );
    read_matrix(array, |array, values| array.append(values, |bits: T| bits)).map(|(matrix, ())| matrix)
}
