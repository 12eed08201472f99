//! Which column of a table, or key of a JSON object, holds a node's id, parent, name and value.

use super::cursor::quote;

// The [`key`]s of each column, the preferred one first. `node` is what the `tree` command writes.
pub(super) const ID: &[&str] = &["id", "nodeid", "node"];
pub(super) const PARENT: &[&str] = &["parentid", "parent"];

/// The columns that the user has chosen, each by its title or its number.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub id: Option<String>,
    pub parent: Option<String>,
    pub name: Option<String>,
    pub value: Option<String>,
}

/// One of the four things that a column can hold.
#[derive(Clone, Copy)]
pub(super) struct Role<'a> {
    pub flag: &'static str,
    pub given: Option<&'a str>,
    usual: &'static [&'static str],
}

impl Columns {
    /// The id, the parent, the name and the value.
    pub fn roles(&self) -> [Role<'_>; 4] {
        [
            Role { flag: "--id-column", given: self.id.as_deref(), usual: ID },
            Role { flag: "--parent-column", given: self.parent.as_deref(), usual: PARENT },
            Role { flag: "--name-column", given: self.name.as_deref(), usual: &["name"] },
            Role { flag: "--value-column", given: self.value.as_deref(), usual: &["value"] },
        ]
    }

    /// The flag of the first column that is chosen, if any is.
    pub fn first_flag(&self) -> Option<&'static str> {
        self.roles().iter().find(|role| role.given.is_some()).map(|role| role.flag)
    }
}

impl Role<'_> {
    pub fn number(&self) -> Option<usize> {
        // No row is as wide as a number that needs more bits.
        self.given?.parse::<u32>().ok().map(|number| number as usize)
    }

    /// The columns that fit best. A number counts as a title only if the table is not that wide.
    pub fn find(&self, titles: &[String]) -> Vec<usize> {
        let all = |fits: &dyn Fn(&str) -> bool| {
            let columns: Vec<_> = (0..titles.len()).filter(|&column| fits(&titles[column])).collect();
            Some(columns).filter(|columns| !columns.is_empty())
        };
        let with_key = |key: &str| all(&|title| has_key(title, key));
        match (self.given, self.number()) {
            (_, Some(number)) if number < titles.len() => Some(vec![number]),
            (Some(given), _) => all(&|title| title == given).or_else(|| with_key(&key(given))),
            (None, _) => self.usual.iter().find_map(|key| with_key(key)),
        }
        .unwrap_or_default()
    }

    /// Whether `title` is one that this column may have.
    pub fn knows(&self, title: &str) -> bool {
        self.usual.iter().any(|key| has_key(title, key))
            || self.given.is_some_and(|given| has_key(title, &key(given)))
    }

    /// A quick test that a header with this column passes, and most other lines fail.
    pub fn may_be_in(&self, line: &str) -> bool {
        match self.given {
            Some(given) => self.number().is_some() || key(line).contains(&key(given)),
            None => {
                let line = line.to_ascii_lowercase();
                self.usual.iter().any(|key| line.contains(key))
            }
        }
    }

    /// What a message calls the column.
    pub fn title(&self, usual: &str) -> String {
        quote(self.given.unwrap_or(usual))
    }
}

/// A column's title in lower case, without the marks that differ between `parent_id` and `Parent ID`.
pub(super) fn key(title: &str) -> String {
    key_chars(title).collect()
}

pub(super) fn has_key(title: &str, key: &str) -> bool {
    key_chars(title).eq(key.chars())
}

fn key_chars(title: &str) -> impl Iterator<Item = char> {
    title
        .chars()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '#'))
        .flat_map(char::to_lowercase)
}
