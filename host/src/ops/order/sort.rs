//! Sorting values, their positions, and pairs.

use bytemuck::Pod;
use warpline_device::operator::{Ignore, Number};

use super::dispatch;
use super::job::{Input, Sorted};
use super::options::Order;
use crate::error::{Result, ensure};
use crate::resident::Shaped;
use crate::runtime::{Device, View, ViewMut};

impl Device {
    /// Sorts each row. A flat buffer is one row.
    ///
    /// The sort is stable. NaN comes last in both directions, and -0.0 equals 0.0. Every value keeps its bits.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Order};
    ///
    /// let device = Device::best()?;
    /// assert_eq!(device.sort(&device.upload(&[2.5, -1.0, 7.0])?, Order::Descending)?.download()?, [7.0, 2.5, -1.0]);
    ///
    /// let rows = device.upload(Jagged::from(vec![vec![3i32, 1, 2], vec![], vec![9, 4]]))?;
    /// let sorted = device.sort(&rows, Order::Ascending)?;
    /// assert_eq!(sorted.download()?.to_rows(), [vec![1, 2, 3], vec![], vec![4, 9]]);
    /// assert_eq!(device.argsort(&rows, Order::Ascending)?.values().download()?, [1, 2, 0, 1, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort<T: Number, S: Shaped<T>>(&self, rows: S, order: Order) -> Result<S::Like<T>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.sort_into(rows, order, &mut out)?;
        rows.__like(out)
    }

    /// [`sort`](Self::sort) into an element for each value, without gaps between the rows.
    pub fn sort_into<'b, T: Number>(
        &self,
        rows: impl Shaped<T>,
        order: Order,
        out: impl Into<ViewMut<'b, T>>,
    ) -> Result<()> {
        let (input, out) = (self.to_order(&rows, order)?, out.into());
        self.check_room(out.device(), out.len(), input.held(), "the output")?;
        dispatch::sort(input, Sorted::Values(out.bytes()))
    }

    /// For each place in a [sorted](Self::sort) row, the column that its value came from.
    pub fn argsort<T: Number, S: Shaped<T>>(&self, rows: S, order: Order) -> Result<S::Like<u64>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.argsort_into(rows, order, &mut out)?;
        rows.__like(out)
    }

    /// [`argsort`](Self::argsort) into an element for each value, without gaps between the rows.
    pub fn argsort_into<'b, T: Number>(
        &self,
        rows: impl Shaped<T>,
        order: Order,
        out: impl Into<ViewMut<'b, u64>>,
    ) -> Result<()> {
        let (input, out) = (self.to_order(&rows, order)?, out.into());
        self.check_room(out.device(), out.len(), input.held(), "the output")?;
        dispatch::sort(input, Sorted::Columns(out))
    }

    /// [Sorts](Self::sort) each row of `keys`, and moves `values` in the same way. Returns both.
    ///
    /// `values` has an element of any type for each key, row after row without gaps.
    ///
    /// ```
    /// use warpline::{Device, Order};
    ///
    /// let device = Device::best()?;
    /// let (ages, initials) = (device.upload(&[41u8, 7, 41, 19])?, device.upload(b"abcd")?);
    /// let (ages, initials) = device.sort_by_key(&ages, &initials, Order::Descending)?;
    /// assert_eq!((ages.download()?, initials.download()?), (vec![41, 41, 19, 7], b"acdb".to_vec()));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_by_key<'a, K: Number, V: Pod, S: Shaped<K>>(
        &self,
        keys: S,
        values: impl Into<View<'a, V>>,
        order: Order,
    ) -> Result<(S::Like<K>, S::Like<V>)> {
        let len = keys.shaped().held();
        let (mut sorted_keys, mut sorted_values) = (self.uninit(len)?, self.uninit(len)?);
        self.sort_by_key_into(keys, values, order, &mut sorted_keys, &mut sorted_values)?;
        Ok((keys.__like(sorted_keys)?, keys.__like(sorted_values)?))
    }

    /// [`sort_by_key`](Self::sort_by_key) into two outputs with an element for each key.
    pub fn sort_by_key_into<'a, 'b, 'c, K: Number, V: Pod>(
        &self,
        keys: impl Shaped<K>,
        values: impl Into<View<'a, V>>,
        order: Order,
        sorted_keys: impl Into<ViewMut<'b, K>>,
        sorted_values: impl Into<ViewMut<'c, V>>,
    ) -> Result<()> {
        let (input, values) = (self.to_order(&keys, order)?, values.into());
        let (keys, target, len) = (sorted_keys.into(), sorted_values.into(), input.held());
        self.check_owns(values.device(), "the buffer of values")?;
        ensure!(
            values.len() == len,
            "there are {} values for {len} keys; give one for each key",
            values.len()
        );
        self.check_room(keys.device(), keys.len(), len, "the output for the keys")?;
        self.check_room(target.device(), target.len(), len, "the output for the values")?;
        let out = match size_of::<V>() {
            0 => Sorted::Values(keys.bytes()),
            size => {
                Sorted::Pairs { keys: keys.bytes(), source: values.bytes(), target: target.bytes(), size }
            }
        };
        dispatch::sort(input, out)
    }

    pub(super) fn to_order<'a, T: Number>(
        &self,
        rows: &'a impl Shaped<T>,
        order: Order,
    ) -> Result<Input<'a>> {
        let input = Input::new(rows.shaped(), order, Ignore::Nothing);
        self.check_owns(input.device(), "the input").map(|()| input)
    }
}
