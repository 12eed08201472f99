//! Telling the user's callback how far the parsing has come.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The bytes between two reports.
const STEP: usize = 1 << 20;

type Callback = dyn Fn(u64, Option<u64>) + Send + Sync;

/// The callback. A reader keeps no state that a panic in it could break.
#[derive(Clone)]
pub(super) struct Report(Arc<AssertUnwindSafe<Box<Callback>>>);

impl Report {
    pub fn new(report: impl Fn(u64, Option<u64>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(report))))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[derive(Clone, Default)]
pub(super) struct Meter {
    report: Option<Report>,
    total: usize,
    /// The offset from which the next report is due.
    due: usize,
}

impl Meter {
    pub fn new(report: Option<Report>, total: usize) -> Self {
        Self { report, total, due: 0 }
    }

    #[inline]
    pub fn reach(&mut self, offset: usize) {
        if offset >= self.due {
            self.tell(offset);
        }
    }

    pub fn finish(&mut self) {
        self.tell(self.total);
    }

    #[cold]
    fn tell(&mut self, offset: usize) {
        self.due = offset + STEP;
        if let Some(Report(report)) = &self.report {
            (report.0)(offset as u64, Some(self.total as u64));
        }
    }
}
