//! The fields of a block event: `MAJ,MIN RWBS [BYTES] (CMD) SECTOR + COUNT [IOPRIO] [COMM or ERROR]`.

use std::fmt;

use bstr::ByteSlice;

use crate::select::paths::Glob;
use crate::trace::words::{c_int, decimal, first_word, last_word, pairs};

const SECTOR_BYTES: u64 = 512;
/// The kernel's own `dev_t` has this many bits of minor number.
const MINOR_BITS: u32 = 20;

/// A block device, by its major and minor number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Device {
    major: u32,
    minor: u32,
}

impl Device {
    /// Reads `8,0` as traces print it, or `8:0` as lsblk does.
    pub fn parse(text: &[u8]) -> Option<Device> {
        let separator = text.iter().position(|byte| matches!(byte, b',' | b':'))?;
        Some(Device { major: decimal(&text[..separator])?, minor: decimal(&text[separator + 1..])? })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", self.major, self.minor)
    }
}

/// What a request does, in the classes that `--type` and `--by type` offer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Read,
    Write,
    Flush,
    Discard,
    Other,
}

impl Operation {
    pub const ALL: [Operation; 5] = [Self::Read, Self::Write, Self::Flush, Self::Discard, Self::Other];

    pub fn name(self) -> &'static str {
        ["read", "write", "flush", "discard", "other"][self as usize]
    }
}

/// The fields that all block_rq_* events share.
pub struct BlockFields<'a> {
    pub device: Device,
    /// The kernel's letters for the operation and its flags, such as `WSM` for a synchronous metadata write.
    pub rwbs: &'a [u8],
    pub sector: u64,
    pub sector_count: u32,
    /// The text in the final brackets. It is the error on a completion, and the task's name on other events.
    last_bracket: &'a [u8],
}

impl<'a> BlockFields<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let fields =
            if text.starts_with(b"dev=") { Self::parse_raw(text) } else { Self::parse_printed(text) }?;
        (!fields.rwbs.is_empty() && fields.rwbs.iter().all(u8::is_ascii_uppercase)).then_some(fields)
    }

    fn parse_printed(text: &'a [u8]) -> Option<Self> {
        let (device, rest) = first_word(text);
        let (rwbs, rest) = first_word(rest);
        let plus = rest.find_byte(b'+')?;
        let (sector_count, tail) = first_word(&rest[plus + 1..]);
        Some(BlockFields {
            device: Device::parse(device)?,
            rwbs,
            sector: decimal(last_word(&rest[..plus]).1)?,
            sector_count: decimal(sector_count)?,
            last_bracket: tail[tail.find_byte(b'[')? + 1..].rsplit_once_str("]")?.0,
        })
    }

    /// Reads the `key=value` fields that `trace-cmd report -R` prints.
    fn parse_raw(text: &'a [u8]) -> Option<Self> {
        let value = |wanted: &[u8]| pairs(text).find(|(key, _)| *key == wanted).map(|(_, value)| value);
        let device: u32 = decimal(value(b"dev")?)?;
        let sector = value(b"sector")?;
        Some(BlockFields {
            device: Device { major: device >> MINOR_BITS, minor: device & ((1 << MINOR_BITS) - 1) },
            rwbs: value(b"rwbs")?,
            sector: if sector == b"-1" { u64::MAX } else { decimal(sector)? },
            sector_count: decimal(value(b"nr_sector")?)?,
            last_bracket: value(b"error").or_else(|| value(b"errors")).unwrap_or_default(),
        })
    }

    /// The request's size. It comes from the sector count, because old kernels print BYTES as 0.
    pub fn bytes(&self) -> u64 {
        u64::from(self.sector_count) * SECTOR_BYTES
    }

    /// A completion's error number, which is 0 for success.
    pub fn error(&self) -> Option<i32> {
        c_int(self.last_bracket)
    }

    /// The operation that RWBS names. A leading `F` before another operation asks for a flush first. Of the
    /// zone operations only `ZA`, the append, moves data; `ZR` is a reset and not a read.
    pub fn operation(&self) -> Operation {
        match self.rwbs {
            [b'R', ..] | [b'F', b'R', ..] => Operation::Read,
            [b'W', ..] | [b'F', b'W', ..] => Operation::Write,
            [b'Z', b'A', ..] | [b'F', b'Z', b'A', ..] => Operation::Write,
            [b'D', ..] | [b'F', b'D', ..] => Operation::Discard,
            [b'F', b'N' | b'Z', ..] => Operation::Other,
            [b'F', ..] => Operation::Flush,
            _ => Operation::Other,
        }
    }

    /// What an issued request does. Old kernels issue a flush as an empty write.
    pub fn effect(&self) -> Operation {
        if self.sector_count == 0 && self.rwbs.starts_with(b"FW") {
            Operation::Flush
        } else {
            self.operation()
        }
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

    pub fn matches(&self, fields: &BlockFields) -> bool {
        match self {
            TypeFilter::Operation(operation) => fields.effect() == *operation,
            TypeFilter::Pattern(pattern) => pattern.matches(fields.rwbs),
        }
    }
}
