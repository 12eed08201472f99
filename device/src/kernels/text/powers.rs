//! The first 128 bits of the powers of five, worked out by the compiler.

/// Below this power of ten, 19 digits round to 0.
pub const LEAST: i32 = -342;
/// Above this one, any digits overflow.
pub const GREATEST: i32 = 308;

const COUNT: usize = (GREATEST - LEAST + 1) as usize;

/// Each power from [`LEAST`] on, shifted so that its top bit is set, with the high half first.
pub static POWERS_OF_FIVE: [[u64; 2]; COUNT] = {
    let mut table = [[0; 2]; COUNT];
    // The high words leave room to multiply by 5^308. The low ones leave 128 bits after a division by 5^342.
    let mut one = [0; WORDS];
    one[15] = 1;

    let (mut number, mut power) = (one, 0);
    while power <= GREATEST {
        table[(power - LEAST) as usize] = halves(leading_bits(&number));
        let (mut word, mut carry) = (0, 0);
        while word < WORDS {
            let product = 5 * number[word] as u128 + carry;
            (number[word], carry, word) = (product as u64, product >> 64, word + 1);
        }
        power += 1;
    }

    let (mut number, mut power) = (one, -1);
    while power >= LEAST {
        let (mut word, mut remainder) = (WORDS, 0);
        while word > 0 {
            word -= 1;
            let dividend = remainder << 64 | number[word] as u128;
            (number[word], remainder) = ((dividend / 5) as u64, dividend % 5);
        }
        // Where the power of five fits a word, its reciprocal is rounded up, so that a tie shows as one.
        table[(power - LEAST) as usize] = halves(leading_bits(&number) + (power >= -27) as u128);
        power -= 1;
    }
    table
};

/// The words of a long integer, from the lowest up.
const WORDS: usize = 27;

const fn leading_bits(number: &[u64; WORDS]) -> u128 {
    let mut top = WORDS - 1;
    while number[top] == 0 {
        top -= 1;
    }
    let zeros = number[top].leading_zeros();
    ((number[top] as u128) << 64 | number[top - 1] as u128) << zeros | number[top - 2] as u128 >> (64 - zeros)
}

const fn halves(bits: u128) -> [u64; 2] {
    [(bits >> 64) as u64, bits as u64]
}
