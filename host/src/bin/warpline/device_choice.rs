//! The value of `--device`.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use warpline::Device;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceChoice {
    Auto,
    /// The GPU with this index, or the first that can be used.
    Gpu(Option<usize>),
    Cpu,
    Emulator,
}

impl DeviceChoice {
    /// The device that was named, or `None` for `auto`.
    pub fn open(self) -> warpline::Result<Option<Device>> {
        Ok(Some(match self {
            Self::Auto => return Ok(None),
            Self::Cpu => Device::cpu(),
            Self::Emulator => Device::emulator(),
            Self::Gpu(Some(index)) => Device::gpu(index)?,
            Self::Gpu(None) => match Device::gpu(0) {
                Ok(first) => first,
                Err(why) => (1..Device::gpu_count()?).find_map(|index| Device::gpu(index).ok()).ok_or(why)?,
            },
        }))
    }

    fn from_name(name: String) -> Result<Self, &'static str> {
        match name.trim().to_ascii_lowercase().as_str() {
            // An empty WARPLINE_DEVICE is as good as none.
            "auto" | "" => Ok(Self::Auto),
            "gpu" => Ok(Self::Gpu(None)),
            "cpu" => Ok(Self::Cpu),
            "emulator" => Ok(Self::Emulator),
            other => match other.strip_prefix("gpu:").and_then(|index| index.parse().ok()) {
                Some(index) => Ok(Self::Gpu(Some(index))),
                None => Err("expected auto, gpu, gpu:N, cpu or emulator, in the flag or in WARPLINE_DEVICE"),
            },
        }
    }
}

/// Takes any `gpu:N`, and offers the other names for completion.
#[derive(Clone)]
pub struct DeviceParser;

impl TypedValueParser for DeviceParser {
    type Value = DeviceChoice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<DeviceChoice, clap::Error> {
        StringValueParser::new().try_map(DeviceChoice::from_name).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(["auto", "gpu", "cpu", "emulator"].into_iter().map(PossibleValue::new)))
    }
}
