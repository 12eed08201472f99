//! Finds things in one line of LLVM's text, without looking inside its strings.
//!
//! A string may hold a user's data or assembly, and so anything that looks like a symbol or a keyword. LLVM
//! writes a quote inside a string as `\22`, so each quote in a line opens or closes one.

use std::ops::Range;

/// The characters that are outside strings and before any comment, with their positions.
fn code(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut in_string = false;
    let outside = line.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"';
        !in_string && byte != b'"'
    });
    outside.take_while(|&(_, byte)| byte != b';')
}

/// The first position of `pattern` that is outside strings.
pub fn find(line: &str, pattern: &str) -> Option<usize> {
    let mut starts = line.match_indices(pattern).map(|(at, _)| at);
    starts.find(|&at| line[..at].bytes().filter(|&byte| byte == b'"').count() % 2 == 0)
}

/// The line with the first `old` outside strings replaced.
pub fn replace(line: &str, old: &str, new: &str) -> String {
    find(line, old).map_or_else(|| line.into(), |at| [&line[..at], new, &line[at + old.len()..]].concat())
}

/// Where the global symbols are, each with its `@` and its quotes.
pub fn symbol_spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    let searched = if line.contains('@') { line } else { "" };
    code(searched).filter(|&(_, byte)| byte == b'@').map(|(at, _)| {
        let name = &line[at + 1..];
        let len = match name.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|end| end + 2),
            None => name.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-$._".contains(letter)),
        };
        at..at + 1 + len.unwrap_or(name.len())
    })
}

pub fn symbols(line: &str) -> impl Iterator<Item = &str> {
    symbol_spans(line).map(|span| &line[span])
}

/// Replaces each symbol for which `new` gives some text.
pub fn replace_symbols(line: &mut String, mut new: impl FnMut(&str) -> Option<String>) {
    let changes: Vec<_> = symbol_spans(line).filter_map(|at| Some((new(&line[at.clone()])?, at))).collect();
    for (text, span) in changes.into_iter().rev() {
        line.replace_range(span, &text);
    }
}

/// The name that a symbol such as `@"a\20b"` stands for.
pub fn name(symbol: &str) -> String {
    let mut pieces = symbol.trim_start_matches('@').trim_matches('"').split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        match piece.split_at_checked(2).map(|(hex, rest)| (u8::from_str_radix(hex, 16), rest)) {
            Some((Ok(byte), rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            _ => bytes.extend([b'\\'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The symbol for a name, spelled as LLVM spells it.
pub fn symbol(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit()) {
        return format!("@{name}");
    }
    let escape = |byte| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("@\"{}\"", name.bytes().map(escape).collect::<String>())
}

/// Splits at each `separator` that is outside strings and brackets, up to a bracket that closes nothing.
pub fn split(list: &str, separator: u8) -> Vec<&str> {
    let (mut items, mut start, mut end, mut depth) = (Vec::new(), 0, list.len(), 0);
    for (at, byte) in code(list) {
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth == 0 => {
                end = at;
                break;
            }
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ if byte == separator && depth == 0 => {
                items.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(list[start..end].trim());
    items.retain(|item| !item.is_empty());
    items
}

/// Where the reference to an attribute group, such as `#3`, is.
pub fn attribute_group(line: &str) -> Option<Range<usize>> {
    let at = find(line, " #")? + 1;
    let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| at..at + 1 + digits)
}

/// An instruction, in three parts.
pub struct Instruction<'a> {
    /// The indentation, and any `%name = `.
    pub result: &'a str,
    /// `call` for all kinds of call.
    pub opcode: &'a str,
    pub operands: &'a str,
}

impl<'a> Instruction<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let start = if line.starts_with("  %") {
            find(line, " = ")? + 3
        } else {
            line.find("  ").filter(|&at| at == 0)? + 2
        };
        let (result, rest) = line.split_at(start);
        let rest =
            ["tail ", "notail ", "musttail "].iter().find_map(|kind| rest.strip_prefix(kind)).unwrap_or(rest);
        let (opcode, operands) = rest.split_once(' ')?;
        Some(Self { result, opcode, operands })
    }
}

/// Where the symbol is that a line calls, declares or defines.
pub fn callee_span(line: &str) -> Option<Range<usize>> {
    symbol_spans(line).next().filter(|span| line[span.end..].starts_with('('))
}

pub fn callee(line: &str) -> Option<&str> {
    callee_span(line).map(|span| &line[span])
}

/// The part of an instruction that says where in the source it is, with its comma, or nothing.
pub fn location(line: &str) -> &str {
    let Some(at) = find(line, ", !dbg !") else { return "" };
    &line[at..line[at + 1..].find(',').map_or(line.len(), |len| at + 1 + len)]
}

/// Adds an attribute to a call or to a function's first line, before any metadata.
pub fn add_attribute(line: &mut String, attribute: &str) {
    let ends = [", !", " section \"", " comdat", " personality ", " !dbg", " !prof"];
    let is_header = !line.starts_with(' ');
    let after_parameters = code(line).filter(|&(_, byte)| byte == b')').last().map_or(0, |(at, _)| at + 1);
    let rest = &line[after_parameters..];
    let alignment = find(rest, " align ").filter(|_| is_header);
    let end = ends.iter().filter_map(|end| find(rest, end)).chain(alignment).min();
    line.insert_str(after_parameters + end.unwrap_or(rest.len()), &format!(" {attribute}"));
}

/// Whether a call or a function's first line has an attribute that is one word.
pub fn has_attribute(line: &str, attribute: &str) -> bool {
    attribute_span(line, attribute).is_some()
}

pub fn remove_attribute(line: &mut String, attribute: &str) {
    if let Some(span) = attribute_span(line, attribute) {
        line.replace_range(span, "");
    }
}

fn attribute_span(line: &str, attribute: &str) -> Option<Range<usize>> {
    let at = find(line, &format!(" {attribute}"))?;
    let end = at + 1 + attribute.len();
    matches!(line.as_bytes().get(end), None | Some(b' ' | b',')).then_some(at..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_inside_strings_stay() {
        let mut line =
            String::from(r#"@a = constant { [5 x i8], ptr, ptr } { c"@a \22;", ptr @"a;b", ptr @a.1 }"#);
        replace_symbols(&mut line, |symbol| (symbol != "@a.1").then(|| "@z".into()));
        assert_eq!(line, r#"@z = constant { [5 x i8], ptr, ptr } { c"@a \22;", ptr @z, ptr @a.1 }"#);
    }

    #[test]
    fn names_survive_llvms_spelling() {
        assert_eq!(symbol("a ö"), r#"@"a \C3\B6""#);
        assert_eq!(name(r#"@"a \C3\B6""#), "a ö");
        assert_eq!(symbol("a.b"), "@a.b");
    }

    #[test]
    fn lists_split_outside_brackets_and_strings() {
        assert_eq!(split(r#"{ i8, i8 } %0, c"a,)", i8 1), x"#, b','), ["{ i8, i8 } %0", r#"c"a,)""#, "i8 1"]);
    }

    #[test]
    fn attributes_go_before_metadata() {
        let mut call = String::from(r#"  call void asm " cold ), !", ""() nounwind, !srcloc !1"#);
        assert!(!has_attribute(&call, "cold"));
        add_attribute(&mut call, "cold");
        remove_attribute(&mut call, "nounwind");
        assert_eq!(call, r#"  call void asm " cold ), !", ""() cold, !srcloc !1"#);
    }
}
