//! Nested JSON: `{"name": "r", "children": [{"name": "a", "value": 2}]}`
//!
//! `serde_json` recurses once per level, so the nesting of nodes is followed here, on a stack of its own.
//! Escapes, and the values of other keys, are left to `serde_json`.

use std::borrow::Cow;

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::cursor::{Cursor, MAX_FIELD, quote};
use super::{Ignored, Real};
use crate::data::{NO_NODE, Tree, TreeBuilder};
use crate::error::{Error, Result};
use crate::io::text::read_plain;

/// Reads objects, or arrays of them, one after another.
pub(super) fn parse<T: Real>(cursor: Cursor, ignored: &mut Ignored) -> Result<Tree<T>> {
    let mut parser = Parser {
        cursor,
        builder: TreeBuilder::new(),
        open: Vec::new(),
        depth: 0,
        odd_sizes: Vec::new(),
        ignored,
    };
    loop {
        parser.cursor.skip_blanks();
        if parser.cursor.peek().is_none() {
            return parser.builder.build();
        }
        let mut next =
            if parser.cursor.eat(b'[') { parser.open_list(NO_NODE) } else { parser.open_node(NO_NODE)? };
        while let Some(&Open { node, is_list, .. }) = parser.open.last() {
            parser.cursor.skip_blanks();
            next = if parser.cursor.eat(if is_list { b']' } else { b'}' }) {
                parser.close()?
            } else if next == Next::Comma && !parser.cursor.eat(b',') {
                return Err(parser.cursor.unexpected(if is_list { "`,` or `]`" } else { "`,` or `}`" }));
            } else if is_list {
                parser.open_node(node)?
            } else {
                parser.member(node)?
            };
        }
    }
}

/// What may follow, besides the closing bracket.
#[derive(PartialEq)]
enum Next {
    FirstItem,
    Comma,
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Name,
    Children,
    Value,
    Size,
    Other,
}

/// A node's object, or the list of its children, whose closing bracket is still to come.
struct Open {
    node: u32,
    is_list: bool,
    /// A bit for each [`Key`] that the object has had.
    keys: u8,
}

impl Open {
    fn has(&self, key: Key) -> bool {
        self.keys & (1 << key as u8) != 0
    }
}

struct Parser<'a, T> {
    cursor: Cursor<'a>,
    builder: TreeBuilder<T>,
    open: Vec<Open>,
    /// The number of open nodes.
    depth: usize,
    /// The open nodes whose `size` is no number, with its offset. That is a fault unless a `value` follows.
    odd_sizes: Vec<(u32, usize)>,
    ignored: &'a mut Ignored,
}

impl<'a, T: Real> Parser<'a, T> {
    fn open_list(&mut self, node: u32) -> Next {
        self.open.push(Open { node, is_list: true, keys: 0 });
        Next::FirstItem
    }

    fn open_node(&mut self, parent: u32) -> Result<Next> {
        self.cursor.skip_blanks();
        self.cursor.check_nesting(self.depth)?;
        self.depth += 1;
        if !self.cursor.eat(b'{') {
            return Err(self.cursor.unexpected("the `{` that starts a node"));
        }
        let node = self.builder.push(parent, "", T::zeroed());
        let node = node.map_err(|error| self.cursor.error_at(self.cursor.offset, error))?;
        self.open.push(Open { node, is_list: false, keys: 0 });
        Ok(Next::FirstItem)
    }

    fn close(&mut self) -> Result<Next> {
        let Some(open) = self.open.pop().filter(|open| !open.is_list) else { return Ok(Next::Comma) };
        self.depth -= 1;
        if let Some((_, offset)) = self.odd_sizes.pop_if(|(node, _)| *node == open.node)
            && !open.has(Key::Value)
        {
            return Err(self.not_a_number(offset));
        }
        if open.keys == 1 << Key::Other as u8 && self.builder.parent(open.node) == NO_NODE {
            let message = format_args!(
                "found a root with only the keys {}, expected `name`, `children`, `value` or `size`",
                self.ignored
            );
            return Err(self.cursor.error_at(self.cursor.offset - 1, message));
        }
        Ok(Next::Comma)
    }

    /// Reads a key, and its value or the `[` of its children.
    fn member(&mut self, node: u32) -> Result<Next> {
        self.cursor.skip_blanks();
        let start = self.cursor.offset;
        if self.cursor.peek() != Some(b'"') {
            return Err(self.cursor.unexpected("a key in double quotes"));
        }
        let text = self.string()?;
        let known =
            [("name", Key::Name), ("children", Key::Children), ("value", Key::Value), ("size", Key::Size)];
        let key = known
            .iter()
            .find(|(name, _)| text.eq_ignore_ascii_case(name))
            .map_or(Key::Other, |found| found.1);
        let object = self.open.last_mut().expect("a member is inside an object");
        if key != Key::Other && object.has(key) {
            return Err(self.cursor.error_at(start, format_args!("the key {} is repeated", quote(&text))));
        }
        let key = if key == Key::Size && object.has(Key::Value) { Key::Other } else { key };
        object.keys |= 1 << key as u8;
        if key == Key::Value && object.has(Key::Size) {
            self.ignored.add("size");
            self.builder.set_value(node, T::zeroed());
        }

        self.cursor.skip_blanks();
        if !self.cursor.eat(b':') {
            return Err(self.cursor.unexpected("`:`"));
        }
        self.cursor.skip_blanks();
        let start = self.cursor.offset;
        match key {
            Key::Children if self.cursor.eat(b'[') => return Ok(self.open_list(node)),
            Key::Children if self.cursor.rest().starts_with("null") => self.cursor.offset += "null".len(),
            Key::Children => return Err(self.cursor.unexpected("an array of children")),
            Key::Name => {
                let name = self.scalar("a name")?;
                self.builder.set_name(node, &name).map_err(|error| self.cursor.error_at(start, error))?;
            }
            Key::Value | Key::Size => match self.number()? {
                Some(number) => self.builder.set_value(node, number),
                None if key == Key::Size => self.odd_sizes.push((node, start)),
                None => return Err(self.not_a_number(start)),
            },
            Key::Other => {
                self.ignored.add(&text);
                self.any_value("a value")?;
            }
        }
        Ok(Next::Comma)
    }

    /// Steps over any value, and gives it if it is a number or a missing one.
    fn number(&mut self) -> Result<Option<T>> {
        Ok(match self.any_value("a number")?.trim() {
            "" => Some(T::zeroed()),
            text => read_plain(text.as_bytes()),
        })
    }

    fn not_a_number(&mut self, offset: usize) -> Error {
        self.cursor.offset = offset;
        let found = quote(self.any_value("a number").unwrap_or_default().trim());
        self.cursor
            .error_at(offset, format_args!("found {found}, expected a number that {} can hold", T::TYPE))
    }

    /// The text of an object, an array or a [scalar](Self::scalar).
    fn any_value(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        match self.cursor.peek() {
            Some(b'{' | b'[') => self.raw_value("value").map(Cow::from),
            _ => self.scalar(expected),
        }
    }

    /// The text of a string, a number or a truth value; nothing for `null`. Python's `NaN` counts as a number.
    fn scalar(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        if self.cursor.peek() == Some(b'"') {
            return self.string();
        }
        let before = self.cursor;
        let word = self.cursor.take_until(|byte| byte.is_ascii_whitespace() || b",:[]{}\"".contains(&byte));
        self.cursor.check_length(before.offset, "value")?;
        match word {
            "null" => Ok("".into()),
            word if matches!(word, "true" | "false") || word.parse::<f64>().is_ok() => Ok(word.into()),
            _ => Err(before.unexpected(expected)),
        }
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let mut ahead = Cursor { offset: self.cursor.offset + 1, ..self.cursor };
        let plain = ahead.take_until(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
        let start = self.cursor.offset;
        if ahead.eat(b'"') {
            self.cursor = ahead;
            return ahead.check_length(start, "string").map(|()| plain.into());
        }
        let raw = self.raw_value("string")?;
        serde_json::from_str::<String>(raw).map(Cow::from).map_err(|error| self.invalid(start, &error))
    }

    /// Steps over a string, an object or an array, and gives it as it is written.
    fn raw_value(&mut self, what: &str) -> Result<&'a str> {
        let (start, rest) = (self.cursor.offset, self.cursor.rest());
        let allowed = &rest[..rest.floor_char_boundary(MAX_FIELD)];
        match Deserializer::from_str(allowed).into_iter::<&RawValue>().next() {
            Some(Ok(value)) => {
                self.cursor.offset += value.get().len();
                Ok(value.get())
            }
            Some(Err(error)) if error.is_eof() && allowed.len() < rest.len() => {
                Err(self.cursor.too_long(start, what))
            }
            Some(Err(error)) => Err(self.invalid(start, &error)),
            None => Err(self.cursor.unexpected("a value")),
        }
    }

    /// What `serde_json` found wrong with the text from `start` on.
    fn invalid(&self, start: usize, error: &serde_json::Error) -> Error {
        let lines = self.cursor.text[start..].split_inclusive('\n');
        let line_start: usize = lines.take(error.line().saturating_sub(1)).map(str::len).sum();
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        let offset = start + line_start + error.column().saturating_sub(1);
        self.cursor.error_at(offset, format_args!("invalid JSON: {cause}"))
    }
}
