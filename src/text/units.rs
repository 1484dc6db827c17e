//! Sizes, ages and counts, as people type and read them.

use bstr::ByteSlice;

use super::digits;

const SIZE_PREFIXES: &str = "KMGTPE";
pub const DAY: u64 = 24 * 3600;
pub const YEAR: u64 = 365 * DAY;

/// A decimal number, held exactly: `units / scale`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub units: u128,
    pub scale: u128,
}

impl Decimal {
    /// Reads `12`, `1.5`, `.5` or `5.`, if its digits fit in 64 bits.
    #[inline]
    pub fn parse(text: impl AsRef<[u8]>) -> Option<Decimal> {
        let text = text.as_ref();
        let (whole, fraction) = text.split_once_str(".").unwrap_or((text, b""));
        let number = |part: &[u8]| if part.is_empty() { Some(0) } else { digits::parse(part) };
        let scale = 10u64.checked_pow(fraction.len() as u32).filter(|_| fraction.len() <= 18)?;
        let units = number(whole)?.checked_mul(scale)?.checked_add(number(fraction)?)?;
        (whole.len() + fraction.len() > 0).then_some(Decimal { units: units.into(), scale: scale.into() })
    }

    /// The product, rounded up. A whole number is below that exactly when it is below the exact product.
    pub fn times(self, factor: u128) -> Option<u128> {
        Some(self.units.checked_mul(factor)?.div_ceil(self.scale))
    }
}

fn with_unit(text: &str, unit_of: impl FnOnce(&str) -> Option<u64>) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    Decimal::parse(number.trim_end())?.times(unit_of(unit)?.into())?.try_into().ok()
}

/// Reads a number of bytes from `64K`, `1.5G` or `2TiB`.
pub fn parse_size(text: &str) -> Option<u64> {
    with_unit(text, |unit| match unit.to_ascii_uppercase().as_bytes() {
        b"" | b"B" => Some(1),
        [prefix] | [prefix, b'B'] | [prefix, b'I', b'B'] => {
            Some(1024 << (10 * SIZE_PREFIXES.find(char::from(*prefix))?))
        }
        _ => None,
    })
}

/// Reads a number of seconds from `36h`, `90d`, `8w` or `1y`. There is no `m`: it could be minutes or months.
pub fn parse_age(text: &str) -> Option<u64> {
    with_unit(text, |unit| match unit {
        "h" | "H" => Some(3600),
        "d" | "D" => Some(DAY),
        "w" | "W" => Some(7 * DAY),
        "y" | "Y" => Some(YEAR),
        _ => None,
    })
}

/// An age as [`parse_age`] reads it, in the largest of years, days and hours that gives a whole number.
pub fn format_age(seconds: u64) -> String {
    match seconds {
        1.. if seconds.is_multiple_of(YEAR) => format!("{}y", seconds / YEAR),
        _ if seconds.is_multiple_of(DAY) => format!("{}d", seconds / DAY),
        _ => format!("{}h", seconds as f64 / 3600.0),
    }
}

/// A size as [`parse_size`] reads it, in the largest unit that gives a whole number.
pub fn format_size(bytes: u64) -> String {
    match bytes.trailing_zeros() as usize / 10 {
        power @ 1.. if bytes > 0 => format!("{}{}", bytes >> (10 * power), &SIZE_PREFIXES[power - 1..power]),
        _ => bytes.to_string(),
    }
}

/// A size for people, such as `512 B`, `1.4 TiB` or `-20.0 MiB`.
pub fn human_size(bytes: f64) -> String {
    let mut amount = bytes;
    let mut prefix = None;
    for next in SIZE_PREFIXES.chars() {
        // What would round to 1024 belongs to the next unit.
        if amount.abs() < if prefix.is_none() { 1023.5 } else { 1023.95 } {
            break;
        }
        (amount, prefix) = (amount / 1024.0, Some(next));
    }
    match prefix {
        None => format!("{amount:.0} B"),
        Some(prefix) => format!("{amount:.1} {prefix}iB"),
    }
}

/// A count for people, such as `1,234,567`.
pub fn with_commas(number: impl itoa::Integer) -> String {
    let mut text = itoa::Buffer::new().format(number).to_owned();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_ages_are_exact() {
        let sizes =
            [("7", 7), ("64k", 65536), ("1.5G", 3 << 29), ("2TiB", 2 << 40), ("1 mb", 1 << 20), (".1K", 103)];
        for (text, bytes) in sizes {
            assert_eq!(parse_size(text), Some(bytes), "{text}");
        }
        for text in ["", "K", "-1", "1,5G", "1X", "1e3", "16E", "1.2.3", "+1"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
        assert_eq!(["36h", "1.5d", "1y"].map(parse_age), [Some(129_600), Some(129_600), Some(31_536_000)]);
        assert_eq!([0, 5400, 14 * DAY, 2 * YEAR].map(format_age), ["0d", "1.5h", "14d", "2y"]);
        assert_eq!([0, 1000, 1536 << 10, 1 << 30].map(format_size), ["0", "1000", "1536K", "1G"]);
        assert_eq!(["90", "6m", "d"].map(parse_age), [None; 3]);
    }

    #[test]
    fn numbers_for_people() {
        let sizes = [0.0, 1023.0, 1024.0, 1_048_575.0, -1536.0].map(human_size);
        assert_eq!(sizes, ["0 B", "1023 B", "1.0 KiB", "1.0 MiB", "-1.5 KiB"]);
        let counts = [0, 999, 1000, -999, -123_456, 1_234_567].map(with_commas);
        assert_eq!(counts, ["0", "999", "1,000", "-999", "-123,456", "1,234,567"]);
    }
}
