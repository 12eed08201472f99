//! Tells the format of a forest from its text and its file's name.

use std::path::Path;

use super::cursor::{Cursor, quote};
use super::header::Header;
use super::{Ignored, Separator, TreeFormat};
use crate::error::Result;

pub(super) enum Syntax {
    Newick,
    Json,
    Table(Header),
}

pub(super) fn detect(
    cursor: Cursor,
    format: Option<TreeFormat>,
    separator: Option<Separator>,
    ignored: &mut Ignored,
) -> Result<Syntax> {
    let Cursor { path, text, .. } = cursor;
    let first = text.trim_start();
    match format {
        Some(TreeFormat::Newick) => return Ok(Syntax::Newick),
        Some(TreeFormat::Json) => return Ok(Syntax::Json),
        None if starts_like_json(first) => return Ok(Syntax::Json),
        None if has_newick_name(path) && first.starts_with(['(', '[']) => return Ok(Syntax::Newick),
        _ => {}
    }
    match Header::find(cursor, separator, ignored)? {
        Some(header) => Ok(Syntax::Table(header)),
        None if format.is_none() && has_extension(path, &["json"]) => Ok(Syntax::Json),
        None if first.is_empty() || (format.is_none() && may_be_newick(path, text)) => Ok(Syntax::Newick),
        None => {
            let line = quote(first.split(['\r', '\n']).next().unwrap_or_default());
            let others = if format.is_none() { ", or Newick, or JSON" } else { "" };
            let message =
                format!("found {line}, expected a header with the columns `id` and `parent`{others}");
            Err(cursor.error_on_line(text.len() - first.len(), message))
        }
    }
}

fn starts_like_json(text: &str) -> bool {
    let in_array = text.strip_prefix('[').map(str::trim_start);
    text.starts_with('{') || in_array.is_some_and(|rest| rest.starts_with('{') || rest.trim_end() == "]")
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn has_newick_name(path: &Path) -> bool {
    has_extension(path, &["nwk", "newick", "nhx", "tre", "tree", "nex", "nexus"])
}

/// Whether text without a table's header is to be read, and so refused, as Newick.
fn may_be_newick(path: &Path, text: &str) -> bool {
    let text = text.trim();
    text.starts_with(['(', '['])
        || text.starts_with("#NEXUS")
        || has_newick_name(path)
        || (text.find(';').is_some_and(|at| at + 1 == text.len()) && !text.contains(['\r', '\n']))
}
