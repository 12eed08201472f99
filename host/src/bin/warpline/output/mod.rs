//! Where results go, and in what form.

mod aligned;
mod destination;
mod heat_map;
mod matrix;
mod replacement;
mod signals;
mod table;

pub use self::destination::Output;
pub use self::matrix::MatrixFormat;
pub use self::replacement::remove_unfinished;
pub use self::signals::survive_file_size_limit;
pub use self::table::{Cell, Table};

/// The forms of text that results take.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
}
