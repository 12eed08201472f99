//! Rounds a number whose first 19 digits do not tell on which side of the middle between two floats it lies.
//!
//! That middle is an odd integer times a power of two, so it has a finite decimal form. This works the form out, in
//! limbs of nine digits, and compares it with the text digit by digit.

use super::masks::Text;
use super::number::Decimal;
use super::round::Format;
use crate::Shared;

/// The longest middle has 768 digits.
pub const LIMBS: usize = 86;

const BASE: u64 = 1_000_000_000;

/// The bits of the number at `at`, with its sign. `limbs` are this thread's own.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn settle(text: Text, at: u32, format: Format, limbs: Shared<u32>) -> u64 {
    let number = Decimal::read(text, at);
    let below = format.round(number.digits, number.scale);
    let (mantissa, twos) = format.split(below);
    let middle = Middle::new(2 * mantissa + 1, twos - 1, limbs);

    // A digit's place is the power of ten that it stands for.
    let first_place = (number.mark - number.first) as i32 - 1 + number.exponent;
    let last_place = number.exponent - (number.last - number.mark).saturating_sub(1) as i32;
    let written = |place: i32| {
        if place > first_place || place < last_place {
            return 0;
        }
        let at = number.first + (first_place - place) as u32;
        u32::from(text.byte(at + u32::from(at >= number.mark)) - b'0')
    };
    let mut place = first_place.max(middle.last_place + 9 * middle.len as i32);
    while written(place) == middle.digit(place) && place >= last_place.min(middle.last_place) {
        place -= 1;
    }
    let (written, middle) = (written(place), middle.digit(place));
    let rounds_up = if written == middle { below % 2 == 1 } else { written > middle };
    (below + u64::from(rounds_up)) | if number.is_negative { format.sign() } else { 0 }
}

struct Middle {
    limbs: Shared<u32>,
    len: u32,
    last_place: i32,
}

impl Middle {
    /// `odd`, which is below 10^18, times two to the `twos`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn new(odd: u64, twos: i32, limbs: Shared<u32>) -> Self {
        limbs.write(0, (odd % BASE) as u32);
        limbs.write(1, (odd / BASE) as u32);
        // Halving is multiplying by five and moving the point.
        let (base, mut left, mut len) = (if twos < 0 { 5_u32 } else { 2 }, twos.unsigned_abs(), 2);
        while left > 0 {
            // The factor is below the limbs' base, so that the last carry fits one limb.
            let (factor, mut limb, mut carry) = (base.pow(left.min(12)), 0, 0);
            while limb < len || carry > 0 {
                let old = if limb < len { limbs.read(limb as usize) } else { 0 };
                let product = u64::from(old) * u64::from(factor) + carry;
                limbs.write(limb as usize, (product % BASE) as u32);
                (limb, carry) = (limb + 1, product / BASE);
            }
            (len, left) = (limb, left.saturating_sub(12));
        }
        Self { limbs, len, last_place: twos.min(0) }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn digit(&self, place: i32) -> u32 {
        match (place - self.last_place) as u32 {
            index if index / 9 < self.len => self.limbs.read(index as usize / 9) / 10_u32.pow(index % 9) % 10,
            _ => 0,
        }
    }
}
