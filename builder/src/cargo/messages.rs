//! Reads what cargo prints for `--message-format=json`.

use std::path::Path;

use serde_json::Value;

pub struct Messages(Vec<Value>);

/// A warning or an error of the compiler.
pub struct Diagnostic {
    pub is_error: bool,
    /// One line, such as "src/lib.rs:5:9: cannot find value `x` in this scope".
    pub summary: String,
    /// As the compiler would print it.
    pub rendered: String,
}

impl Messages {
    pub fn parse(lines: &str) -> Self {
        Self(lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// The messages of one kind.
    pub fn about(&self, reason: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |message| message["reason"] == reason)
    }

    /// The last archive that was built.
    pub fn archive(&self) -> Option<&Path> {
        let files = self.about("compiler-artifact").filter_map(|artifact| artifact["filenames"].as_array());
        files.flatten().filter_map(Value::as_str).filter(|name| name.ends_with(".a")).last().map(Path::new)
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.about("compiler-message").filter_map(|message| {
            let message = &message["message"];
            let text = message["message"].as_str()?.lines().next().unwrap_or_default();
            let span = message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true);
            let place = span.and_then(|span| {
                Some(format!(
                    "{}:{}:{}: ",
                    span["file_name"].as_str()?,
                    span["line_start"],
                    span["column_start"]
                ))
            });
            Some(Diagnostic {
                is_error: message["level"].as_str()?.starts_with("error"),
                summary: place.unwrap_or_default() + text,
                rendered: message["rendered"].as_str()?.into(),
            })
        })
    }
}
