//! Nested JSON: `{"name": "r", "children": [{"name": "a", "value": 2}]}`
//!
//! `serde_json` recurses once per level, so the nesting of nodes is followed here, on a stack of its own.
//! Escapes, and the values of other keys, are left to `serde_json`.

use std::borrow::Cow;

use serde_json::{Deserializer, Value};

use super::cursor::{Cursor, quote};
use super::values::parse_float;
use super::{Ignored, Number};
use crate::{NO_NODE, Result, Tree, TreeBuilder};

/// Reads objects, or arrays of them, one after another.
pub(super) fn parse<T: Number>(cursor: Cursor, ignored: &mut Ignored) -> Result<Tree<T>> {
    let mut parser = Parser { cursor, builder: TreeBuilder::new(), open: Vec::new(), ignored };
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
    ignored: &'a mut Ignored,
}

impl<'a, T: Number> Parser<'a, T> {
    fn open_list(&mut self, node: u32) -> Next {
        self.open.push(Open { node, is_list: true, keys: 0 });
        Next::FirstItem
    }

    fn open_node(&mut self, parent: u32) -> Result<Next> {
        self.cursor.skip_blanks();
        if !self.cursor.eat(b'{') {
            return Err(self.cursor.unexpected("the `{` that starts a node"));
        }
        let node = self.builder.push(parent, "", T::zeroed());
        let node = node.map_err(|error| self.cursor.error_at(self.cursor.offset, error))?;
        self.open.push(Open { node, is_list: false, keys: 0 });
        Ok(Next::FirstItem)
    }

    fn close(&mut self) -> Result<Next> {
        let only_other_keys = |open: &Open| open.keys == 1 << Key::Other as u8;
        if self
            .open
            .pop()
            .is_some_and(|open| only_other_keys(&open) && self.builder.parent(open.node) == NO_NODE)
        {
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
            Key::Value | Key::Size => match self.scalar("a number")?.trim() {
                "" => {}
                number => {
                    let refusal = || {
                        self.cursor.error_at(
                            start,
                            format_args!(
                                "found {}, expected a number that {} can hold",
                                quote(number),
                                T::TYPE
                            ),
                        )
                    };
                    self.builder.set_value(node, parse_float(number).ok_or_else(refusal)?);
                }
            },
            Key::Other => {
                self.ignored.add(&text);
                match self.cursor.peek() {
                    Some(b'{' | b'[') => drop(self.any_value()?),
                    _ => drop(self.scalar("a value")?),
                }
            }
        }
        Ok(Next::Comma)
    }

    /// The text of a string, a number or a truth value; nothing for `null`. Python's `NaN` counts as a number.
    fn scalar(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        if self.cursor.peek() == Some(b'"') {
            return self.string();
        }
        let before = self.cursor;
        match self.cursor.take_until(|byte| byte.is_ascii_whitespace() || b",:[]{}\"".contains(&byte)) {
            "null" => Ok("".into()),
            word if matches!(word, "true" | "false") || word.parse::<f64>().is_ok() => Ok(word.into()),
            _ => Err(before.unexpected(expected)),
        }
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let mut ahead = Cursor { offset: self.cursor.offset + 1, ..self.cursor };
        let plain = ahead.take_until(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
        if ahead.eat(b'"') {
            self.cursor = ahead;
            return Ok(plain.into());
        }
        Ok(self.any_value()?.as_str().unwrap_or_default().to_owned().into())
    }

    fn any_value(&mut self) -> Result<Value> {
        let rest = self.cursor.rest();
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        let value = values.next().ok_or_else(|| self.cursor.unexpected("a value"))?.map_err(|error| {
            let line_start: usize =
                rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset = self.cursor.offset + line_start + error.column().saturating_sub(1);
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            self.cursor.error_at(offset, format_args!("invalid JSON: {cause}"))
        })?;
        self.cursor.offset += values.byte_offset();
        Ok(value)
    }
}
