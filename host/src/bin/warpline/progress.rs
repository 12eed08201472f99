//! A progress bar on standard error, shown only on a terminal and only once the work has taken a while.

use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(300);

/// Counts bytes. Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    shown: Once,
}

impl Progress {
    pub fn new(label: impl Into<String>) -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
            .with_message(label.into())
            .with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now(), shown: Once::new() }
    }

    pub fn set(&self, done: u64, total: Option<u64>) {
        self.bar.set_position(done);
        if self.start.elapsed() >= DELAY {
            self.shown.call_once(|| self.show(total));
        }
    }

    fn show(&self, total: Option<u64>) {
        let template = match total {
            Some(total) => {
                self.bar.set_length(total);
                "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left"
            }
            None => "{msg} {spinner} {bytes}, {bytes_per_sec}",
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
    }
}
