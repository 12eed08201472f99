//! Jagged data, as a kernel sees it.
