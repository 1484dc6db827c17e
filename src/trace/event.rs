//! One event, as ftrace, `trace-cmd report` or `perf script` prints it.
//!
//! Task names hold spaces, dashes, colons and brackets, so the parse finds `TIME:` and works outwards.

use bstr::ByteSlice;

use super::time::parse_seconds;
use super::words::{decimal, first_word, is_digits, last_word};

/// The kernel cuts a task's name to this many bytes.
const LONGEST_TASK_NAME: usize = 15;
/// A larger time would overflow when it is turned into nanoseconds and added to another.
const MOST_LATENCY_MICROS: i64 = 1 << 52;

/// One line of a trace, split into the parts that all tracers print.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    /// All that precedes the time: the task, the CPU, flags and, in a merged report, the file.
    pub origin: &'a [u8],
    /// The time in nanoseconds. It is None if the trace's clock is a counter.
    pub nanos: Option<i64>,
    /// How many occurrences a perf sample stands for, such as a number of cycles.
    pub period: Option<u64>,
    /// The event's name as printed, with perf's `subsystem:` or `:modifiers`. It is empty if the line names
    /// no event.
    pub name: &'a [u8],
    /// All that follows the name.
    pub fields: &'a [u8],
}

impl<'a> Event<'a> {
    /// Splits a line. It gives None if the line has no time stamp after a task.
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let indent = text.len() - text.trim_ascii_start().len();
        let mut early_match = None;
        for colon in memchr::memchr_iter(b':', text) {
            if text.get(colon + 1).is_some_and(|&next| next != b' ') {
                continue;
            }
            let Some(event) = Self::split_at_time(&text[..colon], &text[colon + 1..]) else { continue };
            // What looks like a time this early may be a part of the task's name, so a later one wins.
            if colon >= indent + LONGEST_TASK_NAME {
                return Some(event);
            }
            early_match = Some(event);
        }
        early_match
    }

    /// Reads the line on the assumption that the time stamp ends between `before` and `after`.
    fn split_at_time(before: &'a [u8], after: &'a [u8]) -> Option<Self> {
        let (origin, stamp) = last_word(before);
        if !stamp.first()?.is_ascii_digit() {
            return None;
        }
        let has_cpu = ends_in_cpu(origin);
        let nanos = if is_digits(stamp) && has_cpu {
            None
        } else if stamp.contains(&b'.') && (has_cpu || is_pid(last_word(origin).1)) {
            Some(parse_seconds(stamp)?)
        } else {
            // ftrace's latency format prints microseconds and a mark, as in `91935us#`.
            let micros = stamp.split_once_str("us").filter(|(_, mark)| has_cpu && mark.len() <= 1)?.0;
            Some(decimal::<i64>(micros).filter(|&micros| micros < MOST_LATENCY_MICROS)? * 1000)
        };

        let (mut word, mut rest) = first_word(after);
        let (period, mut fields) = (decimal(word), after);
        // `(+12)` is from trace-cmd's --ts-diff.
        if period.is_some() || word.starts_with(b"(+") {
            fields = rest;
            (word, rest) = first_word(rest);
        }
        let (name, fields) = word.strip_suffix(b":").map_or((&b""[..], fields), |name| (name, rest));
        Some(Event { origin, nanos, period, name, fields: fields.trim_ascii() })
    }

    /// The name without perf's `subsystem:`.
    pub fn tracepoint(&self) -> &'a [u8] {
        self.name.rsplit_once_str(":").map_or(self.name, |(_, name)| name)
    }

    /// The recording that the event is from, if `trace-cmd report` merged several.
    pub fn recording(&self) -> Option<&'a [u8]> {
        let (name, task) = self.origin.split_once_str(": ")?;
        let dash = task.windows(2).rposition(|pair| pair[0] == b'-' && pair[1].is_ascii_digit())?;
        let is_ftrace_task = !task[..dash].ends_with(b" ") && !is_pid(last_word(without_cpu(task)).1);
        // A task's own name may hold ": " too. But a task is padded to a fixed width, so if the text up
        // to the dash has just that width, all of it is the task.
        let task_width = if self.origin.contains(&b']') { 16 } else { 8 };
        (is_ftrace_task && name.len() + 2 + dash != task_width).then(|| name.trim_ascii_start())
    }
}

/// `origin` without its `[CPU]`, and the flags that may follow that.
pub fn without_cpu(origin: &[u8]) -> &[u8] {
    let (before, last) = last_word(origin);
    let (earlier, previous) = last_word(before);
    if is_cpu(last) {
        before
    } else if is_cpu(previous) && !is_pid(last) {
        earlier
    } else {
        origin
    }
}

/// Whether the word is perf's `TID` or `PID/TID`. A task that has exited is -1.
pub fn is_pid(word: &[u8]) -> bool {
    word.splitn_str(2, "/").all(|id| is_digits(id) || id == b"-1")
}

fn is_cpu(word: &[u8]) -> bool {
    matches!(word, [b'[', number @ .., b']'] if is_digits(number) || number == b"-01")
}

fn ends_in_cpu(origin: &[u8]) -> bool {
    // The latency formats have `task-406  0d.h2.`.
    let is_latency_format = || {
        let (before, cpu_and_flags) = last_word(origin);
        let pid = last_word(before).1.rsplit_once_str("-");
        cpu_and_flags.first().is_some_and(u8::is_ascii_digit) && pid.is_some_and(|(_, pid)| is_digits(pid))
    };
    without_cpu(origin).len() < origin.len() || is_latency_format()
}
