//! Parsing text on a GPU or the emulator. `stream/files` drives it, and the CPU's parser is in `io/text`.

mod plan;

pub(crate) use plan::{Slots, Target, parse_bytes, place_from_host};
