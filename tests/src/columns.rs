//! The columns of rows that differ in length, for references.

/// The values of each column, with the index of the row that each is from.
pub fn columns_of<T: Copy>(rows: &[Vec<T>]) -> Vec<Vec<(usize, T)>> {
    let mut columns = vec![Vec::new(); rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (row, values) in rows.iter().enumerate() {
        for (column, &value) in columns.iter_mut().zip(values) {
            column.push((row, value));
        }
    }
    columns
}
