//! JSON: `{"name": "r", "children": [{"name": "a", "value": 2}]}`, or flat [records](super::records).
//!
//! `serde_json` recurses once per level, so the nesting of nodes is followed here, on a stack of its own.

use super::Real;
use super::columns::Columns;
use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::records::{Records, Seen};
use crate::data::{NO_NODE, Tree, TreeBuilder};
use crate::error::{Error, Result};
use crate::io::Note;
use crate::io::text::read_plain;

pub(super) fn parse<T: Real>(cursor: Cursor, columns: &Columns, findings: &mut Findings) -> Result<Tree<T>> {
    Parser::read(cursor, columns, findings)?.finish()
}

/// Refuses what is wrong with an object by itself, whatever other objects follow.
pub(super) fn check_objects<T: Real>(cursor: Cursor, columns: &Columns) -> Result<()> {
    Parser::<T>::read(cursor, columns, &mut Findings::default()).map(drop)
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

/// What only a flat record may have, with its offset.
#[derive(Clone, Copy)]
enum Oddity {
    /// A number for `children`, or a list of ids.
    Children(usize),
    /// None of the keys of a nested node.
    OtherKeys(usize),
}

struct Parser<'a, T> {
    cursor: Cursor<'a>,
    columns: &'a Columns,
    has_chosen_keys: bool,
    known: [(&'a str, Key); 4],
    builder: TreeBuilder<T>,
    open: Vec<Open>,
    /// The number of open nodes.
    depth: usize,
    /// The open nodes whose `size` is no number, with its offset. That is a fault unless a `value` follows.
    odd_sizes: Vec<(u32, usize)>,
    /// A bit for each [`Key`] that any object has had.
    seen: u8,
    /// Whether no node has had another inside it.
    is_flat: bool,
    /// Where the last root starts.
    root_start: usize,
    records: Records<'a>,
    oddity: Option<Oddity>,
    findings: &'a mut Findings,
}

impl<'a, T: Real> Parser<'a, T> {
    /// Reads objects, or arrays of them, one after another.
    fn read(cursor: Cursor<'a>, columns: &'a Columns, findings: &'a mut Findings) -> Result<Self> {
        let name = (columns.name.as_deref().unwrap_or("name"), Key::Name);
        let known = match &columns.value {
            Some(value) => {
                [(&value[..], Key::Value), name, ("children", Key::Children), ("size", Key::Other)]
            }
            None => [name, ("children", Key::Children), ("value", Key::Value), ("size", Key::Size)],
        };
        let mut parser = Self {
            cursor,
            columns,
            has_chosen_keys: columns.first_flag().is_some(),
            known,
            builder: TreeBuilder::new(),
            open: Vec::new(),
            depth: 0,
            odd_sizes: Vec::new(),
            seen: 0,
            is_flat: true,
            root_start: 0,
            records: Records::new(columns),
            oddity: None,
            findings,
        };
        loop {
            parser.cursor.skip_blanks();
            if parser.cursor.peek().is_none() {
                return Ok(parser);
            }
            let mut next = if parser.cursor.eat(b'[') {
                parser.open_list(NO_NODE)
            } else {
                parser.open_node(NO_NODE)?
            };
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

    fn finish(mut self) -> Result<Tree<T>> {
        let (cursor, len) = (self.cursor, self.builder.len());
        let [name, value] = [Key::Name, Key::Value].map(|key| self.seen & (1 << key as u8) != 0);
        let [id, parent] = self.records.has_keys();
        if self.columns.parent.is_some() && !self.is_flat {
            let message =
                "found nodes inside `children`, which need no parent key: leave out --parent-column";
            return Err(Error::format(cursor.path, message));
        }
        for (role, is_seen) in self.columns.roles().into_iter().zip([id, parent, name, value]) {
            if let Some(key) = role.given.filter(|_| !is_seen && len > 0) {
                let message = format_args!(
                    "no node has the key {}: give {} a key as the file spells it",
                    quote(key),
                    role.flag
                );
                return Err(Error::format(cursor.path, message));
            }
        }
        if self.is_flat && id && parent {
            return self.records.link(cursor, &self.builder, Seen { name, value }, self.findings);
        }
        if self.is_flat {
            self.records.check_without_ids(cursor, len)?;
        }
        self.records.pass_over(cursor, len, self.findings)?;
        self.refuse_oddity()?;
        if self.is_flat && len > 1 && !self.findings.ignored.is_empty() {
            let message = "every node is a root: if keys link them, give --id-column and --parent-column";
            self.findings.notes.push(Note::new(cursor.path, None, message));
        }
        self.builder.build()
    }

    fn refuse_oddity(&self) -> Result<()> {
        match self.oddity {
            None => Ok(()),
            Some(Oddity::Children(offset)) => Err(Cursor { offset, ..self.cursor }
                .unexpected("an array of children that are objects, or the keys `id` and `parent`")),
            Some(Oddity::OtherKeys(offset)) => {
                let message = format_args!(
                    "found a root with only the keys {}, expected `name`, `children`, `value` or `size`, or \
                     `id` and `parent`: take the nodes out of an object that only wraps them, or name their \
                     keys with --id-column and --parent-column",
                    self.findings.ignored
                );
                Err(self.cursor.error_at(offset, message))
            }
        }
    }

    fn open_list(&mut self, node: u32) -> Next {
        self.open.push(Open { node, is_list: true, keys: 0 });
        Next::FirstItem
    }

    fn open_node(&mut self, parent: u32) -> Result<Next> {
        self.findings.meter.reach(self.cursor.offset);
        self.cursor.skip_blanks();
        self.cursor.check_nesting(self.depth)?;
        self.depth += 1;
        match parent {
            NO_NODE => self.root_start = self.cursor.offset,
            _ => self.is_flat = false,
        }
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
        self.seen |= open.keys;
        if self.depth == 0 {
            if open.keys == 1 << Key::Other as u8 {
                self.oddity.get_or_insert(Oddity::OtherKeys(self.cursor.offset - 1));
            }
            // With a chosen key, its absence is the better message.
            if !self.is_flat || (self.records.is_empty() && !self.has_chosen_keys) {
                self.refuse_oddity()?;
            } else {
                self.records.close(open.node, self.root_start);
            }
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
        let text = self.cursor.string()?;
        let key = self
            .known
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
            self.findings.ignored.add("size");
            self.builder.set_value(node, T::zeroed());
        }

        self.cursor.skip_blanks();
        if !self.cursor.eat(b':') {
            return Err(self.cursor.unexpected("`:`"));
        }
        self.cursor.skip_blanks();
        let start = self.cursor.offset;
        // A chosen key may serve twice, as the id and the name, say.
        let is_link = (key == Key::Other || self.has_chosen_keys)
            && (self.is_flat || self.has_chosen_keys || self.findings.ids.is_some())
            && self.records.add(node, &text, start);
        match key {
            Key::Children if self.is_flat && holds_no_nodes(self.cursor) => {
                self.oddity.get_or_insert(Oddity::Children(start));
                self.cursor.any_value("an array of children")?;
                self.findings.ignored.add(&text);
            }
            Key::Children if self.cursor.eat(b'[') => return Ok(self.open_list(node)),
            Key::Children if self.cursor.rest().starts_with("null") => self.cursor.offset += "null".len(),
            Key::Children => return Err(self.cursor.unexpected("an array of children")),
            Key::Name => {
                let name = self.cursor.scalar("a name")?;
                self.builder.set_name(node, &name).map_err(|error| self.cursor.error_at(start, error))?;
            }
            Key::Value | Key::Size => match self.number()? {
                Some(number) => self.builder.set_value(node, number),
                None if key == Key::Size => self.odd_sizes.push((node, start)),
                None => return Err(self.not_a_number(start)),
            },
            Key::Other => {
                if !is_link {
                    self.findings.ignored.add(&text);
                }
                self.cursor.any_value("a value")?;
            }
        }
        Ok(Next::Comma)
    }

    /// Steps over any value, and gives it if it is a number or a missing one.
    fn number(&mut self) -> Result<Option<T>> {
        Ok(match self.cursor.any_value("a number")?.trim() {
            "" => Some(T::zeroed()),
            text => read_plain(text.as_bytes()),
        })
    }

    fn not_a_number(&mut self, offset: usize) -> Error {
        self.cursor.offset = offset;
        let found = quote(self.cursor.any_value("a number").unwrap_or_default().trim());
        self.cursor
            .error_at(offset, format_args!("found {found}, expected a number that {} can hold", T::TYPE))
    }
}

/// Whether a number or a string comes next, or an array that starts with one.
fn holds_no_nodes(mut cursor: Cursor) -> bool {
    cursor.eat(b'[');
    cursor.skip_blanks();
    matches!(cursor.peek(), Some(b'0'..=b'9' | b'"'))
}
