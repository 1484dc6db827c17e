//! The line that starts a sample: `COMMAND [PID/]TID [CPU] TIME: PERIOD EVENT: FIELDS`.

use bstr::ByteSlice;

use super::Options;
use super::symbol;
use crate::trace::event::{Event, is_pid, without_cpu};
use crate::trace::words::{decimal, last_word};

/// perf pads a period to this width and a thread id to less, which tells them apart when no time is between
/// them.
const PERIOD_WIDTH: usize = 10;

/// The first line of a sample.
pub struct SampleHeader<'a> {
    command: &'a [u8],
    /// `TID`, or `PID/TID` under `perf script -F +pid`.
    ids: &'a [u8],
    pub event: Event<'a>,
}

impl<'a> SampleHeader<'a> {
    /// The header of a timed event. It is None if a tracer other than perf printed the event.
    pub fn of(event: Event<'a>) -> Option<Self> {
        let (command, ids) = last_word(without_cpu(event.origin));
        let command = command.trim_ascii();
        (is_pid(ids) && !command.is_empty()).then_some(SampleHeader { command, ids, event })
    }

    /// Reads a header without a time, as old versions of perf and `perf script -F` print it.
    pub fn parse_untimed(text: &'a [u8]) -> Option<Self> {
        let trimmed = text.trim_ascii_end();
        let mut ends =
            memchr::memchr_iter(b':', text).filter(|&at| text.get(at + 1).is_none_or(|&next| next == b' '));
        let named = ends.find_map(|colon| {
            let (origin, name) = last_word(&text[..colon]);
            Self::untimed(origin, name, trimmed[colon + 1..].trim_ascii_start())
        });
        // With no event either, only perf's last space tells a header from any line that ends in a number.
        named.or_else(|| Self::untimed(text.strip_suffix(b" ")?, b"", b""))
    }

    fn untimed(origin: &'a [u8], name: &'a [u8], fields: &'a [u8]) -> Option<Self> {
        let event = Event { origin, nanos: None, period: None, name, fields };
        let (before, last) = last_word(origin);
        let width = origin.trim_ascii_end().len() - before.trim_ascii_end().len();
        let period = decimal(last).filter(|_| width > PERIOD_WIDTH);
        period.and_then(|_| Self::of(Event { origin: before, period, ..event })).or_else(|| Self::of(event))
    }

    /// Appends the frame at the root of the stack.
    pub fn push_root(&self, name: &mut Vec<u8>, options: &Options) {
        symbol::push_text(name, self.command);
        name.iter_mut().filter(|byte| **byte == b' ').for_each(|space| *space = b'_');
        // A lone number is the thread's.
        let (pid, tid) = self.ids.split_once_str("/").unwrap_or((b"?", self.ids));
        if options.pid || options.tid {
            name.push(b'-');
            name.extend_from_slice(pid);
        }
        if options.tid {
            name.push(b'/');
            name.extend_from_slice(tid);
        }
    }

    pub fn has_pid(&self) -> bool {
        self.ids.contains(&b'/')
    }
}
