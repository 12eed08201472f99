//! What a caller can say about a text table that would otherwise be detected or refused.

use super::columns::Choice;
use super::number;

/// What stands between two cells of a text table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Separator {
    /// `;`
    Semicolon,
    /// A tab. Two in a row enclose an empty cell.
    Tab,
    /// `,`
    Comma,
    /// `|`. It is never detected.
    Bar,
    /// Any run of spaces and tabs.
    Blank,
}

impl Separator {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Comma => b',',
            Self::Bar => b'|',
            Self::Blank => b' ',
        }
    }

    /// Whether `byte` may stand around a cell without being part of it.
    #[inline]
    pub(super) fn pads(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self != Self::Tab)
    }
}

/// What stands before a number's fraction. Naming it lets digits be grouped in threes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decimal {
    /// `1234.5`, or `1,234.5`.
    Point,
    /// `1234,5`, or `1.234,5`.
    Comma,
}

/// What becomes of an empty cell inside a row, and of one that says `NA`, `N/A`, `#N/A`, `null`,
/// `None`, `\N` or a mark [of your own](crate::io::TableReader::missing_as).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// It is an error.
    #[default]
    Refuse,
    /// It is left out, and the cells after it move one column to the left.
    Skip,
    /// It is read as NaN. So are the cells of a line that has only empty ones, such as `,,` or `""`.
    Nan,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    pub missing: Missing,
    /// More marks of a missing value, and the values of those that are numbers.
    pub missing_words: Vec<String>,
    pub missing_values: Vec<f64>,
    pub skip: Option<u64>,
    pub keep_blank: bool,
    pub keep_gaps: bool,
    /// The columns to read. With none, all are.
    pub columns: Vec<Choice>,
    pub header: bool,
    /// Whether each empty cell at a row's end leaves a gap, for a matrix to be filled up from.
    pub keep_padding: bool,
}

impl Options {
    pub(in crate::io) fn add_missing_mark(&mut self, mark: &str) {
        let mark = mark.trim();
        let value = |decimal| number::read::<f64>(mark.as_bytes(), decimal, false, &mut Vec::new());
        self.missing_values.extend(value(Decimal::Point).or(value(Decimal::Comma)));
        self.missing_words.push(mark.into());
    }

    pub(super) fn means_missing(&self, cell: &[u8]) -> bool {
        number::means_missing(cell)
            || self.missing_words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// Whether `value` is one of the marks, as either type holds it.
    pub(in crate::io) fn marks_missing(&self, value: f64) -> bool {
        let is_mark = |&mark: &f64| {
            let narrow = f64::from(mark as f32);
            value == mark || value == narrow && narrow.is_normal() || value.is_nan() && mark.is_nan()
        };
        self.missing_values.iter().any(is_mark)
    }
}
