//! The layouts that the Python package needs beyond the public API. They may change in any release.

use crate::error::Result;
use crate::ops::map::Binary;
use crate::ops::reduce::Max;
use crate::resident::RowLayout;
use crate::runtime::View;

impl RowLayout {
    /// A layout from offsets that are made valid instead of being checked, which needs no wait.
    ///
    /// Valid offsets stay as they are. Its number of columns is only an upper bound, so it serves operations on rows.
    #[doc(hidden)]
    pub fn __repaired(offsets: View<u64>, values: usize) -> Result<Self> {
        let (device, rows) = (offsets.device(), offsets.len().saturating_sub(1));
        if rows == 0 {
            super::check_not_empty(offsets.len(), super::Level::Rows)?;
            return Ok(Self::of_checked(device.zeros(1)?, 0, 0, 0));
        }
        let mut within = device.scratch(rows + 1)?;
        let (mut first, rest) = within.view_mut().split_at(1)?;
        let (inner, last) = rest.split_at(rows - 1)?;
        first.fill_zero()?;
        device.map_with_into(offsets.slice(1..rows)?, Binary::Min, values as u64, inner)?;
        device.map_with_into(first.view(), Binary::Max, values as u64, last)?;
        // Several rows must not pass for even ones, whose offsets are not read.
        let last_start = if rows == 1 { 0 } else { usize::MAX };
        Ok(Self::of_checked(device.scan(within.view(), Max)?, values, values, last_start))
    }
}
