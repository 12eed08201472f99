//! The values of flags that several commands share.

use clap::ValueEnum;
use warpline::io;

use crate::failure::{Failure, Result};

/// The least `--memory-limit`, which leaves room for two chunks and their results.
pub const MIN_MEMORY: usize = 64 << 10;

/// The type that numbers are read as.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Dtype {
    #[value(alias = "float32")]
    F32,
    #[value(alias = "float64")]
    F64,
}

/// Declares the names of a library enum's variants.
macro_rules! names {
    ($($name:ident { $($variant:ident $($alias:literal)*,)* })*) => {$(
        #[derive(Clone, Copy, PartialEq, ValueEnum)]
        pub enum $name {
            $($(#[value(alias = $alias)])* $variant,)*
        }

        impl From<$name> for io::$name {
            fn from(name: $name) -> Self {
                match name {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

names! {
    Separator {
        Semicolon ";",
        Tab "\t" "\\t",
        Comma ",",
        Bar "|" "pipe",
        Blank " " "blanks" "space" "whitespace",
    }
    Decimal {
        Point "." "dot",
        Comma ",",
    }
    Missing {
        Refuse,
        Skip,
        Nan,
    }
}

/// The names in the list that `flag` was given. They become titles, so none may stand twice.
pub fn distinct_names(flag: &str, list: &[impl ValueEnum]) -> Result<Vec<String>> {
    distinct(
        flag,
        list.iter().filter_map(ValueEnum::to_possible_value).map(|value| value.get_name().to_owned()),
    )
}

/// The names in a flag's list. Fails if one comes twice.
pub fn distinct(flag: &str, list: impl Iterator<Item = String>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in list {
        if names.contains(&name) {
            return Err(Failure::usage(format_args!("{flag} names {name} twice")));
        }
        names.push(name);
    }
    Ok(names)
}

/// Reads a size as `dd` and `split` do: `M` and `MiB` are 2^20 bytes, and `MB` is 10^6.
pub fn memory_limit(text: &str) -> Result<usize, &'static str> {
    let text = text.trim();
    // An empty WARPLINE_MEMORY_LIMIT is as good as none.
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        return Ok(usize::MAX);
    }
    let units = parse_size::Config::new();
    let units = if text.ends_with(['b', 'B']) { units.with_decimal() } else { units.with_binary() };
    match units.parse_size(text).map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX)) {
        Ok(bytes @ MIN_MEMORY..) => Ok(bytes),
        Ok(_) => Err("expected at least 64K, in the flag or in WARPLINE_MEMORY_LIMIT"),
        Err(_) => {
            Err("expected a size such as 512M or 2GiB, or none, in the flag or in WARPLINE_MEMORY_LIMIT")
        }
    }
}

#[test]
fn sizes_take_binary_and_decimal_units() {
    for (text, bytes) in [
        ("65536", 1 << 16),
        ("512M", 512 << 20),
        ("512m", 512 << 20),
        ("2GiB", 2 << 30),
        ("1.5 G", 3 << 29),
        ("3MB", 3_000_000),
        ("none", usize::MAX),
    ] {
        assert_eq!(memory_limit(text), Ok(bytes), "{text}");
    }
    for text in ["0", "512", "63K", "-1G", "G", "1,5G", "2 gallons", "99999999E"] {
        assert!(memory_limit(text).is_err(), "{text}");
    }
}
