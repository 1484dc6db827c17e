//! The time that a report says is left.

use crate::quota::Grace;
use crate::text::digits;
use crate::text::units::DAY;

/// Reads `none`, `expired`, `6 days`, `2hours`, `1 minute`, or repquota's hours and minutes, as in `13:20`.
/// It gives `None` for anything else, and `Some(None)` if no grace period runs.
pub fn parse(text: &[u8]) -> Option<Option<Grace>> {
    let text = text.trim_ascii().to_ascii_lowercase();
    let (count, unit) = match &text[..] {
        b"" | b"none" | b"-" => return Some(None),
        b"expired" => return Some(Some(Grace::Expired)),
        text => text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count()),
    };
    let (count, unit) = (digits::parse(count)?, unit.trim_ascii());
    let (length, more) = match unit.strip_suffix(b"s").unwrap_or(unit) {
        b"week" => (7 * DAY, 0),
        b"day" => (DAY, 0),
        b"hour" => (3600, 0),
        b"minute" => (60, 0),
        b"second" => (1, 0),
        [b':', minutes @ ..] if minutes.len() == 2 => (3600, 60 * digits::parse(minutes)?),
        _ => return None,
    };
    Some(Some(Grace::SecondsLeft(count.checked_mul(length)?.checked_add(more)?)))
}
