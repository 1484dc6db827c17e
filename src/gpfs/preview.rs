//! Looks at the first lines of a file before any is counted or printed, to settle what one record cannot tell.
//!
//! A CR at a record's end may be part of a CRLF, or of a name, as in the `Icon\r` of macOS. A time of 2 may
//! be from 1970, or an age in days. Nearly always the first record settles both, and nothing is held.

use std::ops::Range;

use super::escapes::Escape;
use super::field_text;
use super::record::Record;
use super::template::{Template, quote_whole};
use crate::cli::{Error, Report, Result};
use crate::files::{Field, Fields};
use crate::text::escape::quote;
use crate::text::{Line, time};

/// When this much is held, the evidence so far decides.
const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 1 << 20;
/// From 1973 to 2286. Counts of days and dates such as 20260115 are below it, and milliseconds above.
const LIKELY_SECONDS: Range<i64> = 100_000_000..10_000_000_000;

/// The held lines of one file, and what they have shown.
#[derive(Default)]
pub struct Preview {
    /// The bytes of each line, and what else is known of it.
    lines: Vec<(Vec<u8>, Line<'static>)>,
    bytes: usize,
    /// Whether a record has ended in something other than CR.
    pub has_bare_line_end: bool,
    /// The used fields of time that have had a value which is surely a time.
    proven_times: Fields,
    /// Each other such field that has been met, with its largest number.
    doubtful_times: Vec<(Field, i64)>,
    /// A SHOW text in which `{_}` took only the date of a time, and which had text to spare at the end.
    half_skipped_time: Option<Vec<u8>>,
}

impl Preview {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn hold(&mut self, Line { raw, number, terminated }: Line) {
        self.lines.push((raw.to_vec(), Line { raw: b"", number, terminated }));
        self.bytes += raw.len();
    }

    /// The held lines, in order.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|(raw, line)| Line { raw, ..*line })
    }

    /// Whether nothing is left to wait for, or enough has been held.
    pub fn is_done(&self) -> bool {
        (self.has_bare_line_end && self.doubtful_times.is_empty())
            || self.lines.len() >= MOST_LINES
            || self.bytes >= MOST_BYTES
    }

    /// Looks at a record's fields through the template that the user gave, and says whether it fitted.
    pub fn observe_fields(&mut self, record: &Record, template: &Template, escape: Escape) -> bool {
        let mut buffer = Vec::new();
        let show = escape.decode_show(record, &mut buffer);
        let (mut times, mut has_half_skipped) = (Vec::new(), false);
        let rest = template.split(show, |field, is_used, text| {
            if is_used && field_text::is_time(field) {
                times.push((field, text.trim_ascii()));
            }
            let from_field = &show[text.as_ptr().addr() - show.as_ptr().addr()..];
            has_half_skipped |= field == Field::Skip && time::stamp_length(from_field) > text.len();
            true
        });
        let Ok(rest) = rest else { return false };
        times.into_iter().for_each(|(field, text)| self.observe_time(field, text));
        if has_half_skipped && !template.is_whole_line() && !rest.trim_ascii().is_empty() {
            self.half_skipped_time.get_or_insert_with(|| show.to_vec());
        }
        true
    }

    fn observe_time(&mut self, field: Field, text: &[u8]) {
        let Some(seconds) = time::parse(text).filter(|_| !self.proven_times.has(field)) else { return };
        let is_date = text.get(4) == Some(&b'-');
        let has_nanoseconds =
            text.iter().rposition(|&byte| byte == b'.').is_some_and(|dot| text.len() - dot > 9);
        // A creation time of 0 means that it is unknown, and an early one can do no harm.
        let is_harmless = field == Field::Btime && seconds < LIKELY_SECONDS.end;
        if is_date || has_nanoseconds || is_harmless || LIKELY_SECONDS.contains(&seconds) {
            self.proven_times = self.proven_times.with(Fields::of(&[field]));
            return self.doubtful_times.retain(|&(other, _)| other != field);
        }
        match self.doubtful_times.iter_mut().find(|(other, _)| *other == field) {
            Some((_, largest)) => *largest = seconds.max(*largest),
            None => self.doubtful_times.push((field, seconds)),
        }
    }

    /// Refuses a list whose times are some other numbers. With `is_strict`, a doubt is enough for that.
    pub fn check_times(&self, is_strict: bool, report: &Report) -> Result<()> {
        if let Some(show) = &self.half_skipped_time {
            report.warn(format_args!(
                "two {{_}} share one time in {}, and text is left at the end; if they were meant for two \
                 fields, write the time as {{ctime}}",
                quote_whole(show)
            ));
        }
        for &(field, largest) in &self.doubtful_times {
            let (name, value) = (field.name(), quote(largest.to_string().as_bytes()));
            let message = format!(
                "{}: {{{name}}} has numbers such as {value}, which are unlikely as seconds since 1970; use \
                 {{adays}} and {{mdays}} for ages in days, and have any other time listed as 2026-01-15 12:00:00",
                report.file_name()
            );
            // Some software does set the times of all its files to 0 or 1.
            if is_strict || largest > 1 {
                return Err(Error::Failed(message));
            }
            report.warn(message);
        }
        Ok(())
    }
}
