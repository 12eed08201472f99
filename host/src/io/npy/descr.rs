//! NumPy's many ways to name a type of element.

use std::ffi::c_long;

/// The letters and names that stand for a kind and a size. The sizes of C's types are this machine's.
const ALIASES: &[(&str, char, usize)] = &[
    ("? bool bool_ bool8", 'b', 1),
    ("b byte int8", 'i', 1),
    ("h short int16", 'i', 2),
    ("i intc int32", 'i', 4),
    ("q longlong int64", 'i', 8),
    ("l long", 'i', size_of::<c_long>()),
    ("n p int int_ intp int0", 'i', size_of::<usize>()),
    ("B ubyte uint8", 'u', 1),
    ("H ushort uint16", 'u', 2),
    ("I uintc uint32", 'u', 4),
    ("Q ulonglong uint64", 'u', 8),
    ("L ulong", 'u', size_of::<c_long>()),
    ("N P uint uintp uint0", 'u', size_of::<usize>()),
    ("e half float16", 'f', 2),
    ("f single float32", 'f', 4),
    ("d double float float_ float64", 'f', 8),
];

/// NumPy's letter for the kind of element, and its size: `('f', 8)` for `<f8`, `d` or `float64`.
pub(super) fn kind_and_size(descr: &str) -> Option<(char, usize)> {
    // A byte order and an empty shape may come first, in either order.
    let code = descr.replacen("()", "", 1);
    let code = code.strip_prefix(['<', '>', '=', '|']).unwrap_or(&code).trim_end();
    let mut rest = code.chars();
    let spelt = rest.next().zip(rest.as_str().trim_start().parse().ok());
    let alias = || ALIASES.iter().find(|(names, ..)| names.split(' ').any(|name| name == code));
    spelt.or_else(|| alias().map(|&(_, kind, size)| (kind, size)))
}
