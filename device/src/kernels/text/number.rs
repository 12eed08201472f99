//! Reads one number: a sign, digits with at most one decimal mark, and an exponent; or `nan` or `inf`.

use super::masks::Text;
use super::round::Format;
use super::task::{Tally, Task};
use super::tuning::MAX_NUMBER;

/// A number as it is written. Positions count from the piece's start.
pub struct Decimal {
    pub is_negative: bool,
    /// The first 19 significant digits. The number is about `digits` times ten to the `scale`.
    pub digits: u64,
    pub scale: i32,
    /// Whether a later digit is not 0.
    pub is_cut: bool,
    /// Where the digits start, where the decimal mark is, and where they end. Without a mark, the last two are equal.
    pub first: u32,
    pub mark: u32,
    pub last: u32,
    /// The written exponent, which is part of `scale`.
    pub exponent: i32,
    /// Where the number ends.
    pub end: u32,
}

impl Decimal {
    /// Reads as much of a number as there is at `at`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn read(text: Text, mut at: u32) -> Self {
        let sign = |at: &mut u32| {
            let byte = text.byte(*at);
            *at += u32::from(matches!(byte, b'+' | b'-'));
            byte == b'-'
        };
        let digit =
            |at: u32| Some(u32::from(text.byte(at)).wrapping_sub(b'0'.into())).filter(|&digit| digit < 10);
        let (is_negative, first) = (sign(&mut at), at);
        let (mut digits, mut dropped, mut is_cut) = (0_u64, 0, false);
        let mut take_digits = |at: &mut u32| {
            while let Some(digit) = digit(*at) {
                if digits < 10_u64.pow(18) {
                    digits = 10 * digits + u64::from(digit);
                } else {
                    (dropped, is_cut) = (dropped + 1, is_cut || digit != 0);
                }
                *at += 1;
            }
        };
        take_digits(&mut at);
        let (mark, byte) = (at, text.byte(at));
        if byte == b'.' && text.task.has(Task::POINT) || byte == b',' && text.task.has(Task::COMMA) {
            at += 1;
            take_digits(&mut at);
        }
        let (last, mut exponent) = (at, 0);
        // Fortran writes a `D`.
        if matches!(text.byte(at).to_ascii_lowercase(), b'e' | b'd') {
            let mut next = at + 1;
            let is_negative = sign(&mut next);
            while let Some(digit) = digit(next) {
                exponent = (10 * exponent + digit as i32).min(1 << 20);
                next += 1;
                at = next;
            }
            exponent = if is_negative { -exponent } else { exponent };
        }
        let scale = exponent + dropped - (last - mark).saturating_sub(1) as i32;
        Self { is_negative, digits, scale, is_cut, first, mark, last, exponent, end: at }
    }

    /// Whether it has a form like `1,234`, whose mark could as well stand between thousands.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn could_be_grouped(&self, text: Text) -> bool {
        self.last - self.mark == 4
            && self.end == self.last
            && (1..=3).contains(&(self.mark - self.first))
            && text.byte(self.first) != b'0'
    }
}

/// The bits of the value in the cell whose token starts at `at`, or a [placeholder](Format::placeholder) for them.
/// What else the host must know goes into `tally`.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn value(text: Text, at: u32, format: Format, tally: &mut Tally) -> u64 {
    let number = Decimal::read(text, at);
    let sign = if number.is_negative { format.sign() } else { 0 };
    let has_mark = number.mark < number.last;
    if number.last - number.first == u32::from(has_mark) {
        let word = [0, 1, 2].map(|index| text.byte(number.first + index).to_ascii_lowercase());
        let (is_nan, is_infinite) = (matches!(word, [b'n', b'a', b'n']), matches!(word, [b'i', b'n', b'f']));
        tally.decline_if(!(is_nan || is_infinite) || !is_alone(text, number.first + 3));
        return sign | if is_nan { format.nan() } else { format.infinity() };
    }
    let bits = format.round(number.digits, number.scale);
    tally
        .decline_if(bits == format.infinity() || number.end - at > MAX_NUMBER || !is_alone(text, number.end));

    if has_mark {
        match (text.byte(number.mark), number.could_be_grouped(text)) {
            (b',', false) => tally.flags |= Tally::SURE_COMMA,
            (b',', true) => tally.doubtful_comma = tally.doubtful_comma.min(at),
            (_, true) => tally.doubtful_point = tally.doubtful_point.min(at),
            _ => {}
        }
    } else if number.end == number.last && bits >= format.power_of_two(53) {
        // Only all of its digits tell whether a longer integer is exact.
        tally.decline_if(number.scale > 0);
        if !format.holds(number.digits) {
            tally.rounded = tally.rounded.min(at);
        }
    }
    // The number lies between its first digits and the next greater ones.
    if number.is_cut && format.round(number.digits + 1, number.scale) != bits {
        tally.flags |= Tally::HALFWAY;
        return format.placeholder(at);
    }
    sign | bits
}

/// Whether nothing but padding lies between `at` and its cell's end.
#[cfg_attr(target_os = "cuda", inline(always))]
fn is_alone(text: Text, mut at: u32) -> bool {
    loop {
        match text.byte(at) {
            byte if text.ends_cell(byte) => return true,
            b' ' | b'\t' => at += 1,
            _ => return false,
        }
    }
}
