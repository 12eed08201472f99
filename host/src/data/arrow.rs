//! Conversions between jagged data and Arrow's list arrays, whose layout it shares.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, LargeListArray, PrimitiveArray, types};
use arrow_buffer::{ArrowNativeType, Buffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field};

use super::{Jagged, Jagged3};
use crate::error::{Error, Result};

trait Primitive: Sized {
    type Arrow: ArrowPrimitiveType<Native = Self>;
}

/// The integers and floats that convert to and from Arrow.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait ArrowValue: ArrowNativeType + Primitive {}

macro_rules! arrow_value {
    ($type:ident, $name:ident, $sum:ident, $bits:ident, $arrow:ident) => {
        impl ArrowValue for $type {}
        impl Primitive for $type {
            type Arrow = types::$arrow;
        }
    };
}
warpline_device::__element_types!(all => arrow_value);

impl<T: ArrowValue> Jagged<T> {
    /// Copies a `List`, `LargeList` or `FixedSizeList` of `T`, which may be a slice of a larger one.
    /// Fails on a null, and names its place.
    ///
    /// ```
    /// use warpline::Jagged;
    ///
    /// let lists = Jagged::from_rows(&[vec![1.0, 2.0], vec![], vec![3.0]]).into_arrow();
    /// assert_eq!(Jagged::<f64>::from_arrow(&lists.slice(1, 2))?.to_rows(), [vec![], vec![3.0]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_arrow(array: &dyn Array) -> Result<Self> {
        let (values, [offsets]) = flatten(array, ["row"])?;
        Self::from_parts(values, offsets)
    }

    /// The rows as a `LargeList`, without a copy.
    pub fn into_arrow(self) -> LargeListArray {
        let (values, offsets) = self.into_parts();
        list(offsets, Arc::new(PrimitiveArray::<T::Arrow>::new(values.into(), None)))
    }
}

impl<T: ArrowValue> Jagged3<T> {
    /// Copies a list of lists of `T`, on the terms of [`Jagged::from_arrow`].
    pub fn from_arrow(array: &dyn Array) -> Result<Self> {
        let (values, [groups, rows]) = flatten(array, ["group", "row"])?;
        Self::from_parts(values, rows, groups)
    }

    /// The groups as a `LargeList` of `LargeList`s, without a copy.
    pub fn into_arrow(self) -> LargeListArray {
        let (values, rows, groups) = self.into_parts();
        list(groups, Arc::new(list(rows, Arc::new(PrimitiveArray::<T::Arrow>::new(values.into(), None)))))
    }
}

/// Our offsets are validated, and below 2^63, so they are Arrow's as they are.
fn list(offsets: Vec<u64>, items: ArrayRef) -> LargeListArray {
    let offsets = OffsetBuffer::new(ScalarBuffer::from(Buffer::from_vec(offsets)));
    LargeListArray::new(
        Arc::new(Field::new_list_field(items.data_type().clone(), true)),
        offsets,
        items,
        None,
    )
}

/// The values under nested lists, and the offsets of each level from the outermost on.
fn flatten<T: ArrowValue, const LEVELS: usize>(
    array: &dyn Array,
    names: [&str; LEVELS],
) -> Result<(Vec<T>, [Vec<u64>; LEVELS])> {
    let wrong_type = || {
        let lists = "lists of ".repeat(LEVELS);
        Error::invalid(format_args!(
            "the Arrow array is {}, not {lists}{}",
            array.data_type(),
            T::Arrow::DATA_TYPE
        ))
    };
    let mut levels = [const { Vec::new() }; LEVELS];
    let mut items = array.slice(0, array.len());
    for level in 0..LEVELS {
        refuse_nulls(&items, &levels[..level], &names)?;
        let (children, offsets) = unpack(&items).ok_or_else(wrong_type)?;
        let Range { start, end } = offsets[0]..offsets[offsets.len() - 1];
        levels[level] = offsets.iter().map(|offset| (offset - start) as u64).collect();
        items = children.slice(start, end - start);
    }
    let values = items.as_primitive_opt::<T::Arrow>().ok_or_else(wrong_type)?;
    refuse_nulls(&items, &levels, &names)?;
    Ok((values.values().to_vec(), levels))
}

/// A list array's children, and its offsets into them.
fn unpack(array: &ArrayRef) -> Option<(ArrayRef, Vec<usize>)> {
    fn widen<O: ArrowNativeType>(offsets: &[O]) -> Vec<usize> {
        offsets.iter().map(|offset| offset.as_usize()).collect()
    }
    let (children, offsets) = match array.data_type() {
        DataType::List(_) => array.as_list_opt::<i32>().map(|list| (list.values(), widen(list.offsets())))?,
        DataType::LargeList(_) => {
            array.as_list_opt::<i64>().map(|list| (list.values(), widen(list.offsets())))?
        }
        &DataType::FixedSizeList(_, width) => (
            array.as_fixed_size_list_opt()?.values(),
            (0..=array.len()).map(|row| row * width as usize).collect(),
        ),
        _ => return None,
    };
    Some((Arc::clone(children), offsets))
}

/// Fails if one of `items` is null, and names it by its index at each level of the lists `above` it.
fn refuse_nulls(items: &ArrayRef, above: &[Vec<u64>], names: &[&str]) -> Result<()> {
    let nulls = items.nulls().filter(|nulls| nulls.null_count() > 0);
    let Some(mut index) = nulls.and_then(|nulls| nulls.iter().position(|is_valid| !is_valid)) else {
        return Ok(());
    };
    let mut place = String::new();
    for (level, offsets) in above.iter().enumerate().rev() {
        let parent = offsets.partition_point(|&offset| offset <= index as u64) - 1;
        place = format!(
            ", {} {}{place}",
            names.get(level + 1).unwrap_or(&"column"),
            index - offsets[parent] as usize
        );
        index = parent;
    }
    Err(Error::invalid(format_args!(
        "the Arrow array has a null at {} {index}{place}; fill or drop nulls first",
        names[0]
    )))
}
