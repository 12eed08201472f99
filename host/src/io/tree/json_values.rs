//! The values of JSON's keys. Escapes, and the insides of objects and arrays, are left to `serde_json`.

use std::borrow::Cow;

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::cursor::{Cursor, MAX_FIELD};
use crate::error::{Error, Result};

impl<'a> Cursor<'a> {
    /// The text of an object, an array or a [scalar](Self::scalar).
    pub fn any_value(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        match self.peek() {
            Some(b'{' | b'[') => self.raw_value("value").map(Cow::from),
            _ => self.scalar(expected),
        }
    }

    /// The text of a string, a number or a truth value; nothing for `null`. Python's `NaN` counts as a number.
    pub fn scalar(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        if self.peek() == Some(b'"') {
            return self.string();
        }
        let before = *self;
        let word = self.take_until(|byte| byte.is_ascii_whitespace() || b",:[]{}\"".contains(&byte));
        self.check_length(before.offset, "value")?;
        match word {
            "null" => Ok("".into()),
            word if matches!(word, "true" | "false") || word.parse::<f64>().is_ok() => Ok(word.into()),
            _ => Err(before.unexpected(expected)),
        }
    }

    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let mut ahead = Cursor { offset: self.offset + 1, ..*self };
        let plain = ahead.take_until(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
        let start = self.offset;
        if ahead.eat(b'"') {
            *self = ahead;
            return ahead.check_length(start, "string").map(|()| plain.into());
        }
        let raw = self.raw_value("string")?;
        serde_json::from_str::<String>(raw).map(Cow::from).map_err(|error| self.invalid(start, &error))
    }

    /// Steps over a string, an object or an array, and gives it as it is written.
    fn raw_value(&mut self, what: &str) -> Result<&'a str> {
        let (start, rest) = (self.offset, self.rest());
        let allowed = &rest[..rest.floor_char_boundary(MAX_FIELD)];
        match Deserializer::from_str(allowed).into_iter::<&RawValue>().next() {
            Some(Ok(value)) => {
                self.offset += value.get().len();
                Ok(value.get())
            }
            Some(Err(error)) if error.is_eof() && allowed.len() < rest.len() => {
                Err(self.too_long(start, what))
            }
            Some(Err(error)) => Err(self.invalid(start, &error)),
            None => Err(self.unexpected("a value")),
        }
    }

    /// What `serde_json` found wrong with the text from `start` on.
    fn invalid(&self, start: usize, error: &serde_json::Error) -> Error {
        let lines = self.text[start..].split_inclusive('\n');
        let line_start: usize = lines.take(error.line().saturating_sub(1)).map(str::len).sum();
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        let offset = start + line_start + error.column().saturating_sub(1);
        self.error_at(offset, format_args!("invalid JSON: {cause}"))
    }
}
