//! Kernels that make jagged data, and that walk it by the merge path.

use warpline_device::{Jagged3Ref, JaggedMut, JaggedRef, Slice, SliceMut, kernel, merge_path, thread};

kernel! {
    /// Subtracts from each value a number of its row.
    pub fn subtract(rows: JaggedRef<f32>, numbers: Slice<f32>, out: SliceMut<f32>) {
        merge_path::for_each_value(rows, |place, value| out.write(place.index(), value - numbers.read(place.row())));
    }

    /// Writes each value's row, its column and the thread that got it, and counts its visits.
    pub fn trace(offsets: Slice<u64>, out: SliceMut<[u32; 3]>, visits: SliceMut<u32>) {
        merge_path::for_each_place(offsets, |place| {
            out.write(place.index(), [place.row() as u32, place.column() as u32, thread::index_1d() as u32]);
            visits.atomic_add(place.index(), 1);
        });
    }

    /// Copies the values of one group, with the row and the column in place of their first two numbers.
    pub fn label_group(groups: Jagged3Ref<[u32; 5]>, group: u32, out: SliceMut<[u32; 5]>) {
        merge_path::for_each_value(groups.group(group as usize), |place, [_, _, a, b, c]| {
            out.write(place.index(), [place.row() as u32, place.column() as u32, a, b, c]);
        });
    }

    /// Counts the decimal digits of each number. 0 has none.
    pub fn count_digits(numbers: Slice<u32>, counts: SliceMut<u32>) {
        let i = thread::index_1d();
        if let Some(number) = numbers.get(i) {
            counts.write(i, number.checked_ilog10().map_or(0, |log| log + 1));
        }
    }

    /// Fills each row with the digits of its number, from the lowest on.
    pub fn write_digits(numbers: Slice<u32>, digits: JaggedMut<u32>) {
        merge_path::for_each_place(digits.offsets(), |place| {
            digits.values().write(place.index(), numbers.read(place.row()) / 10u32.pow(place.column() as u32) % 10);
        });
    }
}
