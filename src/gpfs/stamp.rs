//! The fast path for the times that mmapplypolicy writes.

use crate::text::time::{MONTH_STARTS, TABLE_YEARS, Timestamp};
use crate::text::units::DAY;

const POLICY_SHAPE: &[u8; 26] = b"0000-00-00 00:00:00.000000";

/// The text of a time in exactly the shape that mmapplypolicy writes. Its parts are at fixed offsets.
#[derive(Clone, Copy)]
pub struct PolicyStamp {
    /// The text at each of [`WORD_OFFSETS`], as a little-endian word. A digit is its value, and the rest is 0.
    words: [u64; 4],
}

/// These words cover the whole text. They hold `YYYY-MM-`, `DD hh:mm`, `:ss.ffff` and `s.ffffff`.
const WORD_OFFSETS: [usize; 4] = [0, 8, 16, 18];

impl PolicyStamp {
    /// The stamp that `text` starts with, and what follows it.
    #[inline(always)]
    pub fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        const EACH_BYTE: u64 = u64::MAX / 255;
        let (stamp, rest) = text.split_first_chunk::<{ POLICY_SHAPE.len() }>()?;
        let (mut words, mut excess) = ([0; 4], 0);
        for (word, offset) in words.iter_mut().zip(WORD_OFFSETS) {
            let shape: [u8; 8] = *POLICY_SHAPE[offset..].first_chunk()?;
            *word = u64::from_le_bytes(*stamp[offset..].first_chunk()?) ^ u64::from_le_bytes(shape);
            // Adding the headroom sets a byte's high bit if a digit is above 9, or any other byte above 0.
            let headroom = u64::from_le_bytes(shape.map(|wanted| if wanted == b'0' { 0x76 } else { 0x7f }));
            excess |= *word | word.wrapping_add(headroom);
        }
        (excess & (EACH_BYTE * 0x80) == 0).then_some((PolicyStamp { words }, rest))
    }

    /// What `parse_timestamp` gives, or `None` for a year outside [`TABLE_YEARS`].
    #[inline(always)]
    pub fn timestamp(self) -> Option<Timestamp> {
        // Each byte becomes the number that its digit makes with the next one.
        let pair = |word: usize, at: usize| {
            i64::from(((self.words[word] * 10 + (self.words[word] >> 8)) >> (8 * at)) as u8)
        };
        let (year, month, day) = (pair(0, 0) * 100 + pair(0, 2), pair(0, 5), pair(1, 0));
        let months = usize::try_from((year - TABLE_YEARS.start) * 12 + month - 1).ok()?;
        let &[month_start, next_month] = MONTH_STARTS.get(months..)?.first_chunk()?;
        let midnight = month_start + (day - 1) * DAY as i64;
        let is_date = (1..=12).contains(&month) & (month_start..next_month).contains(&midnight);
        let (hours, minutes, seconds) = (pair(1, 3), pair(1, 6), pair(2, 1));
        let has_fraction = self.words[3] >> 16 != 0;
        (is_date && hours <= 23 && minutes <= 59 && seconds <= 60)
            .then(|| Timestamp::new(midnight + hours * 3600 + minutes * 60 + seconds, has_fraction))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::calendar::Date;

    #[test]
    fn every_day_is_read_as_the_calendar_has_it() {
        for midnight in (-400..48_000).map(|day| day * DAY as i64) {
            let text = format!("{} 23:59:58.000100", Date::of(midnight));
            let expected = TABLE_YEARS
                .contains(&Date::of(midnight).year)
                .then(|| Timestamp::new(midnight + 86_398, true));
            assert_eq!(PolicyStamp::split(text.as_bytes()).unwrap().0.timestamp(), expected);
        }
    }
}
