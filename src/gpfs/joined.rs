//! The signs that a line was cut, and that another line has been joined to the stump.
//!
//! It happens when `cat` appends a list to one that was cut short, and when two processes write to one pipe.
//! The other line lands in the stump's SHOW text or in its path, depending on where the cut was.

use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};

use super::field_text::is_mode;
use super::record::{SEPARATOR, SEPARATOR_FINDER};
use super::template::{Template, skip_spaces};
use crate::dirs::comment::Comment;
use crate::files::{Attributes, Refusal};
use crate::text::{digits, time};

/// What a message says of a path that [holds another line](holds_another_line).
pub const JOINED_IN_PATH: Refusal = "the path looks as if it holds another line";
/// What a message says of a SHOW text that holds another record.
pub const JOINED_IN_SHOW: &str = "the record was cut short, and another has run into its SHOW text";

/// The most spaces that a known layout has, when its fileset's name has none. One that the template accepts
/// with a record in it has more.
const SPACES_IN_KNOWN_SHOW: usize = 14;
static TWO_SPACES: LazyLock<Finder> = LazyLock::new(|| Finder::new("  "));

/// The [`crate::files::PathCheck`] for a path that the decoder has not looked at.
pub fn check_path(path: &[u8]) -> Option<Refusal> {
    holds_another_line(path).then_some(JOINED_IN_PATH)
}

/// Whether a path holds a record, with its numbers, mode and separator, or a message with its time, or the mark.
#[inline(never)]
pub fn holds_another_line(path: &[u8]) -> bool {
    // In a list of absolute paths, the other record's path is absolute too.
    let separator = match path {
        [b'/', ..] => SEPARATOR_FINDER.find(path).and_then(|_| path.rfind(" -- /")),
        _ => path[..path.rfind_byte(b'/').unwrap_or(0)].rfind(SEPARATOR),
    };
    let holds_record = separator.is_some_and(|separator| {
        let words = || path[..separator].split_str(" ");
        words().any(is_mode) && words().filter_map(digits::parse).count() >= 3
    });
    let is_dated = |text: &[u8]| text.get(10) == Some(&b'@') && time::stamp_length(text) > 0;
    holds_record
        || (memchr::memchr2(b'[', b'#', path).is_some()
            && (after_tags(path).any(is_dated) || matches!(Comment::joined(path), Some(Comment::Mark(_)))))
}

/// Whether the path of a line from `-I test` holds another such line.
pub fn holds_chosen_line(path: &[u8]) -> bool {
    path.split_once_str("WEIGHT(").is_some_and(|(_, rest)| rest.contains_str(") LIST '"))
}

/// Whether a path ends in a tag and a sentence, as a message without a time does. A real name could too,
/// so this counts only in a log.
pub fn ends_like_message(path: &[u8]) -> bool {
    after_tags(path).any(|text| {
        let has_full_stop = matches!(text.trim_ascii_end(), [.., before, b'.' | b':'] if *before != b'/');
        text.split_str(" ").count() >= 3 && (has_full_stop || text.contains_str(": "))
    })
}

/// What follows each tag such as `[I] ` or `[E:13] `.
fn after_tags(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memchr_iter(b'[', path).filter_map(|at| {
        let [b'A'..=b'Z', rest @ ..] = &path[at + 1..] else { return None };
        let rest = rest.strip_prefix(b":").map_or(rest, |number| &number[digits::count(number)..]);
        rest.strip_prefix(b"] ")
    })
}

/// Whether a SHOW text holds another record, when the list's layout is not settled yet. Without two modes, the
/// text may rather have a layout that is not known, which needs other advice.
pub fn unsettled_show_holds_record(show: &[u8]) -> bool {
    holds_known_record(show) && show.split_str(" ").filter(|word| is_mode(word)).count() > 1
}

/// Whether a SHOW text that should have a known layout holds the start of another record. The template
/// cannot tell, since a fileset's name may have spaces in it, and a field that is not used may hold anything.
#[inline]
pub fn known_show_holds_record(show: &[u8]) -> bool {
    memchr::memchr_iter(b' ', show).count() > SPACES_IN_KNOWN_SHOW && holds_known_record(show)
}

/// Whether `text` has a record's three numbers, and then either the two spaces of mmapplypolicy or the size
/// and mode with which every known layout starts.
fn holds_known_record(text: &[u8]) -> bool {
    after_file_ids(text).any(|rest| {
        let mode = digits::split_number(rest).and_then(|(_, rest)| rest.get(1..11));
        rest.starts_with(b" ") || mode.is_some_and(is_mode)
    })
}

/// The same for a layout that the user gave. Such a SHOW may have three numbers in a row of its own, so
/// both the two spaces of mmapplypolicy and a whole SHOW must follow them.
#[inline]
pub fn given_show_holds_record(show: &[u8], template: &Template) -> bool {
    let fits = |rest: &[u8]| template.read(skip_spaces(rest), 0, &mut { Attributes::UNKNOWN }).is_ok();
    TWO_SPACES.find(show).is_some() && after_file_ids(show).any(|rest| rest.starts_with(b" ") && fits(rest))
}

/// What follows each word and two numbers that may be an inode, a generation and a snapshot id. The word is
/// not checked, since the inode is glued to the stump, where half a `%XX` can even take its digits.
fn after_file_ids(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    fn after_number(text: &[u8]) -> Option<&[u8]> {
        digits::split_number(text)?.1.strip_prefix(b" ")
    }
    memchr::memchr_iter(b' ', text).filter_map(|at| after_number(after_number(&text[at + 1..])?))
}
