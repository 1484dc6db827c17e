//! Turns a record into an entry: it undoes the escapes, reads the fields, and checks the path.

use super::escapes::{DECODING_REACH, Escape, PercentSigns, decode_percent};
use super::fast_path::FastPath;
use super::joined::{self, JOINED_IN_SHOW};
use super::layout::Layout;
use super::plain::PlainReader;
use super::record::{self, Record, SEPARATOR, SEPARATOR_FINDER, Shape};
use super::template::Mismatch;
use crate::dirs::path;
use crate::files::{Attributes, Entry};
use crate::text::digits::Numbers;

/// `lfs find --printf` cuts a record after this many bytes, newline and all.
const LONGEST_LFS_RECORD: usize = 1023;

/// Everything that has been settled about one list. Each thread has a copy.
#[derive(Clone)]
pub struct Decoder {
    pub layout: Layout,
    escape: Escape,
    /// What ages in days count back from.
    now: i64,
    pub is_newline_terminated: bool,
    /// It is kept only where backslash escapes were a guess.
    pub percent_signs: Option<PercentSigns>,
    /// The SHOW text and the path without their escapes, for a record that has any.
    show: Vec<u8>,
    path: Vec<u8>,
    /// Room for a whole record without its escapes. It never shrinks.
    decoded: Vec<u8>,
}

/// Why a record is skipped.
#[derive(Clone, Copy)]
pub enum Damage {
    Mismatch(Mismatch),
    Other(&'static str),
}

/// Something about a readable record that the user must be told.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// The line may be two lines that have run together.
    Joined,
    /// The path ends like a message, so in a log it counts as [`Doubt::Joined`].
    EndsLikeMessage,
    /// The file has several names, but the record has no inode number to tell them by.
    NoInode,
}

impl Decoder {
    pub fn new(layout: Layout, escape: Escape, now: i64, is_newline_terminated: bool) -> Decoder {
        let (show, path, decoded) = Default::default();
        Decoder { layout, escape, now, is_newline_terminated, percent_signs: None, show, path, decoded }
    }

    /// A quicker reader for most of this list's records, if its layout and escapes allow one.
    pub fn plain_reader(&self) -> Option<PlainReader> {
        let (fast_path, counts_links_once) = (self.fast_path()?, self.layout.counts_links_once);
        let terminator = if self.is_newline_terminated { b'\n' } else { 0 };
        Some(PlainReader { fast_path, terminator, counts_links_once })
    }

    #[inline(always)]
    fn fast_path(&self) -> Option<FastPath> {
        self.layout.fast_path.filter(|_| self.escape != Escape::Percent)
    }

    /// Fills in the entry of a listed record whose path may have escapes, if the fast path can read it and it needs no
    /// message.
    #[inline(always)]
    pub fn decode_quickly<'a>(&'a mut self, line: &'a [u8], entry: &mut Entry<'a>) -> Option<()> {
        let path = self.fast_path()?.read(line, &mut entry.attributes).filter(|path| !path.is_empty())?;
        self.identify_link(line, entry)?;
        if let Some(signs) = &mut self.percent_signs {
            signs.observe(path, &line[..line.len() - path.len()]);
        }
        entry.path = decode_path(path, self.escape, &mut self.path).ok()?;
        (!joined::holds_another_line(entry.path) && !joined::ends_like_message(entry.path)).then_some(())
    }

    /// Fills in the entry of a listed record with percent escapes, if the fast path can read it once it is decoded,
    /// and it needs no message. The record is the first `length` bytes of `text`.
    #[inline(always)]
    pub fn decode_encoded<'a>(&'a mut self, text: &[u8], length: usize, entry: &mut Entry<'a>) -> Option<()> {
        let fast_path = self.layout.fast_path.filter(|_| self.escape == Escape::Percent)?;
        // The three numbers and the separator are never encoded, so the record is split before it is decoded.
        let mut numbers = Numbers::at_start_of::<48>(text)?;
        for _ in 0..3 {
            numbers.skip_number(b' ')?;
        }
        let before_path = SEPARATOR_FINDER.find(&text[..length])? + SEPARATOR.len();
        let path_length = length - before_path;
        if self.decoded.len() < length + DECODING_REACH {
            self.decoded.resize(length + DECODING_REACH, 0);
        }
        let start = decode_percent(text, before_path, &mut self.decoded)?;
        let end = start + decode_percent(&text[before_path..], path_length, &mut self.decoded[start..])?;
        let rest = fast_path.read(&self.decoded, &mut entry.attributes)?;
        let path = &self.decoded[start..end];
        // Each sign of another line has a space in it.
        let is_doubtful = memchr::memchr2(b' ', 0, path).is_some()
            && (path.contains(&0) || joined::holds_another_line(path) || joined::ends_like_message(path));
        if rest.len() != self.decoded.len() - start || path.is_empty() || is_doubtful {
            return None;
        }
        entry.path = path;
        self.identify_link(text, entry)
    }

    /// Sets the entry's `hard_link` if it is one, and its three numbers if those are used. It gives `None` if the record's inode number is too long.
    #[inline(always)]
    pub fn identify_link(&self, record: &[u8], entry: &mut Entry) -> Option<()> {
        if entry.attributes.is_hard_link(self.layout.counts_links_once) {
            entry.hard_link = Some(record::file_id(record)?);
        } else if self.layout.reads_identity {
            let of = &mut entry.attributes;
            [of.inode, of.generation, of.snapshot] = record::file_id(record)?;
        }
        Some(())
    }

    /// The entry of any record.
    #[inline]
    pub fn decode<'a>(&'a mut self, record: &Record<'a>) -> Result<(Entry<'a>, Option<Doubt>), Damage> {
        let mut doubt = self.was_cut_by_lfs(record).then_some(Doubt::Joined);
        let show = self.escape.decode_show(record, &mut self.show);
        if record.shape == Shape::Listed && self.layout.show_holds_record(show) {
            return Err(Damage::Other(JOINED_IN_SHOW));
        }
        let mut attributes = Attributes::UNKNOWN;
        let rest = self.layout.template.read(show, self.now, &mut attributes).map_err(Damage::Mismatch)?;
        let listed_path = if record.shape == Shape::WholeLine { rest } else { record.path };
        let file_id =
            || record::file_id(record.head).ok_or(Damage::Other("the inode number is past 64 bits"));
        if self.layout.reads_identity && record.shape == Shape::Listed {
            [attributes.inode, attributes.generation, attributes.snapshot] = file_id()?;
        }
        let hard_link = match record.shape {
            _ if !attributes.is_hard_link(self.layout.counts_links_once) => None,
            Shape::Listed => Some(file_id()?),
            Shape::WholeLine => Some([attributes.inode, 0, 0]),
            Shape::Chosen => {
                doubt = Some(Doubt::NoInode);
                None
            }
        };
        let mut path = listed_path;
        if path.is_empty() || !path::is_simple_ascii(path) || memchr::memchr2(b'%', b'#', path).is_some() {
            if let Some(signs) = &mut self.percent_signs {
                signs.observe(path, show);
            }
            path = decode_path(path, self.escape, &mut self.path)?;
            if joined::holds_another_line(path)
                || (record.shape == Shape::Chosen && joined::holds_chosen_line(path))
            {
                doubt = Some(Doubt::Joined);
            } else if record.shape != Shape::WholeLine && joined::ends_like_message(path) {
                doubt = doubt.or(Some(Doubt::EndsLikeMessage));
            }
        }
        Ok((Entry { attributes, path, hard_link }, doubt))
    }

    /// Whether another record starts just where `lfs find` would have cut this one.
    #[inline]
    fn was_cut_by_lfs(&self, record: &Record) -> bool {
        let Some(next) = record.show.get(LONGEST_LFS_RECORD..) else { return false };
        let mut attributes = Attributes::UNKNOWN;
        let next_path = self.layout.template.read(next, self.now, &mut attributes);
        record.shape == Shape::WholeLine
            && self.is_newline_terminated
            && next_path.is_ok_and(|path| path.len() < next.len() && matches!(path, [b'/' | b'.', ..]))
    }

    /// The message for a record that [`Decoder::decode`] has refused.
    pub fn explain(&self, record: &Record, damage: Damage) -> String {
        match damage {
            Damage::Other(why) => why.into(),
            Damage::Mismatch(at) => {
                self.layout.template.explain(self.escape.decode_show(record, &mut Vec::new()), at)
            }
        }
    }
}

/// The path's own bytes, which are put in `buffer` if the path has escapes.
fn decode_path<'a>(mut path: &'a [u8], escape: Escape, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Damage> {
    if memchr::memchr3(b'\\', b'%', 0, path).is_some() {
        buffer.clear();
        escape.push_decoded(buffer, path);
        path = buffer;
        if path.contains(&0) {
            return Err(Damage::Other("the path holds a NUL byte"));
        }
    }
    if path.is_empty() { Err(Damage::Other("the path is missing")) } else { Ok(path) }
}
