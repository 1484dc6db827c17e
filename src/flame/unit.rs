//! Counts for people, in the unit that `--countname` names.

use super::count::{Count, Exact, ONE};
use crate::text::units::human_size;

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
            None => Exact(count).to_string(),
        }
    }

    /// `2.0 MiB, 2,048 kbytes`, or `1,234 samples`.
    pub fn full(&self, count: Count) -> String {
        match self.bytes {
            Some(_) => format!("{}, {} {}", self.brief(count), Exact(count), self.name),
            None => format!("{} {}", Exact(count), self.name),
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
