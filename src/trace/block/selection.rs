//! Which requests are counted.

use super::fields::{Device, Fields, Operation};

/// The devices and types that the options ask for. An empty list lets everything through.
#[derive(Default)]
pub struct Selection {
    pub devices: Vec<Device>,
    pub types: Vec<TypeFilter>,
}

impl Selection {
    pub fn has_device(&self, device: Device) -> bool {
        self.devices.is_empty() || self.devices.contains(&device)
    }

    pub fn has_type(&self, fields: &Fields) -> bool {
        self.types.is_empty() || self.types.iter().any(|filter| filter.matches(fields))
    }
}

/// One value of `--type`.
pub enum TypeFilter {
    Operation(Operation),
    /// A pattern for the RWBS column, with `*` and `?`.
    Pattern(Vec<u8>),
}

impl TypeFilter {
    pub fn parse(text: &str) -> Option<TypeFilter> {
        let is_named = |operation: &Operation| {
            let name = operation.name();
            text == name || (*operation != Operation::Other && text.eq_ignore_ascii_case(&name[..1]))
        };
        if let Some(operation) = Operation::ALL.into_iter().find(is_named) {
            return Some(TypeFilter::Operation(operation));
        }
        let is_pattern = !text.is_empty() && text.chars().all(|letter| "RWDEFNASMUZOC*?".contains(letter));
        is_pattern.then(|| TypeFilter::Pattern(text.into()))
    }

    fn matches(&self, fields: &Fields) -> bool {
        match self {
            TypeFilter::Operation(operation) => fields.effect() == *operation,
            TypeFilter::Pattern(pattern) => glob_matches(pattern, fields.rwbs),
        }
    }
}

/// Whether all of `text` matches a pattern with `*` and `?`.
fn glob_matches(mut pattern: &[u8], mut text: &[u8]) -> bool {
    // Where to go on if the last `*` has to take one more letter.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        match (pattern, text, retry) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], ..) => (pattern, retry) = (rest, Some((rest, text))),
            ([wanted, rest @ ..], [letter, more @ ..], _) if wanted == letter || *wanted == b'?' => {
                (pattern, text) = (rest, more);
            }
            (_, _, Some((rest, [_, more @ ..]))) => (pattern, text, retry) = (rest, more, Some((rest, more))),
            _ => return false,
        }
    }
}
