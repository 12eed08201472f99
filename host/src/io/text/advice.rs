//! The remedy for a cell that is no number, which depends on the rest of its row and on the row below.

use super::encoding::decode;
use super::{Options, Separator, cells, record, shape};

/// A row that holds something other than numbers.
pub(super) struct BadRow<'a> {
    /// The text from the row's start on.
    pub text: &'a [u8],
    pub separator: Separator,
    /// The `--skip` that leaves out this row and all above it, if those may be titles.
    pub skip: Option<u64>,
    pub options: &'a Options,
}

impl BadRow<'_> {
    /// What to do about `cell`, to follow a semicolon.
    #[cold]
    pub(super) fn remedy(&self, cell: &[u8]) -> String {
        let mut rows = record::filled(self.text, self.separator);
        let (line, below) = (rows.next().unwrap_or_default(), rows.next());
        let row = record::cells_of(line, self.separator);
        if is_libsvm(&record::cells_of(line, Separator::Blank)) {
            return "these are the index:value pairs of libsvm's sparse format, so save the data as a dense \
                    table or a .npy"
                .into();
        }
        let is_value = |cell: &[u8]| {
            let content = cells::content(cell);
            content.is_empty() || shape::is_number(cell) || self.options.means_missing(content)
        };
        let is_numeric = |line: &[u8]| shape::is_numeric(line, self.options);
        let mut remedies = Vec::new();
        if let Some(remedy) = without_signs(cell) {
            if cell.contains(&b'[')
                || !row.iter().any(|cell| shape::is_number(cell)) && !below.is_some_and(is_numeric)
            {
                return remedy;
            }
            remedies.push(remedy);
        }
        let column = row.iter().position(|other| cells::content(other) == cell);
        let under = column.and_then(|column| record::cells_of(below?, self.separator).get(column).copied());
        let last_word = cell.rsplit(|&byte| byte == b' ').next().filter(|word| word.len() < cell.len());
        if self.separator == Separator::Comma
            && self.options.decimal.is_none()
            && last_word.is_some_and(|word| word.iter().all(u8::is_ascii_digit))
        {
            remedies.push("if the commas are decimal marks, give --decimal comma".into());
        }
        // A column that holds words in the next row too is one of labels. Else the cell is the odd one out.
        let is_label = under.is_some_and(|under| !is_value(under));
        let is_header = !row.iter().any(|cell| shape::is_number(cell))
            && below.is_some_and(|below| {
                record::cells_of(below, self.separator).into_iter().any(shape::is_number)
            });
        let to_numbers = cells::lines(self.text)
            .take(50)
            .skip(1)
            .position(|(line, _)| shape::has_digit(line) && is_numeric(line));
        let more = if is_header || below.is_some() && !is_label { Some(0) } else { to_numbers };
        if let Some((skip, more)) = self.skip.zip(more) {
            let skip = skip + more as u64;
            remedies.push(format!("if the data starts below line {skip}, give --skip {skip}"));
        }
        let may_be_mark = !is_label || under.is_some_and(|under| cells::content(under) == cell);
        if may_be_mark
            && cell.len() <= 20
            && !cell.iter().any(|byte| b",'".contains(byte) || byte.is_ascii_control())
        {
            let mark = decode(cell);
            remedies.push(format!("if it marks a missing value, give --missing skip --missing-as '{mark}'"));
        }
        let numeric = (0..row.len()).filter(|&column| is_value(row[column]));
        match ranges(numeric) {
            list if list.is_empty() || list.len() > 60 => {
                remedies.push("to read only the columns of numbers, name them with --use-columns".into());
            }
            list => remedies.push(format!("to read only the columns of numbers, give --use-columns {list}")),
        }
        remedies.join("; ")
    }
}

/// Whether a row is a label and pairs like `3:0.5`, which are not all times of day.
fn is_libsvm(row: &[&[u8]]) -> bool {
    let pairs: Option<Vec<_>> =
        row.iter().skip(1).map(|cell| str::from_utf8(cell).ok()?.split_once(':')).collect();
    let is_pair = |(index, value): &(&str, &str)| {
        (*index == "qid" || index.parse::<u64>().is_ok()) && shape::is_number(value.as_bytes())
    };
    let is_time = |(hour, minute): &(&str, &str)| hour.len() <= 2 && minute.len() == 2;
    pairs.is_some_and(|pairs| {
        pairs.iter().all(is_pair) && !pairs.iter().all(is_time) && !row[0].iter().any(u8::is_ascii_alphabetic)
    })
}

/// How to mend a cell such as `5%`, `$5`, `(5)` or `[1`, which is a number but for its signs.
fn without_signs(cell: &[u8]) -> Option<String> {
    let text = decode(cell);
    let is_sign = |character: char| "%‰$€£¥°[](){}".contains(character);
    let sign = text.chars().find(|&character| is_sign(character))?;
    shape::is_number(text.trim_matches(is_sign).as_bytes()).then(|| match sign {
        '(' if text.ends_with(')') => "save negative numbers with a minus sign, and no brackets".into(),
        '[' | ']' | '(' | ')' | '{' | '}' => "remove each bracket from the file".into(),
        _ => format!("remove each `{sign}` from the file"),
    })
}

/// Ascending numbers as `--use-columns` takes them.
fn ranges(numbers: impl Iterator<Item = usize>) -> String {
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(numbers).chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(",")
}
