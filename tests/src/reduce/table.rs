//! A table on the host and on a device, and the five ways to cut it into parts.

use warpline::{Device, DeviceJagged3, Jagged3, Pod, Reduction, Result};

#[derive(Clone, Copy, Debug)]
pub enum Per {
    All,
    Row,
    Group,
    Column,
    GroupColumn,
}

pub const EVERY_WAY: [Per; 5] = [Per::All, Per::Row, Per::Group, Per::Column, Per::GroupColumn];

/// The lengths of the rows of each group.
pub type Shape = Vec<Vec<usize>>;

/// A value of a part: its index in the part, and its place among all values.
pub type Member = (u64, usize);

/// The members of each part, in order.
pub fn parts(shape: &Shape, per: Per) -> Vec<Vec<Member>> {
    let mut parts: Vec<Vec<Member>> = if matches!(per, Per::All) { vec![vec![]] } else { vec![] };
    let (mut place, mut earlier_rows) = (0, 0);
    for group in shape {
        let earlier_parts = parts.len();
        if matches!(per, Per::Group) {
            parts.push(vec![]);
        }
        for (row, &len) in group.iter().enumerate() {
            if matches!(per, Per::Row) {
                parts.push(vec![]);
            }
            for column in 0..len {
                let (part, index) = match per {
                    Per::Column => (column, earlier_rows + row),
                    Per::GroupColumn => (earlier_parts + column, row),
                    _ => (parts.len() - 1, parts[parts.len() - 1].len()),
                };
                if part == parts.len() {
                    parts.push(vec![]);
                }
                parts[part].push((index as u64, place));
                place += 1;
            }
        }
        earlier_rows += group.len();
    }
    parts
}

pub struct Table<T> {
    pub shape: Shape,
    pub values: Vec<T>,
    pub uploaded: DeviceJagged3<T>,
}

impl<T: Pod + Sync> Table<T> {
    /// `values` gets their number.
    pub fn new(device: &Device, shape: Shape, values: impl FnOnce(usize) -> Vec<T>) -> Result<Self> {
        let values = values(shape.iter().flatten().sum());
        let rows = offsets(shape.iter().flatten().copied());
        let jagged = Jagged3::from_parts(values.clone(), rows, offsets(shape.iter().map(Vec::len)))?;
        Ok(Self { shape, values, uploaded: device.upload(jagged)? })
    }

    pub fn reduce<O: Reduction<T>>(&self, per: Per, operator: O) -> Result<Vec<O::Output>> {
        let (device, table) = (self.uploaded.device(), &self.uploaded);
        match per {
            Per::All => return Ok(vec![device.reduce(table.values(), operator)?]),
            Per::Row => device.reduce_rows(table, operator),
            Per::Group => device.reduce_groups(table, operator),
            Per::Column => device.reduce_columns(table, operator),
            Per::GroupColumn => device.reduce_group_columns(table, operator),
        }?
        .into_host()
    }

    pub fn scan<O: Reduction<T>>(&self, per: Per, operator: O) -> Result<Vec<O::Output>> {
        let (device, table) = (self.uploaded.device(), &self.uploaded);
        match per {
            Per::All => device.scan(table.values(), operator),
            Per::Row => device.scan_rows(table, operator),
            Per::Group => device.scan_groups(table, operator),
            Per::Column => device.scan_columns(table, operator),
            Per::GroupColumn => device.scan_group_columns(table, operator),
        }?
        .into_host()
    }
}

pub fn offsets(lengths: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut offsets = vec![0];
    lengths.for_each(|len| offsets.push(offsets[offsets.len() - 1] + len as u64));
    offsets
}

/// `rows` random lengths up to `longest`.
pub fn lengths(seed: u64, rows: usize, longest: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..rows).map(|_| random.usize(..=longest)).collect()
}
