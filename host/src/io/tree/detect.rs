//! Tells the format of a forest from its text and its file's name.

use std::path::Path;

use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::header::Header;
use super::{TreeFormat, TreeReader, nexus, numbered};
use crate::error::{Error, Result};

pub(super) enum Syntax {
    Newick,
    Nexus,
    Json,
    Table(Header),
}

/// Finds the syntax, and refuses chosen columns that cannot apply to it.
pub(super) fn detect(cursor: Cursor, reader: &TreeReader, findings: &mut Findings) -> Result<Syntax> {
    let [id, parent, ..] = reader.columns.roles();
    if id.given.is_some()
        && (id.given == parent.given || id.number().is_some_and(|id| Some(id) == parent.number()))
    {
        let message = "the id and the parent cannot be one column: give --parent-column another";
        return Err(Error::format(cursor.path, message));
    }
    if cursor.text.trim_start().is_empty() {
        return Ok(Syntax::Newick);
    }
    match (syntax(cursor, reader, findings)?, reader.columns.first_flag()) {
        (Syntax::Newick | Syntax::Nexus, Some(flag)) => Err(Error::format(
            cursor.path,
            format_args!("Newick and NEXUS have no columns: leave out {flag}, or give --input-format table"),
        )),
        (syntax, _) => Ok(syntax),
    }
}

fn syntax(cursor: Cursor, reader: &TreeReader, findings: &mut Findings) -> Result<Syntax> {
    let (Cursor { path, text, .. }, format) = (cursor, reader.format);
    let first = text.trim_start();
    let has_bracket = first.starts_with(['(', '[']);
    match format {
        Some(TreeFormat::Newick) => return Ok(Syntax::Newick),
        Some(TreeFormat::Nexus) => return Ok(Syntax::Nexus),
        Some(TreeFormat::Json) => return Ok(Syntax::Json),
        None if starts_like_json(first) => return Ok(Syntax::Json),
        None if nexus::is_next(cursor) => return Ok(Syntax::Nexus),
        None if has_newick_name(path) && has_bracket => return Ok(Syntax::Newick),
        _ => {}
    }
    let [id, parent, ..] = reader.columns.roles();
    let header = match (id.number(), parent.number()) {
        (Some(_), Some(_)) if format.is_none() && has_bracket => None,
        (Some(id), Some(parent)) => Some(numbered::find(cursor, reader, [id, parent], findings)?),
        _ => Header::find(cursor, reader, findings)?,
    };
    match header {
        Some(header) => Ok(Syntax::Table(header)),
        None if format.is_none() && has_extension(path, &["json"]) => Ok(Syntax::Json),
        None if format.is_none() && may_be_newick(path, text) => Ok(Syntax::Newick),
        None => {
            let line = quote(first.split(['\r', '\n']).next().unwrap_or_default());
            let (id, parent) = (id.title("id"), parent.title("parent"));
            let others = if format.is_none() { ", or Newick, NEXUS or JSON" } else { "" };
            let remedy = match first.starts_with('<') {
                true => "export a tree in XML as Newick",
                false => {
                    "give --id-column and --parent-column, with the table's titles or both with numbers from 0"
                }
            };
            let message = format!(
                "found {line}, expected a header with the columns {id} and {parent}{others}: {remedy}"
            );
            Err(cursor.error_on_line(text.len() - first.len(), message))
        }
    }
}

fn starts_like_json(text: &str) -> bool {
    let in_array = text.strip_prefix('[').map(str::trim_start);
    text.starts_with('{') || in_array.is_some_and(|rest| rest.starts_with('{') || rest.trim_end() == "]")
}

/// Whether the name ends in one of the `known` extensions, or in one and `.gz`.
fn has_extension(path: &Path, known: &[&str]) -> bool {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let path = path.file_stem().filter(|_| is_packed).map_or(path, Path::new);
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn has_newick_name(path: &Path) -> bool {
    has_extension(path, &["nwk", "newick", "nhx", "tre", "tree", "nex", "nexus"])
}

/// Whether text without a table's header is to be read, and so refused, as Newick.
fn may_be_newick(path: &Path, text: &str) -> bool {
    let text = text.trim();
    text.starts_with(['(', '['])
        || has_newick_name(path)
        || (text.find(';').is_some_and(|at| at + 1 == text.len()) && !text.contains(['\r', '\n']))
}
