//! What a reader has been asked to read, and how far it is.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::io::Input;
use crate::io::chunk::Cutting;
use crate::io::text::Options;

pub(super) type OnProgress<'a> = dyn Fn(u64, Option<u64>) + Send + Sync + 'a;

pub(crate) struct Reading<'a> {
    /// Files and streams, but no folders.
    pub inputs: Vec<Input>,
    pub options: Arc<Options>,
    pub meter: Meter<'a>,
    pub cutting: Cutting,
}

/// Counts the bytes of input, for the caller's report of progress.
pub(crate) struct Meter<'a> {
    report: Option<Arc<OnProgress<'a>>>,
    stop: Option<&'a AtomicBool>,
    pub read: u64,
    pub total: Option<u64>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(
        inputs: &[Input],
        report: Option<Arc<OnProgress<'a>>>,
        stop: Option<&'a AtomicBool>,
    ) -> Self {
        Self { report, stop, read: 0, total: inputs.iter().map(Input::expected_size).sum() }
    }

    /// Fails if the caller has asked to stop.
    pub fn check(&self) -> Result<()> {
        match self.stop {
            Some(stop) if stop.load(Relaxed) => Err(Error::Read { cause: ErrorKind::Interrupted.into() }),
            _ => Ok(()),
        }
    }

    pub fn advance(&mut self, bytes: u64) {
        self.read = (self.read + bytes).min(self.total.unwrap_or(u64::MAX));
        if let Some(report) = &self.report {
            report(self.read, self.total);
        }
    }
}
