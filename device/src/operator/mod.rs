//! Operators for reduce and scan.
