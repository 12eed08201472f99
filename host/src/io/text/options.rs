//! What a caller can say about a text table that would otherwise be detected or refused.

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
/// `None` or `\N`.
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

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::io) struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    pub missing: Missing,
    pub skip: Option<u64>,
    pub keep_blank: bool,
    pub keep_gaps: bool,
}
