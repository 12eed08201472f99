//! A progress bar on standard error, shown only on a terminal and only once the work has taken a while.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressBarIter, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Counts bytes, or else shows the time that has passed. Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    /// The thread that draws, until the sender is dropped.
    painter: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

/// The painters that run. A later one waits for those before it, as two bars would share a line.
static PAINTERS: AtomicUsize = AtomicUsize::new(0);

impl Progress {
    pub fn new(label: impl Display) -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
            .with_message(label.to_string().escape_debug().to_string());
        let start = || {
            let ((sender, stop), bar) = (mpsc::channel(), bar.clone());
            let earlier = PAINTERS.fetch_add(1, Relaxed);
            let paint = move || {
                let mut pause = DELAY;
                while stop.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    if earlier > 0 && PAINTERS.load(Relaxed) > 1 {
                        continue;
                    }
                    bar.set_style(style(&bar));
                    if std::mem::replace(&mut pause, TICK) == DELAY {
                        bar.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    bar.tick();
                }
                bar.finish_and_clear();
                PAINTERS.fetch_sub(1, Relaxed);
            };
            Some((sender, thread::Builder::new().spawn(paint).ok()?))
        };
        Self { painter: io::stderr().is_terminal().then(start).flatten().into(), bar }
    }

    pub fn set(&self, done: u64, total: Option<u64>) {
        if let Some(total) = total {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
    }

    /// Clears the bar for good.
    pub fn finish(&self) {
        if let Some((sender, painter)) = self.painter.lock().ok().and_then(|mut painter| painter.take()) {
            drop(sender);
            let _ = painter.join();
        }
    }

    /// Counts what is written to `out`.
    pub fn watch<W: io::Write>(&self, out: W) -> ProgressBarIter<W> {
        self.bar.wrap_write(out)
    }
}

fn style(bar: &ProgressBar) -> ProgressStyle {
    let template = match (bar.length(), bar.position()) {
        (Some(_), _) => "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left",
        (None, 0) => "{msg} {spinner} {elapsed}",
        (None, _) => "{msg} {spinner} {bytes}, {bytes_per_sec}",
    };
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
    }
}
