//! A crate's modules, and which of them each one refers to.
//!
//! This reads tokens, not syntax, so it also sees the paths inside macros. Comments and tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::Result;

/// The names of a path such as `crate::a::b`. A module's own path leaves out `crate`.
pub type Names = Vec<String>;

/// The modules of one crate, by their paths.
pub struct Modules(pub BTreeMap<Names, Module>);

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// Every token, with each bracket as a token of its own, but without those of inline modules.
    pub words: Vec<String>,
    /// The paths that it writes, with each `use` list spelled out.
    paths: Vec<Names>,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Names>,
}

impl Modules {
    /// Reads the crate whose root is `file`, without the items that carry one of the `absent` attributes.
    /// Those are written without blanks, as `cfg(test)`.
    pub fn read(file: &Path, absent: &[&str]) -> Result<Self> {
        let mut modules = Self(BTreeMap::new());
        modules.add_file(Names::new(), file, file.parent().ok_or("a file is in a folder")?, absent)?;
        Ok(modules)
    }

    /// The modules that define what the module at `path` names. Re-exports lead on to the definition.
    pub fn used_by(&self, path: &Names) -> BTreeSet<Names> {
        let mut used = BTreeSet::new();
        for names in &self.0[path].paths {
            let Some(module) = self.resolve(path, names) else { continue };
            // The variable in a macro's `a::$b` can stand for any module in `a`.
            if names.last().is_some_and(|name| name == "$") {
                used.extend(self.0.keys().filter(|other| other.starts_with(&module)).cloned());
            }
            used.insert(module);
        }
        used.remove(path);
        used
    }

    /// `None` for a path that leads out of the crate, or starts with the name of a type or variable.
    fn resolve(&self, from: &[String], names: &[String]) -> Option<Names> {
        let mut module = from.to_vec();
        for (index, name) in names.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ => {
                    return match self.0[&module].imports.get(name).filter(|import| import[0] != *name) {
                        Some(import) => self.resolve(&module, &[import, &names[index + 1..]].concat()),
                        None => (index > 0).then_some(module),
                    };
                }
            }
        }
        Some(module)
    }

    fn add_file(&mut self, path: Names, file: &Path, folder: &Path, absent: &[&str]) -> Result {
        let failed = |cause: &dyn std::fmt::Display| format!("{}: {cause}", file.display());
        let text = fs::read_to_string(file).map_err(|cause| failed(&cause))?;
        let tokens = text.replace('\r', "").parse().map_err(|cause| failed(&cause))?;
        self.add(path, file, folder, tokens, absent)
    }

    /// `folder` holds the files of the module's children.
    fn add(
        &mut self,
        path: Names,
        file: &Path,
        folder: &Path,
        tokens: TokenStream,
        absent: &[&str],
    ) -> Result {
        let mut module = Module { file: file.into(), ..Module::default() };
        let mut tokens = present(tokens, absent).into_iter();
        while let Some(token) = tokens.next() {
            let is_module = matches!(&token, TokenTree::Ident(word) if word == "mod");
            flatten(token, absent, &mut module.words);
            if is_module && let Some(name) = tokens.next().map(|name| name.to_string()) {
                let (child, folder) = ([&path[..], std::slice::from_ref(&name)].concat(), folder.join(&name));
                match tokens.next() {
                    Some(TokenTree::Group(body)) => self.add(child, file, &folder, body.stream(), absent)?,
                    _ if folder.is_dir() => self.add_file(child, &folder.join("mod.rs"), &folder, absent)?,
                    _ => self.add_file(child, &folder.with_extension("rs"), &folder, absent)?,
                }
                module.words.extend([name, ";".into()]);
            }
        }
        module.find_paths();
        self.0.insert(path, module);
        Ok(())
    }
}

impl Module {
    fn find_paths(&mut self) {
        let words = self.words.clone();
        let mut rest = &words[..];
        while let [first, after @ ..] = rest {
            rest = match first.as_str() {
                "use" => self.take_path(Names::new(), after, true),
                // A visibility names a module without using it.
                "pub" if after.first().is_some_and(|word| word == "(") => {
                    &after[after.iter().position(|word| word == ")").unwrap_or(0)..]
                }
                _ if is_name(first) && starts_with_colons(after) => self.take_path(Names::new(), rest, false),
                _ => after,
            };
        }
    }

    /// Records the path or `use` tree with which `words` start, and returns the words after it.
    fn take_path<'a>(&mut self, mut names: Names, mut words: &'a [String], is_use: bool) -> &'a [String] {
        loop {
            match words {
                [sigil, rest @ ..] if sigil == "$" && names.is_empty() => words = rest,
                [sigil, variable, rest @ ..] if sigil == "$" && is_name(variable) => {
                    names.push(sigil.clone());
                    words = rest;
                    break;
                }
                [open, ..] if open == "{" && is_use => {
                    while words[0] != "}" {
                        words = &words[1..];
                        if words[0] != "}" {
                            words = self.take_path(names.clone(), words, true);
                        }
                    }
                    return &words[1..];
                }
                [name, rest @ ..] if is_name(name) || name == "*" => {
                    names.extend((name != "self" || names.is_empty()).then(|| name.clone()));
                    words = rest;
                    if !starts_with_colons(words) {
                        break;
                    }
                    words = &words[2..];
                }
                _ => break,
            }
        }
        if is_use && let Some(mut name) = names.last() {
            if words[0] == "as" {
                (name, words) = (&words[1], &words[2..]);
            }
            self.imports.insert(name.clone(), names.clone());
        }
        self.paths.push(names);
        words
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}

fn starts_with_colons(words: &[String]) -> bool {
    matches!(words, [first, second, ..] if first == ":" && second == ":")
}

fn flatten(token: TokenTree, absent: &[&str], words: &mut Vec<String>) {
    let TokenTree::Group(group) = token else { return words.push(token.to_string()) };
    let [open, close] = match group.delimiter() {
        Delimiter::Brace => ["{", "}"],
        Delimiter::Bracket => ["[", "]"],
        _ => ["(", ")"],
    };
    words.push(open.into());
    present(group.stream(), absent).into_iter().for_each(|token| flatten(token, absent, words));
    words.push(close.into());
}

/// The tokens, less doc comments and the items that carry one of the `absent` attributes.
fn present(tokens: TokenStream, absent: &[&str]) -> Vec<TokenTree> {
    let is_mark = |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(mark) if marks.contains(mark.as_char()));
    let (mut kept, mut tokens) = (Vec::new(), tokens.into_iter());
    while let Some(token) = tokens.next() {
        let start = kept.len() - usize::from(kept.last().is_some_and(|last| is_mark(last, "!")));
        let attribute = match &token {
            TokenTree::Group(group) if start > 0 && is_mark(&kept[start - 1], "#") => {
                group.stream().to_string().replace(' ', "")
            }
            _ => String::new(),
        };
        let is_absent = absent.contains(&&*attribute);
        if is_absent {
            let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            tokens.find(|token| is_mark(token, ";,") || is_body(token));
        }
        if is_absent || attribute.starts_with("doc=") {
            kept.truncate(start - 1);
        } else {
            kept.push(token);
        }
    }
    kept
}

/// A folder with these files, for tests.
#[cfg(test)]
pub fn sample(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn paths_lead_through_lists_aliases_macros_and_re_exports() {
    let folder = sample(&[
        ("lib.rs", "mod a; mod b; mod c; mod d; mod e; mod f { } pub use b::Thing;"),
        (
            "a.rs",
            "/// [`crate::e::X`]\nuse crate::{Thing, c::{self as see,}}; use std::fmt;\n\
             macro_rules! m { () => { $crate::d::f(see::g::h()) } }\n\
             pub(in crate::f) fn x() {} #[cfg(test)] mod tests { use crate::e; }",
        ),
        ("b/mod.rs", "mod inner; pub use inner::Thing;"),
        ("b/inner.rs", "pub struct Thing;"),
        ("c.rs", "pub mod g {}"),
        ("d.rs", ""),
        ("e.rs", ""),
    ]);
    let modules = Modules::read(&folder.path().join("lib.rs"), &["cfg(test)"]).unwrap();
    let used: Vec<_> = modules.used_by(&vec!["a".into()]).iter().map(|path| path.join("::")).collect();
    assert_eq!(used, ["b::inner", "c", "c::g", "d"]);
}
