//! Newick: `((a:1,b:2)x:3,c:4)r;`

use std::borrow::Cow;

use super::cursor::{Cursor, quote};
use super::{Decimal, Real};
use crate::data::{NO_NODE, Tree, TreeBuilder};
use crate::error::Result;
use crate::io::text::read_plain;

pub(super) fn parse<T: Real>(cursor: Cursor, decimal: Option<Decimal>) -> Result<Tree<T>> {
    if cursor.rest().trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus")) {
        return Err(cursor.error_at(0, "found a NEXUS file, expected Newick: export its trees as Newick"));
    }
    let mut parser = Parser {
        cursor,
        builder: TreeBuilder::new(),
        open: Vec::new(),
        has_points: decimal == Some(Decimal::Point),
    };
    loop {
        parser.skip_comments()?;
        match parser.cursor.peek() {
            None => return parser.builder.build(),
            Some(b';') => parser.cursor.offset += 1,
            Some(_) => parser.tree()?,
        }
    }
}

struct Parser<'a, T> {
    cursor: Cursor<'a>,
    builder: TreeBuilder<T>,
    /// The nodes whose `(` awaits its `)`, each with the bracket's offset.
    open: Vec<(u32, usize)>,
    /// Whether the user says that no comma is a decimal mark.
    has_points: bool,
}

impl<'a, T: Real> Parser<'a, T> {
    /// Reads one tree and its `;`.
    fn tree(&mut self) -> Result<()> {
        loop {
            self.skip_comments()?;
            let start = self.cursor.offset;
            self.cursor.check_nesting(self.open.len())?;
            let parent = self.open.last().map_or(NO_NODE, |&(node, _)| node);
            let node = self.builder.push(parent, "", T::zeroed());
            let node = node.map_err(|error| self.cursor.error_at(start, error))?;
            if self.cursor.eat(b'(') {
                self.open.push((node, start));
                continue;
            }
            self.label(node)?;
            while self.cursor.peek() == Some(b')') {
                let Some((node, _)) = self.open.pop() else {
                    let message = "unbalanced brackets: found a `)` that closes nothing";
                    return Err(self.cursor.error_at(self.cursor.offset, message));
                };
                self.cursor.offset += 1;
                self.label(node)?;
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

    /// Reads a node's name and branch length, either of which may be absent.
    fn label(&mut self, node: u32) -> Result<()> {
        self.skip_comments()?;
        let start = self.cursor.offset;
        let name = match self.cursor.peek() {
            Some(mark @ (b'\'' | b'"')) => self.quoted(mark)?,
            _ => self.word("name")?.into(),
        };
        self.builder.set_name(node, &name).map_err(|error| self.cursor.error_at(start, error))?;
        self.skip_comments()?;
        if self.cursor.eat(b':') {
            self.skip_comments()?;
            let length = self.length()?;
            self.builder.set_value(node, length);
            self.skip_comments()?;
        }
        Ok(())
    }

    fn length(&mut self) -> Result<T> {
        let start = self.cursor.offset;
        let word = self.word("branch length")?;
        if word.is_empty() {
            return Ok(T::zeroed());
        }
        // `a:1,5` would otherwise pass for a length of 1 and a leaf called 5.
        let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let mut ahead = self.cursor;
        if !self.has_points && digits(word.trim_start_matches('-')) && ahead.eat(b',') {
            let fraction = ahead.take_until(ends_word);
            let mantissa = fraction.split(['e', 'E']).next().unwrap_or_default();
            if digits(mantissa) && fraction.parse::<f64>().is_ok() && ahead.peek() != Some(b':') {
                let message = format_args!(
                    "found {word},{fraction}, expected a decimal point: write {word}.{fraction}, \
                     or give --decimal point if {fraction} is the name of a leaf"
                );
                return Err(self.cursor.error_at(start, message));
            }
        }
        read_plain(word.as_bytes()).ok_or_else(|| {
            self.cursor.error_at(
                start,
                format_args!("found {}, expected a branch length that {} can hold", quote(word), T::TYPE),
            )
        })
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        let start = self.cursor.offset;
        let word = self.cursor.take_until(ends_word);
        self.cursor.check_length(start, what).map(|()| word.trim_end())
    }

    /// Reads a name in quotes, where a doubled quote stands for one.
    fn quoted(&mut self, mark: u8) -> Result<Cow<'a, str>> {
        let start = self.cursor.offset;
        self.cursor.offset += 1;
        let mut name = Cow::Borrowed(self.cursor.take_until(|byte| byte == mark));
        loop {
            self.cursor.check_length(start + 1, "name in quotes")?;
            if !self.cursor.eat(mark) {
                return Err(self.cursor.error_at(start, "the quote that starts this name is never closed"));
            }
            if !self.cursor.eat(mark) {
                return Ok(name);
            }
            name.to_mut().push(mark.into());
            name.to_mut().push_str(self.cursor.take_until(|byte| byte == mark));
        }
    }

    /// Steps over white space and `[comments]`, which may nest.
    fn skip_comments(&mut self) -> Result<()> {
        loop {
            self.cursor.skip_blanks();
            let start = self.cursor.offset;
            let mut depth = usize::from(self.cursor.eat(b'['));
            if depth == 0 {
                return Ok(());
            }
            while depth > 0 {
                self.cursor.take_until(|byte| matches!(byte, b'[' | b']'));
                self.cursor.check_length(start + 1, "comment")?;
                if self.cursor.eat(b'[') {
                    depth += 1;
                } else if self.cursor.eat(b']') {
                    depth -= 1;
                } else {
                    let message = "unbalanced brackets: the `[` that starts this comment is never closed";
                    return Err(self.cursor.error_at(start, message));
                }
            }
        }
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'[' | b']' | b',' | b':' | b';') || byte.is_ascii_control()
}
