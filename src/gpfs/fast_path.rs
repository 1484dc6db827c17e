//! Reads a record of a known layout, in its usual spacing, several times as fast as a template does.
//! Any other line is left to the template, which is the definition: where both read a line, they agree.

use super::field_text::{is_mode, kind_in_first_letter, permissions_in};
use super::record::SEPARATOR;
use crate::files::Attributes;
use crate::text::digits;
use crate::text::digits::Numbers;
use crate::text::time::{MONTH_STARTS, TABLE_YEARS, Timestamp};
use crate::text::units::DAY;
use crate::text::vector::mask;

/// A known layout.
#[derive(Clone, Copy)]
pub enum FastPath {
    SizeModeKb,
    /// The layout of `--print-policy`. Its times are converted only if an option uses them.
    OwnPolicy {
        has_btime: bool,
        reads_times: bool,
    },
    /// The layout of `dirwalk`.
    Walk,
}

impl FastPath {
    /// The same layout, with its times checked but not converted.
    #[inline(always)]
    pub fn without_times(self) -> FastPath {
        let FastPath::OwnPolicy { has_btime, .. } = self else { return self };
        FastPath::OwnPolicy { has_btime, reads_times: false }
    }

    /// An offset that is a little before the path in nearly every record.
    #[inline(always)]
    pub fn offset_before_path(self) -> usize {
        const SHORTEST_START: usize = "0 0 0 0 ---------- 0 -- ".len();
        const STAMP: usize = "2026-01-15 12:00:00.000000".len();
        const USUAL_FIELDS: usize =
            " nlink=1 uid=1000 gid=1000 atime= mtime= misc=FAu pool=data fileset=root".len();
        match self {
            FastPath::OwnPolicy { has_btime, .. } => {
                SHORTEST_START + USUAL_FIELDS + 2 * STAMP + usize::from(has_btime) * (" btime=".len() + STAMP)
            }
            FastPath::SizeModeKb | FastPath::Walk => SHORTEST_START,
        }
    }

    /// Fills in `attributes`, and gives the text from the path on. `line` may go on past its end, but
    /// nothing before the path is taken from there.
    #[inline(always)]
    pub fn read<'a>(self, line: &'a [u8], attributes: &mut Attributes<'a>) -> Option<&'a [u8]> {
        let rest = read_size_mode_kb(line, attributes)?;
        match self {
            FastPath::SizeModeKb => rest,
            FastPath::Walk => read_walk_fields(rest, attributes)?,
            FastPath::OwnPolicy { has_btime, reads_times } => {
                read_named_fields(rest, has_btime, reads_times, attributes)?
            }
        }
        .strip_prefix(SEPARATOR)
    }
}

/// Reads `INODE GENERATION SNAPSHOT SIZE MODE KB`, with which every known layout starts, and gives the rest.
/// One mask of the bytes that are not digits shows where all of the first four numbers end.
#[inline(always)]
fn read_size_mode_kb<'a>(line: &'a [u8], attributes: &mut Attributes) -> Option<&'a [u8]> {
    let mut numbers = Numbers::at_start_of::<48>(line)?;
    for _ in 0..3 {
        numbers.skip_number(b' ')?;
    }
    // mmapplypolicy puts two spaces before SHOW, and other producers put one.
    numbers.skip_byte(b' ');
    attributes.size = numbers.take(b' ')?;
    let (mode, rest) = numbers.rest().split_first_chunk()?;
    let (kb, rest) = digits::split_number(rest)?;
    (attributes.kb, attributes.kind) = (kb.try_into().ok()?, kind_in_first_letter(mode[0]));
    attributes.perm = permissions_before_space(mode)?;
    Some(rest)
}

/// The usual modes, in which each place has either a dash or its own letter, are read a word at a time.
#[inline(always)]
fn permissions_before_space(text: &[u8; 11]) -> Option<u16> {
    const LETTERS: &[u8; 11] = b"drwxrwxrwx ";
    const DASHES: &[u8; 11] = b"---------- ";
    let word = |text: &[u8; 11], at: usize| u64::from_le_bytes(*text[at..].first_chunk().expect("a word"));
    let differences = |at: usize| {
        // A letter has the bit 0x40, and a dash has not.
        let has_letter = (word(text, at) >> 6 & (u64::MAX / 255)) * 0xff;
        word(text, at) ^ (word(LETTERS, at) & has_letter | word(DASHES, at) & !has_letter)
    };
    if differences(0) | differences(3) != 0 {
        return (is_mode(&text[..10]) && text[10] == b' ').then(|| permissions_in(&text[1..]));
    }
    // The product has the lowest bits of the eight bytes in its top byte, the first one highest.
    let last_eight = (word(text, 2) >> 6 & (u64::MAX / 255)).wrapping_mul(0x8040_2010_0804_0201) >> 56;
    Some(u16::from(text[1] >> 6) << 8 | last_eight as u16)
}

#[inline(always)]
fn read_nlink_uid_gid<'a>(rest: &'a [u8], attributes: &mut Attributes) -> Option<&'a [u8]> {
    let (nlink, rest) = match after(b" nlink=", rest)? {
        [digit @ b'0'..=b'9', rest @ ..] if rest.starts_with(b" ") => ((digit - b'0').into(), rest),
        longer => digits::split_number(longer)?,
    };
    let (uid, rest) = digits::split_number(after(b" uid=", rest)?)?;
    let (gid, rest) = digits::split_number(after(b" gid=", rest)?)?;
    (attributes.nlink, attributes.uid, attributes.gid) = (nlink, uid, gid);
    Some(rest)
}

#[inline(always)]
fn read_named_fields<'a>(
    rest: &'a [u8],
    has_btime: bool,
    reads_times: bool,
    attributes: &mut Attributes<'a>,
) -> Option<&'a [u8]> {
    let rest = read_nlink_uid_gid(rest, attributes)?;
    let (atime, rest) = PolicyStamp::split(after(b" atime=", rest)?)?;
    let (mtime, rest) = PolicyStamp::split(after(b" mtime=", rest)?)?;
    let (btime, rest) = if has_btime { PolicyStamp::split(after(b" btime=", rest)?)? } else { (mtime, rest) };
    let (misc, rest) = split_word(after(b" misc=", rest)?)?;
    let (pool, rest) = split_word(after(b" pool=", rest)?)?;
    let (fileset, rest) = split_word(after(b" fileset=", rest)?)?;
    (attributes.misc, attributes.pool, attributes.fileset) = (misc, pool, fileset);
    if reads_times {
        (attributes.accessed, attributes.modified) = (atime.timestamp()?, mtime.timestamp()?);
        if has_btime {
            attributes.created = btime.timestamp()?;
        }
        attributes.last_use = attributes.modified.max(attributes.accessed).max(attributes.created);
    }
    Some(rest)
}

#[inline(always)]
fn read_walk_fields<'a>(rest: &'a [u8], attributes: &mut Attributes) -> Option<&'a [u8]> {
    let rest = read_nlink_uid_gid(rest, attributes)?;
    let (atime, rest) = digits::split_number(after(b" atime=", rest)?)?;
    let (mtime, rest) = digits::split_number(after(b" mtime=", rest)?)?;
    let (btime, rest) = digits::split_number(after(b" btime=", rest)?)?;
    attributes.last_use = Timestamp::new(atime.max(mtime).max(btime).try_into().ok()?, false);
    [attributes.accessed, attributes.modified, attributes.created] =
        [atime, mtime, btime].map(|time| Timestamp::new(time as i64, false));
    Some(rest)
}

/// `strip_prefix` for a label whose length is known when it is compiled, so that comparing it takes no call.
#[inline(always)]
fn after<'a, const N: usize>(label: &[u8; N], text: &'a [u8]) -> Option<&'a [u8]> {
    text.split_first_chunk().filter(|(start, _)| *start == label).map(|(_, rest)| rest)
}

/// A word ends at a space or any control character, so it never runs into the next record.
#[inline(always)]
fn split_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let in_window =
        if let Some(start) = text.first_chunk::<16>() { mask::<16>(|at| start[at] <= b' ') } else { 0 };
    let length = match in_window {
        0 => text.iter().position(|&byte| byte <= b' ')?,
        ends => ends.trailing_zeros() as usize,
    };
    Some(text.split_at(length))
}

const POLICY_SHAPE: &[u8; 26] = b"0000-00-00 00:00:00.000000";

/// The text of a time in exactly the shape that mmapplypolicy writes. Its parts are at fixed offsets.
#[derive(Clone, Copy)]
struct PolicyStamp {
    /// The text at each of [`WORD_OFFSETS`], as a little-endian word. A digit is its value, and the rest is 0.
    words: [u64; 4],
}

/// These words cover the whole text. They hold `YYYY-MM-`, `DD hh:mm`, `:ss.ffff` and `s.ffffff`.
const WORD_OFFSETS: [usize; 4] = [0, 8, 16, 18];

impl PolicyStamp {
    /// The stamp that `text` starts with, and what follows it.
    #[inline(always)]
    fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        const EACH_BYTE: u64 = u64::MAX / 255;
        let (stamp, rest) = text.split_first_chunk::<{ POLICY_SHAPE.len() }>()?;
        let (mut words, mut excess) = ([0; 4], 0);
        for (word, offset) in words.iter_mut().zip(WORD_OFFSETS) {
            let shape: [u8; 8] = *POLICY_SHAPE[offset..].first_chunk()?;
            *word = u64::from_le_bytes(*stamp[offset..].first_chunk()?) ^ u64::from_le_bytes(shape);
            // Adding the headroom sets a byte's high bit if a digit is above 9, or any other byte above 0.
            let headroom = u64::from_le_bytes(shape.map(|wanted| if wanted == b'0' { 0x76 } else { 0x7f }));
            excess |= *word | word.wrapping_add(headroom);
        }
        (excess & (EACH_BYTE * 0x80) == 0).then_some((PolicyStamp { words }, rest))
    }

    /// What `parse_timestamp` gives, or `None` for a year outside [`TABLE_YEARS`].
    #[inline(always)]
    fn timestamp(self) -> Option<Timestamp> {
        // Each byte becomes the number that its digit makes with the next one.
        let pair = |word: usize, at: usize| {
            i64::from(((self.words[word] * 10 + (self.words[word] >> 8)) >> (8 * at)) as u8)
        };
        let (year, month, day) = (pair(0, 0) * 100 + pair(0, 2), pair(0, 5), pair(1, 0));
        let months = usize::try_from((year - TABLE_YEARS.start) * 12 + month - 1).ok()?;
        let &[month_start, next_month] = MONTH_STARTS.get(months..)?.first_chunk()?;
        let midnight = month_start + (day - 1) * DAY as i64;
        let is_date = (1..=12).contains(&month) & (month_start..next_month).contains(&midnight);
        let (hours, minutes, seconds) = (pair(1, 3), pair(1, 6), pair(2, 1));
        let has_fraction = self.words[3] >> 16 != 0;
        (is_date && hours <= 23 && minutes <= 59 && seconds <= 60)
            .then(|| Timestamp::new(midnight + hours * 3600 + minutes * 60 + seconds, has_fraction))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpfs::Template;
    use crate::gpfs::policy::{OWN_LAYOUT, OWN_LAYOUT_WITH_BTIME, SCALE_FLAME_DIR_LAYOUT};
    use crate::gpfs::record::Record;
    use crate::text::calendar::Date;

    /// The line with one piece put in, or in place of a byte, at each place.
    fn variants(line: &str) -> impl Iterator<Item = Vec<u8>> {
        let pieces =
            ["", " ", "\t", "0", "2", "6", "9", ":", "/", "-", "x", " -- ", " pool=", "9999999999999999999"];
        let spans = (0..line.len()).flat_map(|at| [(at, at), (at, at + 1)]);
        spans.flat_map(move |(from, to)| {
            pieces.map(|piece| [&line[..from], piece, &line[to..]].concat().into())
        })
    }

    #[test]
    fn the_quick_check_of_a_mode_agrees_with_the_plain_one_on_every_byte_in_every_place() {
        for usual in [b"drwxrwxrwx ", b"---------- ", b"-rw-r----x "] {
            for (at, byte) in (0..usual.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
                let mut text = *usual;
                text[at] = byte;
                let plain = (is_mode(&text[..10]) && text[10] == b' ').then(|| permissions_in(&text[1..]));
                assert_eq!(permissions_before_space(&text), plain, "{text:?}");
            }
        }
    }

    #[test]
    fn the_template_reads_the_same_from_every_line_that_the_fast_path_takes() {
        let named = " nlink=1 uid=20 gid=30 atime=2022-02-28 09:30:00.000000 mtime=2021-11-30 23:59:59.000001 \
                     misc=FAu pool=data fileset=root";
        let with_btime = &named.replace(" misc", " btime=2020-02-29 00:00:00.500000 misc")[..];
        let of_walk = " nlink=2 uid=20 gid=30 atime=1768478400 mtime=1668478400 btime=1868478400";
        for (fast_path, layout, named) in [
            (FastPath::SizeModeKb, SCALE_FLAME_DIR_LAYOUT, ""),
            (FastPath::OwnPolicy { has_btime: false, reads_times: true }, OWN_LAYOUT, named),
            (FastPath::OwnPolicy { has_btime: true, reads_times: true }, OWN_LAYOUT_WITH_BTIME, with_btime),
            (FastPath::Walk, crate::gpfs::walk_list::LAYOUT, of_walk),
        ] {
            let mut template = Template::known(layout);
            template.use_fields(template.fields());
            let usual = format!(
                "7 81 0  578 -rw-rw---- 16{named} -- /gpfs/fs0/projects/a -- b/some rather long name"
            );
            let mut plain = Attributes::UNKNOWN;
            assert!(
                fast_path.read(usual.as_bytes(), &mut plain).is_some_and(|path| path.starts_with(b"/gpfs"))
            );
            let path_start = usual.find("/gpfs").unwrap();
            for (at, terminator) in (0..path_start).flat_map(|at| [(at, "\n"), (at, "\0")]) {
                for rest in [&usual[at..], &usual[at + 1..]] {
                    let text = [&usual[..at], terminator, rest].concat();
                    assert!(
                        fast_path.read(text.as_bytes(), &mut { Attributes::UNKNOWN }).is_none(),
                        "{text:?}"
                    );
                }
            }
            for line in variants(&usual) {
                let (mut fast, mut slow) = (Attributes::UNKNOWN, Attributes::UNKNOWN);
                let Some(path) = fast_path.read(&line, &mut fast) else { continue };
                let (record, shown) = (Record::listed(&line).unwrap(), String::from_utf8_lossy(&line));
                assert!(template.read(record.show, 0, &mut slow).is_ok(), "{shown}");
                assert_eq!((path, fast), (record.path, slow), "{shown}");
            }
        }
    }

    #[test]
    fn every_day_is_read_as_the_calendar_has_it() {
        for midnight in (-400..48_000).map(|day| day * DAY as i64) {
            let text = format!("{} 23:59:58.000100", Date::of(midnight));
            let expected = TABLE_YEARS
                .contains(&Date::of(midnight).year)
                .then(|| Timestamp::new(midnight + 86_398, true));
            assert_eq!(PolicyStamp::split(text.as_bytes()).unwrap().0.timestamp(), expected);
        }
    }
}
