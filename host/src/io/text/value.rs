//! The value of one cell. Text tables and the value column of a parent table are read by these rules.

use super::cells::{self, MAX_CELL};
use super::encoding::excerpt;
use super::{Decimal, Fault, Marks, number};
use crate::io::Real;

/// A cell that is not empty, and what its surroundings say about it.
pub(super) struct TextCell<'a> {
    /// The cell without its padding and quotes.
    pub text: &'a [u8],
    /// False where a comma is more likely a separator that was not detected.
    pub comma_may_be_decimal: bool,
    /// What to do if the cell is no number in any spelling.
    pub remedy: &'a dyn Fn() -> Option<String>,
    /// Gives a message the cell's place.
    pub locate: &'a dyn Fn(String) -> Fault,
}

impl TextCell<'_> {
    /// The cell's number, or `None` if it holds a word for a missing value.
    ///
    /// Unless the decimal mark is `given`, `marks` gathers what the cell shows about it.
    pub fn read<T: Real>(
        &self,
        given: Option<Decimal>,
        marks: &mut Marks,
        scratch: &mut Vec<u8>,
    ) -> Result<Option<T>, Fault> {
        let Self { text, locate, .. } = *self;
        if text.len() > MAX_CELL {
            return Err(locate(cells::too_long(text)));
        }
        let guess =
            if self.comma_may_be_decimal && text.contains(&b',') { Decimal::Comma } else { Decimal::Point };
        let Some(value) = number::read::<T>(text, given.unwrap_or(guess), given.is_some(), scratch) else {
            return if number::means_missing(text) {
                Ok(None)
            } else {
                Err(locate(self.why_no_number(given)))
            };
        };
        if number::overflows(value, text) {
            let (found, advice) = (excerpt(text), if size_of::<T>() < 8 { "; give --dtype f64" } else { "" });
            return Err(locate(format!(
                "found {found}, expected a number within the range of {}{advice}",
                T::TYPE
            )));
        }
        if given.is_none() {
            self.note_mark(guess, marks);
        }
        Ok(Some(value))
    }

    fn note_mark(&self, mark: Decimal, marks: &mut Marks) {
        let doubt = |mark: &str| {
            let (found, advice) = (excerpt(self.text), "give --decimal comma or --decimal point");
            Some((self.locate)(format!(
                "found {found}, whose {mark} could mark a fraction or thousands; {advice}"
            )))
        };
        if mark == Decimal::Point {
            if marks.doubtful_point.is_none() && number::could_be_grouped(self.text, b'.') {
                marks.doubtful_point = doubt("point");
            }
        } else if !number::could_be_grouped(self.text, b',') {
            marks.sure_comma = true;
        } else if marks.doubtful_comma.is_none() {
            marks.doubtful_comma = doubt("comma");
        }
    }

    #[cold]
    fn why_no_number(&self, given: Option<Decimal>) -> String {
        let (cell, mut scratch) = (self.text, Vec::new());
        if cell.iter().any(|&byte| cells::is_binary(byte)) {
            return cells::NOT_TEXT.into();
        }
        let mut is_number = |text| number::is_number(text, &mut scratch);
        let mut parts = cell.split(|byte| b" \t,;|".contains(byte)).filter(|part| !part.is_empty());
        let advice = match (is_number(cell), parts.all(is_number), given) {
            (true, _, Some(Decimal::Point)) => " with a decimal point, as --decimal says",
            (true, _, Some(Decimal::Comma)) => " with a decimal comma, as --decimal says",
            (true, _, None) if !cell.contains(&b' ') => "; give --decimal comma or --decimal point",
            (_, true, None) => "; name the decimal mark with --decimal, or the separator with --separator",
            (_, true, _) => "; name the separator with --separator",
            _ if cell.contains(&b'#') => {
                "; a calculation failed here in the program that wrote the file, and --missing-as can leave it out"
            }
            _ => &(self.remedy)().map_or(String::new(), |remedy| format!("; {remedy}")),
        };
        format!("found {}, expected a number{advice}", excerpt(cell))
    }
}

/// Whether a cell is empty, or holds a word for a missing value.
pub(in crate::io) fn is_null(cell: &str) -> bool {
    cell.is_empty() || number::means_missing(cell.as_bytes())
}

/// Reads cells that are cut out already, and settles their decimal mark over all of them. A null is 0.
///
/// A refusal gives the cell's index and the cause.
pub(in crate::io) fn read_column<'a, T: Real>(
    column: impl Iterator<Item = &'a str>,
    decimal: Option<Decimal>,
) -> Result<Vec<T>, (usize, String)> {
    let (mut marks, mut scratch) = (Marks::default(), Vec::new());
    let refusal = |fault: Fault| (fault.line as usize, fault.message);
    let read = |(line, cell): (u64, &str)| match cells::content(cell.as_bytes()) {
        [] => Ok(T::zeroed()),
        text => {
            let locate = &|message| Fault { line, column: 1, message };
            let cell = TextCell { text, comma_may_be_decimal: true, remedy: &|| None, locate };
            Ok(cell.read(decimal, &mut marks, &mut scratch)?.unwrap_or(T::zeroed()))
        }
    };
    let values = (0..).zip(column).map(read).collect::<Result<_, _>>().map_err(refusal)?;
    marks.doubt().map_or(Ok(values), |fault| Err(refusal(fault)))
}
