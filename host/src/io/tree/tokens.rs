//! The comments and quoted names that Newick and NEXUS share.

use std::borrow::Cow;

use super::cursor::Cursor;
use crate::error::Result;

/// What a backslash before a quote means, which is the same throughout a file.
#[derive(Default)]
pub(super) struct Backslash {
    /// Whether it keeps the quote in the name. The standard gives it no meaning.
    pub escapes: bool,
    /// Whether there has been one.
    pub is_seen: bool,
}

impl<'a> Cursor<'a> {
    /// Reads the name in quotes that comes next, if one does. A doubled quote stands for one.
    #[inline]
    pub fn quoted(&mut self, backslash: &mut Backslash) -> Result<Option<Cow<'a, str>>> {
        match self.peek() {
            Some(mark @ (b'\'' | b'"')) => self.between(mark, backslash).map(Some),
            _ => Ok(None),
        }
    }

    fn between(&mut self, mark: u8, backslash: &mut Backslash) -> Result<Cow<'a, str>> {
        let start = self.offset;
        self.offset += 1;
        let mut name = Cow::Borrowed(self.take_until(|byte| byte == mark));
        loop {
            self.check_length(start + 1, "name in quotes")?;
            if !self.eat(mark) {
                return Err(self.error_at(start, "the quote that starts this name is never closed"));
            }
            let follows_backslash = name.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            backslash.is_seen |= follows_backslash;
            if follows_backslash && backslash.escapes {
                name.to_mut().pop();
            } else if !self.eat(mark) {
                return Ok(name);
            }
            name.to_mut().push(mark.into());
            name.to_mut().push_str(self.take_until(|byte| byte == mark));
        }
    }

    /// Steps over white space and `[comments]`, which may nest.
    #[inline]
    pub fn skip_comments(&mut self) -> Result<()> {
        // This runs several times for each node, and mostly finds nothing.
        match self.peek() {
            Some(b'!'..=b'Z' | b'\\'..=b'~') => Ok(()),
            _ => self.skip_blanks_and_comments(),
        }
    }

    fn skip_blanks_and_comments(&mut self) -> Result<()> {
        loop {
            self.skip_blanks();
            let start = self.offset;
            let mut depth = usize::from(self.eat(b'['));
            if depth == 0 {
                return Ok(());
            }
            while depth > 0 {
                self.take_until(|byte| matches!(byte, b'[' | b']'));
                self.check_length(start + 1, "comment")?;
                if self.eat(b'[') {
                    depth += 1;
                } else if self.eat(b']') {
                    depth -= 1;
                } else {
                    let message = "unbalanced brackets: the `[` that starts this comment is never closed";
                    return Err(self.error_at(start, message));
                }
            }
        }
    }
}
