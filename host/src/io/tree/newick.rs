//! Newick: `((a:1,b:2)x:3,c:4)r;`

use std::borrow::Cow;
use std::collections::HashMap;

use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::tokens::Backslash;
use super::{Decimal, Real, nexus};
use crate::data::{NO_NODE, Tree, TreeBuilder};
use crate::error::{Error, Result};
use crate::io::text::read_plain;

/// Reads a file with `content`, which is [`trees`] or [`nexus::blocks`].
///
/// A backslash is an ordinary character, as the standard has it. Only if that fails, or leaves a quote in a name
/// without quotes, is the file read again with `\'` for a quote.
pub(super) fn parse<T: Real>(
    cursor: Cursor,
    decimal: Option<Decimal>,
    content: fn(&mut Parser<T>) -> Result<()>,
    findings: &mut Findings,
) -> Result<Tree<T>> {
    let attempt = |escapes| {
        let mut parser = Parser::new(cursor, decimal, escapes);
        parser.findings.meter = findings.meter.clone();
        (content(&mut parser), parser)
    };
    let (mut result, mut parser) = attempt(false);
    if parser.backslash.is_seen && (result.is_err() || parser.has_stray_quote) {
        let reach = |result: &Result<()>| match result {
            Err(Error::Format { line, column, .. }) => (*line, *column),
            _ => (Some(u64::MAX), Some(u64::MAX)),
        };
        let second = attempt(true);
        if reach(&second.0) >= reach(&result) {
            (result, parser) = second;
        }
    }
    result?;
    parser.finish(findings)
}

/// Reads trees up to the end of the file.
pub(super) fn trees<T: Real>(parser: &mut Parser<T>) -> Result<()> {
    if nexus::is_next(parser.cursor) {
        return Err(parser
            .cursor
            .error_at(0, "found a NEXUS file, expected Newick: give --input-format nexus"));
    }
    loop {
        parser.cursor.skip_comments()?;
        match parser.cursor.peek() {
            None => return Ok(()),
            Some(b';') => parser.cursor.offset += 1,
            Some(_) => parser.tree()?,
        }
    }
}

pub(super) struct Parser<'a, T> {
    pub cursor: Cursor<'a>,
    pub backslash: Backslash,
    /// The name that a label stands for, in NEXUS.
    pub translation: HashMap<String, String>,
    pub findings: Findings,
    builder: TreeBuilder<T>,
    /// The nodes whose `(` awaits its `)`, each with the bracket's offset.
    open: Vec<(u32, usize)>,
    /// Whether the user says that no comma is a decimal mark.
    has_points: bool,
    /// Whether a name without quotes around it has held one, since the first backslash before a quote.
    has_stray_quote: bool,
    /// The first line break inside a word.
    first_break: Option<usize>,
    /// The first field after a branch length.
    first_field: Option<usize>,
}

impl<'a, T: Real> Parser<'a, T> {
    fn new(cursor: Cursor<'a>, decimal: Option<Decimal>, escapes: bool) -> Self {
        Self {
            cursor,
            backslash: Backslash { escapes, is_seen: false },
            translation: HashMap::new(),
            findings: Findings::default(),
            builder: TreeBuilder::new(),
            open: Vec::new(),
            has_points: decimal == Some(Decimal::Point),
            has_stray_quote: false,
            first_break: None,
            first_field: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.builder.is_empty()
    }

    fn finish(mut self, findings: &mut Findings) -> Result<Tree<T>> {
        *findings = Findings { ids: findings.ids.take(), ..std::mem::take(&mut self.findings) };
        for (offset, message) in [
            (
                self.first_break,
                "joined a name or number that goes on in the next line, here and wherever else one does",
            ),
            (self.first_field, "ignored the `:` fields after branch lengths; a name with a `:` needs quotes"),
        ] {
            offset.into_iter().for_each(|offset| findings.note(self.cursor, offset, message));
        }
        if let Some(offset) = self.first_hybrid() {
            let message =
                "this marks a node of a network with several parents; each mention is read as a node";
            findings.note(self.cursor, offset, message);
        }
        self.builder.build()
    }

    /// Where the first tag like `#H1` stands, if two names end in it.
    fn first_hybrid(&self) -> Option<usize> {
        let text = self.cursor.text;
        let is_tag = |tag: &&str| {
            let number = ["#H", "#R", "#LGT"].iter().find_map(|kind| tag.strip_prefix(kind));
            number.is_some_and(is_digits)
        };
        let tag_at = |at: usize| {
            text[at..].get(..1 + text[at + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count())
        };
        let (offset, tag) = memchr::memchr_iter(b'#', text.as_bytes())
            .find_map(|at| Some((at, tag_at(at).filter(is_tag)?)))?;
        (0..self.builder.len()).filter(|&node| self.builder.name(node).ends_with(tag)).nth(1).map(|_| offset)
    }

    /// Reads one tree, up to its `;`.
    pub fn tree(&mut self) -> Result<()> {
        loop {
            self.cursor.skip_comments()?;
            let start = self.cursor.offset;
            self.findings.meter.reach(start);
            self.cursor.check_nesting(self.open.len())?;
            let parent = self.open.last().map_or(NO_NODE, |&(node, _)| node);
            let node = self.builder.push(parent, "", T::zeroed());
            let node = node.map_err(|error| self.cursor.error_at(start, error))?;
            if self.cursor.eat(b'(') {
                self.open.push((node, start));
                continue;
            }
            self.label(node, true)?;
            while self.cursor.peek() == Some(b')') {
                let Some((node, _)) = self.open.pop() else {
                    let message = "unbalanced brackets: found a `)` that closes nothing";
                    return Err(self.cursor.error_at(self.cursor.offset, message));
                };
                self.cursor.offset += 1;
                self.label(node, false)?;
            }
            match (self.cursor.peek(), self.open.last()) {
                (Some(b','), Some(_)) => self.cursor.offset += 1,
                (Some(b';'), None) => return Ok(()),
                (Some(b';') | None, Some(&(_, bracket))) => {
                    let (line, column) = self.cursor.place(bracket);
                    return Err(self.cursor.unexpected(format_args!(
                        "`)`: the brackets are unbalanced, as the `(` at {line}:{column} is never closed"
                    )));
                }
                (_, Some(_)) => return Err(self.cursor.unexpected("`,` or `)`")),
                (_, None) => return Err(self.cursor.unexpected("the `;` that ends a Newick tree")),
            }
        }
    }

    /// Reads a node's name and branch length, either of which may be absent, and any further fields.
    fn label(&mut self, node: u32, is_leaf: bool) -> Result<()> {
        self.cursor.skip_comments()?;
        let start = self.cursor.offset;
        let label = match self.cursor.quoted(&mut self.backslash)? {
            Some(label) => label,
            // Without a bracket, nothing shows that the lines are Newick at all.
            None => {
                let word = self.word("name", !(is_leaf && self.open.is_empty()))?;
                self.has_stray_quote |= self.backslash.is_seen && word.contains(['\'', '"']);
                word
            }
        };
        let name = match self.translation.is_empty() {
            true => &*label,
            false => match self.translation.get(&*label) {
                // A number on an inner node is its support.
                _ if !is_leaf && label.parse::<f64>().is_ok() => &*label,
                Some(name) => name,
                None if is_digits(&label) => {
                    let message = format_args!(
                        "the leaf {} is no known taxon: add it to a translate table",
                        quote(&label)
                    );
                    return Err(self.cursor.error_at(start, message));
                }
                None => &*label,
            },
        };
        self.builder.set_name(node, name).map_err(|error| self.cursor.error_at(start, error))?;
        self.cursor.skip_comments()?;
        if self.cursor.eat(b':') {
            let length = self.number("branch length")?;
            self.builder.set_value(node, length);
            while self.cursor.eat(b':') {
                self.first_field.get_or_insert(self.cursor.offset);
                self.number("support or probability")?;
            }
        }
        Ok(())
    }

    /// Reads what follows a `:`, with the comments around it.
    fn number(&mut self, what: &str) -> Result<T> {
        self.cursor.skip_comments()?;
        let start = self.cursor.offset;
        let word = self.word(what, true)?;
        if word.is_empty() {
            return Ok(T::zeroed());
        }
        // `a:1` above `b` or `2:3` lacks a comma.
        if matches!(word, Cow::Owned(_)) && (self.cursor.peek() == Some(b':') || word.parse::<f64>().is_err())
        {
            let message =
                format_args!("found a line break after this {what}, expected a `,` or `;` before it");
            return Err(self.cursor.error_at(start, message));
        }
        // `a:1,5` would otherwise pass for a length of 1 and a leaf called 5.
        let mut ahead = self.cursor;
        if !self.has_points && is_digits(word.trim_start_matches('-')) && ahead.eat(b',') {
            let fraction = ahead.take_until(ends_word);
            let mantissa = fraction.split(['e', 'E']).next().unwrap_or_default();
            if is_digits(mantissa) && fraction.parse::<f64>().is_ok() && ahead.peek() != Some(b':') {
                let message = format_args!(
                    "found {word},{fraction}, expected a decimal point: write {word}.{fraction}, \
                     or give --decimal point if {fraction} is the name of a leaf"
                );
                return Err(self.cursor.error_at(start, message));
            }
        }
        let Some(number) = read_plain(word.as_bytes()) else {
            let advice = if word.starts_with(char::is_alphabetic) {
                "; put a name that holds a `:` in quotes"
            } else {
                ""
            };
            let message =
                format_args!("found {}, expected a {what} that {} can hold{advice}", quote(&word), T::TYPE);
            return Err(self.cursor.error_at(start, message));
        };
        self.cursor.skip_comments().map(|()| number)
    }

    /// Reads a name without quotes, or a number. If it `may_wrap`, it goes on at the very start of the next line.
    #[inline]
    fn word(&mut self, what: &str, may_wrap: bool) -> Result<Cow<'a, str>> {
        let start = self.cursor.offset;
        let word = self.cursor.take_until(ends_word);
        self.cursor.check_length(start, what)?;
        match self.cursor.peek() {
            Some(b'\r' | b'\n') if may_wrap => self.wrapped(start, what),
            _ => Ok(word.trim_end().into()),
        }
    }

    /// The word from `start` up to the line break here, and on through any further lines.
    #[cold]
    fn wrapped(&mut self, start: usize, what: &str) -> Result<Cow<'a, str>> {
        let first_end = self.cursor.offset;
        loop {
            let mut ahead = self.cursor;
            let is_break = ahead.eat(b'\r') | ahead.eat(b'\n');
            let more = ahead.take_until(ends_word);
            if !is_break
                || more.is_empty()
                || more.starts_with(|c: char| c.is_whitespace() || "'\"\u{feff}".contains(c))
            {
                break;
            }
            self.cursor = ahead;
            self.cursor.check_length(start, what)?;
        }
        let word = self.cursor.text[start..self.cursor.offset].trim_end();
        if self.cursor.offset == first_end {
            return Ok(word.into());
        }
        self.first_break.get_or_insert(first_end);
        Ok(word.replace(['\r', '\n'], "").into())
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'[' | b']' | b',' | b':' | b';') || byte.is_ascii_control()
}
