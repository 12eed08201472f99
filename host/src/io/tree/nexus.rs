//! NEXUS: blocks of commands, of which `tree`, `translate` and `taxlabels` matter here.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Real;
use super::cursor::{Cursor, quote};
use super::newick::Parser;
use crate::error::Result;

const SIGNATURE: &str = "#nexus";

/// Whether the first word that is no comment is `#NEXUS`.
pub(super) fn is_next(mut cursor: Cursor) -> bool {
    cursor.skip_comments().is_ok()
        && cursor.rest().get(..SIGNATURE.len()).is_some_and(|start| start.eq_ignore_ascii_case(SIGNATURE))
}

/// Reads the trees of every trees block.
pub(super) fn blocks<T: Real>(parser: &mut Parser<T>) -> Result<()> {
    // The labels of each taxa block.
    let mut taxa: Vec<Vec<_>> = Vec::new();
    let mut block: Option<Cow<str>> = None;
    loop {
        parser.cursor.skip_comments()?;
        let start = parser.cursor;
        if start.peek().is_none() {
            break;
        }
        // Files may have been joined.
        if is_next(start) {
            parser.cursor.offset += SIGNATURE.len();
            (taxa, block) = (Vec::new(), None);
            continue;
        }
        let Some(command) = token(parser)? else {
            skip_command(parser)?;
            continue;
        };
        let is = |word: &str| command.eq_ignore_ascii_case(word);
        let is_in = |name: &str| block.as_ref().is_some_and(|block| block.eq_ignore_ascii_case(name));
        if is("begin") {
            let name = expect_token(parser, "the name of a block")?;
            if !["trees", "taxa"].iter().any(|known| name.eq_ignore_ascii_case(known)) {
                parser.findings.ignored.add(&name);
            }
            parser.translation = if let [labels] = &taxa[..] { by_number(labels) } else { HashMap::new() };
            block = Some(name);
            end_command(parser, "`;`")?;
        } else if is("end") || is("endblock") {
            block = None;
            // The last `;` of a file is often left off.
            parser.cursor.skip_comments()?;
            parser.cursor.eat(b';');
        } else if block.is_none() {
            return Err(start.unexpected("the `begin` of a NEXUS block: put other text in [brackets]"));
        } else if is_in("taxa") && is("taxlabels") {
            taxa.push(std::iter::from_fn(|| token(parser).transpose()).collect::<Result<Vec<_>>>()?);
            // Labels that are not plain words are only needed if a tree has numbers for them.
            if !parser.cursor.eat(b';') {
                taxa.pop();
                skip_command(parser)?;
            }
        } else if is_in("trees") && is("translate") {
            translate(parser)?;
        } else if is_in("trees") && (is("tree") || is("utree")) {
            tree(parser)?;
        } else {
            skip_command(parser)?;
            // A command that lacks its `;`, or is misspelt, would take a tree with it.
            if is_in("trees") && holds_a_tree(start, parser.cursor.offset) {
                return Err(start.unexpected("`tree`, or a `;` between this command and the next tree"));
            }
        }
    }
    if parser.is_empty() {
        return Err(parser.cursor.unexpected("a trees block with a tree in it"));
    }
    if block.is_some_and(|block| block.eq_ignore_ascii_case("trees")) {
        let (cursor, message) = (parser.cursor, "the trees block has no `end`, so the file may be cut short");
        parser.findings.note(cursor, cursor.text.trim_end().len(), message);
    }
    Ok(())
}

/// Reads the rest of `tree * name = (a,b);`
fn tree<T: Real>(parser: &mut Parser<T>) -> Result<()> {
    while token(parser)?.is_some() {}
    if !parser.cursor.eat(b'=') {
        return Err(parser.cursor.unexpected("a `=` between a tree's name and the tree"));
    }
    parser.cursor.skip_comments()?;
    if parser.cursor.peek() == Some(b';') {
        return Err(parser.cursor.unexpected("a tree"));
    }
    parser.tree()?;
    end_command(parser, "`;`")
}

/// Reads the rest of `translate 1 ash, 2 elm;`
fn translate<T: Real>(parser: &mut Parser<T>) -> Result<()> {
    let mut table = HashMap::new();
    while let Some(key) = token(parser)? {
        let place = parser.cursor.offset;
        let name = expect_token(parser, "a name for this key of the translate table")?;
        if table.insert(key.to_string(), name.into_owned()).is_some() {
            let message = format_args!("the key {} is repeated in the translate table", quote(&key));
            return Err(parser.cursor.error_on_line(place, message));
        }
        parser.cursor.skip_comments()?;
        if !parser.cursor.eat(b',') {
            break;
        }
    }
    // A tree may use a name as well as its key.
    for name in table.values().cloned().collect::<Vec<_>>() {
        table.entry(name.clone()).or_insert(name);
    }
    parser.translation = table;
    end_command(parser, "`,` or `;` in the translate table: put a name with blanks in quotes")
}

/// Without a translate table, a tree may call a taxon by its place among the labels, from 1.
fn by_number(labels: &[Cow<str>]) -> HashMap<String, String> {
    let numbers = (1..).zip(labels).map(|(number, label): (u64, _)| (number.to_string(), label.to_string()));
    numbers.chain(labels.iter().map(|label| (label.to_string(), label.to_string()))).collect()
}

/// The next word or name in quotes, unless punctuation or the end of the file comes first.
fn token<'a, T>(parser: &mut Parser<'a, T>) -> Result<Option<Cow<'a, str>>> {
    parser.cursor.skip_comments()?;
    if let Some(name) = parser.cursor.quoted(&mut parser.backslash)? {
        return Ok(Some(name));
    }
    let start = parser.cursor.offset;
    let word = parser.cursor.take_until(ends_token);
    parser.cursor.check_length(start, "word")?;
    Ok((!word.is_empty()).then_some(word.into()))
}

fn ends_token(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'=' | b'[' | ..=b' ')
}

fn expect_token<'a, T>(parser: &mut Parser<'a, T>, expected: &str) -> Result<Cow<'a, str>> {
    token(parser)?.ok_or_else(|| parser.cursor.unexpected(expected))
}

fn end_command<T>(parser: &mut Parser<T>, expected: &str) -> Result<()> {
    parser.cursor.skip_comments()?;
    if parser.cursor.eat(b';') { Ok(()) } else { Err(parser.cursor.unexpected(expected)) }
}

/// Steps over the rest of a command, whose words may be as long as a genome.
fn skip_command<T>(parser: &mut Parser<T>) -> Result<()> {
    loop {
        parser.cursor.skip_comments()?;
        if parser.cursor.eat(b';') {
            return Ok(());
        }
        if parser.cursor.peek().is_none() {
            return Err(parser.cursor.unexpected("the `;` that ends a command"));
        }
        if parser.cursor.quoted(&mut parser.backslash)?.is_none()
            && parser.cursor.take_until(ends_token).is_empty()
        {
            parser.cursor.offset += 1;
        }
    }
}

/// Whether a `=` and then a `(` stand between the cursor and `end`.
fn holds_a_tree(mut cursor: Cursor, end: usize) -> bool {
    cursor.text = &cursor.text[..end];
    loop {
        cursor.take_until(|byte| byte == b'=');
        if !cursor.eat(b'=') || cursor.skip_comments().is_err() {
            return false;
        }
        if cursor.eat(b'(') {
            return true;
        }
    }
}
