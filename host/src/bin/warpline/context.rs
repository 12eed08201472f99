//! What all commands share: the choice of device, the timings, and the form of the results.
//!
//! A command checks its [`Output`] and calls [`Context::check_device`] first, so that neither fails after a
//! long read. Then it reads, asks for a [`Context::device`] that suits the size, computes and writes.

use std::cell::{self, OnceCell};
use std::io;
use std::thread;
use std::time::{Duration, Instant};

use warpline::io::Input;
use warpline::{Device, DeviceKind, StreamTimes};

use crate::device_choice::{DeviceChoice, DeviceParser};
use crate::failure::{Result, note, tell};
use crate::output::{Format, Output, Table};
use crate::{flags, listing, thresholds};

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct CommonArgs {
    /// Where to compute: auto, gpu, gpu:N, cpu or emulator. auto takes a GPU if the input repays its start-up
    #[arg(long, global = true, env = "WARPLINE_DEVICE", default_value = "auto")]
    #[arg(value_parser = DeviceParser, hide_possible_values = true)]
    device: DeviceChoice,
    /// The most device memory to use, such as 512M or 2GiB. jagged and xorsum work in chunks that fit
    #[arg(long, global = true, env = "WARPLINE_MEMORY_LIMIT", value_name = "SIZE", default_value = "none")]
    #[arg(value_parser = flags::memory_limit)]
    memory_limit: usize,
    /// Print the device and the time of each phase on standard error
    #[arg(long, global = true)]
    timings: bool,
    /// The form of the results [default: by OUT's extension, else the command's own]
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
}

/// What `--timings` tells apart.
#[derive(Clone, Copy)]
pub enum Phase {
    Start,
    Read,
    Upload,
    Kernel,
    Download,
    Write,
}

const PHASE_NAMES: [&str; 6] = ["start", "read", "upload", "kernel", "download", "write"];

pub struct Context {
    args: CommonArgs,
    device: OnceCell<Device>,
    times: [cell::Cell<Duration>; PHASE_NAMES.len()],
}

impl Context {
    pub fn new(args: CommonArgs) -> Self {
        Self { args, device: OnceCell::new(), times: Default::default() }
    }

    /// Opens the device now if the user named one.
    pub fn check_device(&self) -> Result {
        if self.device.get().is_none()
            && let Some(device) = self.time(Phase::Start, || self.args.device.open())?
        {
            self.device.get_or_init(|| self.limit(device));
        }
        Ok(())
    }

    /// The device for a job on `bytes` of input, which takes `memory` on a GPU. `auto` takes a GPU from
    /// `threshold` bytes on, if one has that much free, and else the CPU without a limit. The first call
    /// settles the device.
    pub fn device(
        &self,
        bytes: u64,
        threshold: u64,
        memory: &dyn Fn(&Device) -> warpline::Result<usize>,
    ) -> Result<Device> {
        self.check_device()?;
        let has_room = |gpu: &Device| matches!((memory(gpu), gpu.available_memory()), (Ok(needed), Ok(free)) if needed <= free);
        let auto = || self.gpu_if(bytes >= threshold).filter(has_room).unwrap_or_else(Device::cpu);
        Ok(self.device.get_or_init(auto).clone())
    }

    /// As [`device`](Self::device), for a job that fits itself to the memory that it finds.
    pub fn device_for_chunks(&self, bytes: u64, threshold: u64) -> Result<Device> {
        self.check_device()?;
        let auto = || self.gpu_if(bytes >= threshold).unwrap_or_else(|| self.limit(Device::cpu()));
        Ok(self.device.get_or_init(auto).clone())
    }

    /// The device for reading and reducing the files that `list` gives, and those files. Unless their text
    /// `is_plain`, the CPU has to parse it.
    ///
    /// A GPU takes a while to open. Meanwhile the files are listed, and the first are read into the system's cache.
    pub fn device_for_files(
        &self,
        is_plain: bool,
        list: &dyn Fn() -> Result<Vec<Input>>,
    ) -> Result<(Device, Vec<Input>)> {
        let (choice, list) = (self.args.device, || self.time(Phase::Read, list));
        let listed = if matches!(choice, DeviceChoice::Gpu(_)) { None } else { Some(list()?) };
        let repays = |inputs: &Vec<Input>| {
            choice == DeviceChoice::Auto
                && is_plain
                && thresholds::files_repay_the_gpu(inputs, self.args.memory_limit)
        };
        if !listed.as_ref().is_none_or(repays) {
            return Ok((self.device_for_chunks(0, u64::MAX)?, listed.unwrap_or_default()));
        }
        let (inputs, opened) = thread::scope(|scope| {
            let opening = scope.spawn(move || choice.open()?.map_or_else(Device::best, Ok));
            let inputs = listed.map_or_else(list, Ok);
            self.time(Phase::Start, || {
                inputs.iter().for_each(|inputs| listing::read_ahead(inputs, &|| opening.is_finished()));
                (inputs, opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        });
        let (inputs, device) = match opened {
            Err(why) if choice == DeviceChoice::Auto => {
                note(format_args!("running on the CPU: {why}"));
                (inputs?, Device::cpu())
            }
            opened => (inputs?, opened?),
        };
        Ok((self.device.get_or_init(|| self.limit(device)).clone(), inputs))
    }

    /// The device that the user named, if it opens. It is for a command that has no need of one.
    pub fn named_device(&self) -> Option<Device> {
        self.check_device().unwrap_or_else(|why| note(format_args!("running on the CPU: {why}")));
        self.device.get().cloned()
    }

    /// The device that the user named, else a GPU if there is one.
    pub fn best_device(&self) -> Result<Device> {
        self.device_for_chunks(0, 0)
    }

    fn gpu_if(&self, repays: bool) -> Option<Device> {
        let best = self.time(Phase::Start, || repays.then(Device::best))?;
        let best = best.inspect_err(|why| note(format_args!("running on the CPU: {why}"))).ok()?;
        (best.kind() == DeviceKind::Gpu).then(|| self.limit(best))
    }

    fn limit(&self, device: Device) -> Device {
        device.set_memory_limit(self.args.memory_limit);
        device
    }

    /// Runs `work`, and counts its time for `phase`, less what it counts for phases itself.
    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let (start, before) = (Instant::now(), self.time_counted());
        let result = work();
        self.end_phase(phase, start, before);
        result
    }

    #[inline(never)]
    fn time_counted(&self) -> Duration {
        self.times.iter().map(cell::Cell::get).sum()
    }

    #[inline(never)]
    fn end_phase(&self, phase: Phase, start: Instant, counted_before: Duration) {
        self.add_time(phase, start.elapsed().saturating_sub(self.time_counted() - counted_before));
    }

    /// As [`time`](Self::time), for work that is queued on `device`: it waits for that too.
    pub fn time_on<T>(
        &self,
        device: &Device,
        phase: Phase,
        work: impl FnOnce() -> warpline::Result<T>,
    ) -> Result<T> {
        self.time(phase, || {
            let result = work()?;
            device.wait()?;
            Ok(result)
        })
    }

    fn add_time(&self, phase: Phase, time: Duration) {
        self.times[phase as usize].update(|total| total + time);
    }

    /// Counts the phases of a streamed operation, whose reader took `reading` of the time of its uploads.
    pub fn add_stream_times(&self, times: &StreamTimes, reading: Duration) {
        self.add_time(Phase::Start, times.start);
        self.add_time(Phase::Read, times.read + reading);
        self.add_time(Phase::Upload, times.upload.saturating_sub(reading));
        self.add_time(Phase::Kernel, times.kernel);
        self.add_time(Phase::Download, times.download);
    }

    pub fn print_timings(&self) {
        if !self.args.timings {
            return;
        }
        let mut line = match self.device.get() {
            Some(gpu) if gpu.kind() == DeviceKind::Gpu => format!("device {gpu} ({})", gpu.description()),
            Some(device) => format!("device {device}"),
            None => "device cpu".to_owned(),
        };
        for (name, time) in PHASE_NAMES.iter().zip(&self.times) {
            line += &format!(", {name} {:.3} ms", time.get().as_secs_f64() * 1e3);
        }
        tell(line);
    }

    /// What `--format` says, if it is given.
    pub fn format(&self) -> Option<Format> {
        self.args.format
    }

    /// Writes a table in the form of `--format`, else of the output's extension, else as `usual`.
    pub fn write_table(
        &self,
        output: &Output,
        usual: Format,
        columns: &[&str],
        rows: impl FnOnce(&mut Table) -> io::Result<()>,
    ) -> Result {
        let format = self.args.format.or(output.table_format()).unwrap_or(usual);
        self.time(Phase::Write, || output.write(|out| Table::write(out, format, columns, rows)))
    }
}
