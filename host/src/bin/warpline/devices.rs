//! `warpline devices`: what can run here.

use warpline::{Device, Error};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Format, Output};

/// List what can run here, and why a GPU is missing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpline devices")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result {
    let mut devices = match Device::gpu_count() {
        Ok(count) => (0..count).map(|index| (format!("gpu:{index}"), Device::gpu(index))).collect(),
        Err(why) => vec![("gpu".to_owned(), Err(why))],
    };
    devices.extend([Device::cpu(), Device::emulator()].map(|device| (device.to_string(), Ok(device))));

    context.write_table(&Output::stdout(), Format::Text, &["device", "status", "description"], |table| {
        devices.into_iter().try_for_each(|(name, device)| {
            let (status, description) = match device {
                Ok(device) => ("ready", device.description()),
                Err(Error::NoGpu { reason, .. }) => ("missing", reason),
                Err(why) => ("failed", why.to_string()),
            };
            table.row([name.as_str(), status, &description].map(Into::into))
        })
    })
}
