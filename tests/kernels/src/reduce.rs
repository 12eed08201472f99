//! Operators of a user's own, and kernels that index jagged data.

use warpline_device::operator::Operator;
use warpline_device::{
    Jagged3Mut, Jagged3Ref, JaggedRef, Pod, Slice, SliceMut, Zeroable, kernel, operator_kernels, thread,
};

use crate::basics::compose;

/// The digits' value in the base that it holds, wrapping. Any change of order shows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Horner(pub u32);

impl Operator<u16> for Horner {
    type State = [u32; 2];
    type Output = u32;

    fn identity(self) -> [u32; 2] {
        [1, 0]
    }
    fn lift(self, digit: u16, _: u64) -> [u32; 2] {
        [self.0, digit.into()]
    }
    fn combine(self, left: [u32; 2], right: [u32; 2]) -> [u32; 2] {
        compose(left, right)
    }
    fn finish(self, map: [u32; 2], _: u64) -> u32 {
        map[1]
    }
}

operator_kernels!(Horner, u16 => horner_rows, horner_columns, horner_scan);

/// The sum of 3D points, none of which may be marked by its fourth number.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Points;

impl Operator<[u32; 4]> for Points {
    type State = [u32; 3];
    type Output = [u32; 3];

    fn identity(self) -> [u32; 3] {
        [0; 3]
    }
    fn lift(self, [x, y, z, mark]: [u32; 4], _: u64) -> [u32; 3] {
        assert!(mark == 0, "a marked point");
        [x, y, z]
    }
    fn combine(self, left: [u32; 3], right: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| left[axis].wrapping_add(right[axis]))
    }
    fn finish(self, sum: [u32; 3], _: u64) -> [u32; 3] {
        sum
    }
}

operator_kernels!(Points, [u32; 4] => points_rows, points_columns, points_scan);

/// The mean, rounded down, in each of eight words. It fails on no values.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WholeMean;

impl Operator<u32> for WholeMean {
    type State = [u32; 2];
    type Output = [u32; 8];

    fn identity(self) -> [u32; 2] {
        [0; 2]
    }
    fn lift(self, value: u32, _: u64) -> [u32; 2] {
        [value, 1]
    }
    fn combine(self, left: [u32; 2], right: [u32; 2]) -> [u32; 2] {
        [left[0] + right[0], left[1] + right[1]]
    }
    fn finish(self, [sum, count]: [u32; 2], _: u64) -> [u32; 8] {
        [sum / count; 8]
    }
}

operator_kernels!(WholeMean, u32 => whole_mean_rows, whole_mean_columns, whole_mean_scan);

/// Counts the ones among zeros. It fails on an index from its own number on, and on a second one in the same part.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AtMostOne(pub u64);

impl Operator<u32> for AtMostOne {
    type State = u32;
    type Output = u32;
    const COMMUTATIVE: bool = true;

    fn identity(self) -> u32 {
        0
    }
    fn lift(self, value: u32, index: u64) -> u32 {
        assert!(index < self.0, "an index past the end");
        value
    }
    fn combine(self, left: u32, right: u32) -> u32 {
        assert!(left + right <= 1, "a second one");
        left + right
    }
    fn finish(self, count: u32, _: u64) -> u32 {
        count
    }
}

operator_kernels!(AtMostOne, u32 => at_most_one_rows, at_most_one_columns, at_most_one_scan);

kernel! {
    /// Looks up each (group, row, column), and writes -1 where there is no value.
    pub fn look_up(groups: Jagged3Ref<i32>, places: Slice<[u32; 3]>, out: SliceMut<i32>) {
        let i = thread::index_1d();
        if let Some([group, row, column]) = places.get(i) {
            out.write(i, groups.value(group as usize, row as usize, column as usize).unwrap_or(-1));
        }
    }

    /// Writes each row's length.
    pub fn lengths(rows: JaggedRef<i32>, out: SliceMut<u64>) {
        let row = thread::index_1d();
        if row < rows.rows() {
            out.write(row, rows.row(row).len() as u64);
        }
    }

    /// Sets each value to its group, row and column as decimal digits. A thread takes a group.
    pub fn label(groups: Jagged3Mut<i32>) {
        let group = thread::index_1d();
        if group < groups.groups() {
            let rows = groups.group(group);
            for row in 0..rows.rows() {
                for column in 0..rows.row(row).len() {
                    rows.row(row).write(column, (100 * group + 10 * row + column) as i32);
                }
            }
        }
    }
}
