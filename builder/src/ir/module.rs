//! An LLVM module as lines of text, sorted into variables, functions and the rest.
//!
//! LLVM prints one variable, declaration or instruction on each line, so no full parser is needed. It gathers
//! attributes in numbered groups that many functions share. Parsing writes each group out where it is used, so
//! that an edit can change one function's attributes alone.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::text;

#[derive(Default)]
pub struct Module {
    /// The target and the named types.
    pub head: Vec<String>,
    pub variables: Vec<String>,
    pub functions: Vec<Function>,
    pub metadata: Vec<String>,
}

#[derive(Clone)]
pub struct Function {
    /// The line that starts with `define` or `declare`, without the brace.
    pub header: String,
    /// Empty for a declaration.
    pub body: Vec<String>,
}

impl Function {
    pub fn new(header: String, body: &str) -> Self {
        Self { header, body: body.lines().map(|line| format!("  {}", line.trim())).collect() }
    }

    /// Hides a definition from other modules, so that LLVM may drop it.
    pub fn make_private(&mut self) {
        let Some(mut rest) = self.header.strip_prefix("define ") else { return };
        for word in ["private ", "internal ", "weak ", "dso_local ", "hidden ", "protected "] {
            rest = rest.trim_start_matches(word);
        }
        self.header = format!("define internal {rest}");
    }

    /// Drops the source locations and the loops' metadata, which cannot be shared with another function.
    pub fn strip_locations(&mut self) {
        self.header.truncate(text::find(&self.header, " !dbg ").unwrap_or(self.header.len()));
        self.body.retain(|line| !line.trim_start().starts_with("#dbg_"));
        for line in self.body.iter_mut().filter(|line| !text::location(line).is_empty()) {
            line.truncate(text::find(line, ", !dbg ").unwrap_or(line.len()));
        }
    }

    pub fn symbol(&self) -> &str {
        symbol_of(&self.header)
    }

    pub fn is_kernel(&self) -> bool {
        !self.body.is_empty() && text::find(&self.header, " ptx_kernel ").is_some()
    }

    /// The type of the result, and then those of the parameters.
    pub fn types(&self) -> Vec<&str> {
        let Some(span) = text::callee_span(&self.header) else { return Vec::new() };
        let result = text::split(&self.header[..span.start], b' ').pop();
        let parameters =
            self.parameters().into_iter().filter_map(|one| text::split(one, b' ').first().copied());
        result.into_iter().chain(parameters).collect()
    }

    /// Each parameter's type, attributes and name.
    pub fn parameters(&self) -> Vec<&str> {
        let list = text::callee_span(&self.header).map_or("", |span| &self.header[span.end + 1..]);
        text::split(list, b',')
    }
}

/// The symbol that a line declares or defines.
pub fn symbol_of(line: &str) -> &str {
    text::symbols(line).next().unwrap_or("")
}

impl Module {
    pub fn parse(source: &str) -> Self {
        let groups: HashMap<&str, &str> = source
            .lines()
            .filter_map(|line| line.strip_prefix("attributes ")?.strip_suffix(" }")?.split_once(" = { "))
            .collect();
        let expand = |line: &str| match text::attribute_group(line) {
            Some(at) => {
                [&line[..at.start], groups.get(&line[at.clone()]).unwrap_or(&""), &line[at.end..]].concat()
            }
            None => line.into(),
        };
        let mut module = Self::default();
        let mut lines = source.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
        while let Some(line) = lines.next() {
            if line.starts_with("define ") {
                let body = lines.by_ref().take_while(|line| *line != "}").map(expand).collect();
                module.functions.push(Function { header: expand(line.trim_end_matches(" {")), body });
            } else if line.starts_with("declare ") {
                module.functions.push(Function { header: expand(line), body: Vec::new() });
            } else if line.starts_with('@') {
                module.variables.push(line.into());
            } else if line.starts_with('!') {
                module.metadata.push(line.into());
            } else if !line.starts_with("attributes ") {
                module.head.push(line.into());
            }
        }
        module
    }

    pub fn function(&self, symbol: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.symbol() == symbol)
    }

    /// Adds a declaration, unless the module has the function.
    pub fn declare(&mut self, header: &str) {
        if self.function(symbol_of(header)).is_none() {
            self.functions.push(Function { header: header.into(), body: Vec::new() });
        }
    }

    /// The lines of all function bodies.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().flat_map(|function| &function.body).map(String::as_str)
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.functions.iter_mut().flat_map(|function| &mut function.body)
    }

    /// Replaces symbols by other text, where they are defined and where they are used.
    pub fn replace_symbols(&mut self, new: &HashMap<String, String>) {
        let code =
            self.functions.iter_mut().flat_map(|one| [&mut one.header].into_iter().chain(&mut one.body));
        for line in code.chain(&mut self.variables).chain(&mut self.metadata) {
            text::replace_symbols(line, |symbol| new.get(symbol).cloned());
        }
    }

    pub fn uses(&self) -> Uses<'_> {
        let variables =
            self.variables.iter().map(|line| (symbol_of(line), text::symbols(line).skip(1).collect()));
        let functions = self.functions.iter().map(|function| {
            (function.symbol(), function.body.iter().flat_map(|line| text::symbols(line)).collect())
        });
        Uses(variables.chain(functions).collect())
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.head.iter().chain(&self.variables).try_for_each(|line| writeln!(out, "{line}"))?;
        for Function { header, body } in &self.functions {
            match body.as_slice() {
                [] => writeln!(out, "{header}")?,
                _ => writeln!(out, "{header} {{\n{}\n}}", body.join("\n"))?,
            }
        }
        self.metadata.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

/// For each symbol, the symbols that its body or its initialiser names.
pub struct Uses<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Uses<'a> {
    /// The roots, and all that they use, directly or not.
    pub fn reach(&self, roots: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut reached = HashSet::new();
        let mut waiting: Vec<&str> = roots.into_iter().collect();
        while let Some(symbol) = waiting.pop() {
            if reached.insert(symbol) {
                waiting.extend(self.0.get(symbol).into_iter().flatten());
            }
        }
        reached
    }

    /// For each symbol, the symbols that name it.
    pub fn reversed(&self) -> Self {
        let mut users: HashMap<_, Vec<_>> = HashMap::new();
        for (&user, used) in &self.0 {
            used.iter().for_each(|&used| users.entry(used).or_default().push(user));
        }
        Self(users)
    }
}

#[test]
fn attribute_groups_are_written_out() {
    let module = Module::parse(
        "@s = constant [3 x i8] c\" #0\"\n; Function Attrs: cold\n\
         define noundef { i8, i8 } @f(ptr align 4 %0, <2 x float> %1) #0 {\n  call void @f() #1, !a !0\n}\n\
         attributes #0 = { cold \"a\"=\"b\" }\nattributes #1 = { noinline }\n",
    );
    assert_eq!(
        module.to_string(),
        "@s = constant [3 x i8] c\" #0\"\n\
         define noundef { i8, i8 } @f(ptr align 4 %0, <2 x float> %1) cold \"a\"=\"b\" {\n  \
         call void @f() noinline, !a !0\n}\n"
    );
    assert_eq!(module.functions[0].types(), ["{ i8, i8 }", "ptr", "<2 x float>"]);
}
