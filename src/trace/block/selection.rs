//! Which requests are counted.

use super::fields::{BlockFields, Device, Operation};
use crate::select::paths::Glob;

/// The devices and types that the options ask for. An empty list lets everything through.
#[derive(Default)]
pub struct RequestFilter {
    pub devices: Vec<Device>,
    pub types: Vec<TypeFilter>,
}

impl RequestFilter {
    pub fn has_device(&self, device: Device) -> bool {
        self.devices.is_empty() || self.devices.contains(&device)
    }

    pub fn has_type(&self, fields: &BlockFields) -> bool {
        self.types.is_empty() || self.types.iter().any(|filter| filter.matches(fields))
    }
}

/// One value of `--type`.
pub enum TypeFilter {
    Operation(Operation),
    /// A pattern for the RWBS column, with `*` and `?`.
    Pattern(Glob),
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
        Glob::parse(text.as_bytes()).ok().filter(|_| is_pattern).map(TypeFilter::Pattern)
    }

    fn matches(&self, fields: &BlockFields) -> bool {
        match self {
            TypeFilter::Operation(operation) => fields.effect() == *operation,
            TypeFilter::Pattern(pattern) => pattern.matches(fields.rwbs),
        }
    }
}
