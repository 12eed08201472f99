//! Decides over a whole file whether `1,234` and `1.234` can be taken for fractions.

use super::Fault;

/// What a file's numbers show about its decimal mark.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    /// Whether a comma stands where it cannot be between thousands, as in `1,5`.
    pub(super) sure_comma: bool,
    /// The first number like `1,234`.
    pub(super) doubtful_comma: Option<Fault>,
    /// The first number like `1.234`.
    pub(super) doubtful_point: Option<Fault>,
}

impl Marks {
    /// Adds what a piece shows that follows `lines` lines.
    pub(in crate::io) fn merge(&mut self, piece: Self, lines: u64) {
        self.sure_comma |= piece.sure_comma;
        self.doubtful_comma =
            self.doubtful_comma.take().or(piece.doubtful_comma.map(|fault| fault.after(lines)));
        self.doubtful_point =
            self.doubtful_point.take().or(piece.doubtful_point.map(|fault| fault.after(lines)));
    }

    /// Whether a number like `1.234`, and one like `1,234`, is still looked for.
    pub(in crate::io) fn lacks(&self) -> [bool; 2] {
        [self.doubtful_point.is_none(), self.doubtful_comma.is_none() && !self.sure_comma]
    }

    /// The number that may have been misread, unless a later piece settles it.
    pub(in crate::io) fn doubt(&self) -> Option<Fault> {
        if self.sure_comma { self.doubtful_point.clone() } else { self.doubtful_comma.clone() }
    }
}
