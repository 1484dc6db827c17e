//! A count, in fixed point: sums are exact, and do not depend on the order of the lines. [`Unit`] words it
//! for people.

use crate::text::digits;
use crate::text::units::{Decimal, human_size, with_commas};

/// A count in billionths, so that [`ONE`] stands for 1.
pub type Count = u128;

const DECIMALS: usize = 9;
pub const ONE: Count = 10u128.pow(DECIMALS as u32);

/// Reads a number below 2^64, such as `12`, `1.5`, `3.` or `.5`, and rounds it to nine decimal places.
#[inline]
pub fn parse(text: &[u8]) -> Option<Count> {
    let (whole, rest) = if text.starts_with(b".") { (0, text) } else { digits::split_number(text)? };
    let count = Count::from(whole) * ONE;
    match rest {
        [] => Some(count),
        [b'.', fraction @ ..] if text.len() > 1 && fraction.iter().all(u8::is_ascii_digit) => {
            // One more place than is kept decides the rounding.
            let places = &fraction[..fraction.len().min(DECIMALS + 1)];
            let tenfold =
                digits::parse(places).unwrap_or(0) * 10u64.pow((DECIMALS + 1 - places.len()) as u32);
            Some(count + Count::from((tenfold + 5) / 10))
        }
        _ => None,
    }
}

/// `count` times a factor, or `None` on overflow.
/// It is rounded down, so that parts never add up to more than their whole.
pub fn scaled(count: Count, Decimal { units, scale }: Decimal) -> Option<Count> {
    (count / scale).checked_mul(units)?.checked_add(count % scale * units / scale)
}

/// Shows a count as `1,234.5`.
pub fn exact(count: Count) -> String {
    match count % ONE {
        0 => with_commas(count / ONE),
        fraction => with_commas(count / ONE) + format!(".{fraction:0DECIMALS$}").trim_end_matches('0'),
    }
}

/// The unit of the counts, such as samples or kilobytes.
pub struct Unit {
    pub name: String,
    /// How many bytes one unit is, if the counts are sizes.
    pub bytes: Option<u32>,
}

impl Unit {
    pub fn named(name: String) -> Unit {
        let bytes = match name.to_ascii_lowercase().as_str() {
            "bytes" => Some(1),
            "kb" | "kib" | "kbytes" => Some(1024),
            _ => None,
        };
        Unit { name, bytes }
    }

    /// `1.4 TiB`, or `1,234`.
    pub fn brief(&self, count: Count) -> String {
        match self.bytes {
            Some(bytes) => human_size(count as f64 / ONE as f64 * f64::from(bytes)),
            None => exact(count),
        }
    }

    /// `2.0 MiB, 2,048 kbytes`, or `1,234 samples`.
    pub fn full(&self, count: Count) -> String {
        match self.bytes {
            Some(_) => format!("{}, {} {}", self.brief(count), exact(count), self.name),
            None => format!("{} {}", exact(count), self.name),
        }
    }

    /// `+1.4 TiB`, `-1,234`, or `no change`.
    pub fn change(&self, old: Count, new: Count) -> String {
        if old == new {
            return "no change".into();
        }
        format!("{}{}", if new > old { '+' } else { '-' }, self.brief(old.abs_diff(new)))
    }
}
