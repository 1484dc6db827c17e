//! Many numbers as one short text, which `packed.js` reads.
//!
//! A number is written in base 32, lowest digit first, with the letters of Base64. The upper 32 letters say that
//! more digits follow.

#[derive(Default)]
pub struct PackedNumbers(pub String);

impl PackedNumbers {
    pub fn push(&mut self, number: impl Into<u128>) {
        const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut rest = number.into();
        while rest >= 32 {
            self.0.push(LETTERS[32 + (rest % 32) as usize].into());
            rest /= 32;
        }
        self.0.push(LETTERS[rest as usize].into());
    }

    /// For a number that is usually close to another. The differences 0, -1, 1, -2 are written as 0, 1, 2, 3.
    pub fn push_difference(&mut self, number: u128, base: u128) {
        self.push(if number >= base { 2 * (number - base) } else { 2 * (base - number) - 1 });
    }
}
