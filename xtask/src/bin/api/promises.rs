//! Compares two listings by what they promise a program, which leaves out the names of private things.

use std::collections::HashSet;

/// The lines of `released` that `current` does not keep.
pub fn broken(released: &str, current: &str) -> Vec<String> {
    let kept: HashSet<_> = promises(current).collect();
    let lines = released.lines().zip(promises(released));
    lines.filter(|(_, promise)| !kept.contains(promise)).map(|(line, _)| line.into()).collect()
}

/// For each line, its public content. A member comes with its `impl` line, which has its bounds.
fn promises(listing: &str) -> impl Iterator<Item = String> {
    let modules: HashSet<_> = listing.lines().filter_map(|line| line.strip_prefix("pub mod ")).collect();
    let mut block = String::new();
    listing.lines().map(move |line| {
        let plain = without_private_supertraits(&without_modules(line));
        let Some((_, item)) = line.split_once("pub ") else {
            block.clone_from(&plain);
            return plain;
        };
        // The item's own path is public, unlike those by which rustdoc names the types in its signature.
        let path = paths(item).find(|path| path.contains("::")).unwrap_or_default();
        let is_of_generic_type = item.split(['(', '=']).next().is_some_and(|name| name.contains(">::"));
        if !is_of_generic_type && path.rsplit_once("::").is_some_and(|(parent, _)| modules.contains(parent)) {
            block.clear();
        }
        format!("{block} / {path} / {plain}")
    })
}

fn is_in_path(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == ':'
}

/// The line, cut into paths and what lies between them.
fn paths(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let kind = is_in_path(rest.chars().next()?);
        let (part, after) =
            rest.split_at(rest.find(|letter| is_in_path(letter) != kind).unwrap_or(rest.len()));
        rest = after;
        Some(part)
    })
}

/// Shortens `warpline::some::module::Type::item` to `warpline::Type::item`.
fn without_modules(line: &str) -> String {
    let shorten = |path: &str| {
        let names: Vec<_> = path.split("::").collect();
        match names.iter().position(|name| name.starts_with(char::is_uppercase)) {
            Some(first) if path.starts_with("warpline") => [&names[..1], &names[first..]].concat().join("::"),
            _ => path.into(),
        }
    };
    paths(line).map(shorten).collect()
}

/// Replaces the supertraits that seal a trait by one mark. rustdoc gives those no path from a crate.
fn without_private_supertraits(line: &str) -> String {
    let Some((name, bounds)) = line.split_once(": ").filter(|(name, _)| name.contains(" trait ")) else {
        return line.into();
    };
    let is_private = |bound: &&str| bound.starts_with(char::is_uppercase) || bound.starts_with("sealed::");
    let (private, public): (Vec<_>, Vec<_>) = bounds.split(" + ").partition(is_private);
    format!("{name}: {} (sealed: {})", public.join(" + "), !private.is_empty())
}

#[cfg(test)]
mod tests {
    const RELEASED: &str = "\
pub mod warpline
pub mod warpline::io
pub struct warpline::io::Table<T>
impl<T: core::marker::Copy> warpline::io::Table<T>
pub fn warpline::io::Table<T>::rows(&self) -> warpline::data::rows::Rows
pub fn warpline::io::read(usize)
pub trait warpline::Open: core::marker::Copy
pub trait warpline::Value: core::marker::Copy + Compute
";

    fn broken_by(from: &str, to: &str) -> usize {
        assert!(RELEASED.contains(from));
        super::broken(RELEASED, &RELEASED.replace(from, to)).len()
    }

    #[test]
    fn additions_and_private_names_break_nothing() {
        assert_eq!(broken_by("data::rows::Rows", "resident::Rows"), 0);
        assert_eq!(broken_by("Compute", "Kernels + Native"), 0);
        assert_eq!(broken_by("pub fn warpline::io::read", "impl Drop for X\npub fn warpline::io::read"), 0);
    }

    #[test]
    fn a_line_that_is_gone_or_changed_is_found() {
        assert_eq!(broken_by("pub fn warpline::io::read(usize)\n", ""), 1);
        assert_eq!(broken_by("read(usize)", "read(u64)"), 1);
        assert_eq!(broken_by("rows::Rows", "rows::Lines"), 1);
        assert_eq!(broken_by("struct warpline::io::Table", "struct warpline::Table"), 1);
        assert_eq!(broken_by("Open: core::marker::Copy", "Open: core::marker::Copy + Sealed"), 1);
        // The old `impl` stays, but the method moves to one with a tighter bound.
        assert_eq!(
            broken_by("pub fn warpline::io::Table", "impl<T: Ord> Table<T>\npub fn warpline::io::Table"),
            1
        );
    }
}
