//! The list that `dirwalk` writes.
//!
//! ```text
//! # dirwalk 1 begin
//! # scan: time=2026-01-15T12:00:00Z top=\x2fdata\x2f
//! 12 2049 0  6546 -rw-r--r-- 8 nlink=1 uid=1000 gid=100 atime=1768478400 mtime=1768478400 btime=1768478400 -- /data/a
//! # left out: /data/nas/
//! # dirwalk 1 end 1
//! ```
//!
//! A record has the shape and the escapes of mmapplypolicy's, with the device in place of the generation, so that
//! the first three numbers identify a file on any device. There is a scan line for each top. The end line counts
//! the records, which shows a cut even if another list has been appended to the stump.
//!
//! A `# left out:` line names a directory that the walk did not enter, or from which it excluded a file. It may
//! stand anywhere among the records, and is not counted with them.

use bstr::ByteSlice;

use crate::cli::{Report, Result, mark};
use crate::dirs::comment::Comment;
use crate::dirs::path;
use crate::dirs::scan_line::{ATIME, SCOPE, ScanLine};
use crate::text::{Line, digits};

pub(super) const LAYOUT: &str =
    "{size} {mode} {kb} nlink={nlink} uid={uid} gid={gid} atime={atime} mtime={mtime} btime={btime}";
pub const BEGIN_LINE: &str = "# dirwalk 1 begin\n";
const END_PREFIX: &str = "# dirwalk 1 end ";
const LEFT_OUT_PREFIX: &str = "# left out: ";

/// What `stat` says of a file. Times are whole seconds since 1970.
#[derive(Clone, Copy, Default)]
pub struct ListedStatus {
    pub inode: u64,
    pub device: u64,
    /// The type and the permissions, as in `st_mode`.
    pub mode: u32,
    pub nlink: u64,
    pub uid: u32,
    pub gid: u32,
    pub size: u64,
    /// The allocated space, in blocks of 512 bytes.
    pub blocks: u64,
    pub atime: i64,
    pub mtime: i64,
    /// The creation time, or the ctime where there is none.
    pub btime: i64,
}

/// Appends the head of a walk that starts at `time`. Each top is an absolute raw path, and whether a part of it is
/// mounted with `noatime`.
pub fn push_head<'a>(out: &mut Vec<u8>, time: i64, tops: impl Iterator<Item = (&'a [u8], bool)>) {
    out.extend_from_slice(BEGIN_LINE.as_bytes());
    for (top, lacks_access_times) in tops {
        let mut line = ScanLine::at(Some(time));
        path::push_spelled(line.top.insert(Vec::new()), top);
        if lacks_access_times {
            line.set(ATIME, b"no");
        }
        line.push_to(out);
    }
}

/// Appends the record of the entry at a raw path.
#[inline]
pub fn push_record(out: &mut Vec<u8>, status: &ListedStatus, path: &[u8]) {
    push_number(out, b"", status.inode);
    push_number(out, b" ", status.device);
    push_number(out, b" 0  ", status.size);
    push_number(out, &spell_mode(status.mode), status.blocks.div_ceil(2));
    push_number(out, b" nlink=", status.nlink);
    push_number(out, b" uid=", status.uid);
    push_number(out, b" gid=", status.gid);
    push_number(out, b" atime=", status.atime);
    push_number(out, b" mtime=", status.mtime);
    push_number(out, b" btime=", status.btime);
    out.extend_from_slice(b" -- ");
    push_escaped(out, path);
    out.push(b'\n');
}

/// Appends the line for a directory that was left out. `dir` is spelled as in dirs.
pub fn push_left_out(out: &mut Vec<u8>, dir: &[u8]) {
    out.extend_from_slice(LEFT_OUT_PREFIX.as_bytes());
    // Readers look for a mark or a record that was joined to a cut line, and no name may pass for one.
    out.extend(dir.replace(" ", r"\x20"));
    out.push(b'\n');
}

/// Appends the end of a list that has this many records. `incomplete` is the reason for the mark, if there is one.
pub fn push_end(out: &mut Vec<u8>, records: u64, incomplete: Option<&str>) {
    if let Some(reason) = incomplete {
        out.extend_from_slice(format!("{}: {reason}\n", mark::PREFIX).as_bytes());
    }
    out.extend_from_slice(format!("{END_PREFIX}{records}\n").as_bytes());
}

#[inline(always)]
fn push_number<const N: usize>(out: &mut Vec<u8>, label: &[u8; N], number: impl itoa::Integer) {
    out.extend_from_slice(label);
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The mode as `ls -l` shows it, with a space on each side.
#[inline]
fn spell_mode(mode: u32) -> [u8; 12] {
    let mut text = *b" ?rwxrwxrwx ";
    text[1] = b"?pc?d?b?-?l?s???"[(mode >> 12 & 0o17) as usize];
    for (at, letter) in text[2..11].iter_mut().enumerate() {
        *letter = if mode & 0o400 >> at == 0 { b'-' } else { *letter };
    }
    for (bit, at, letter) in [(0o4000, 4, b's'), (0o2000, 7, b's'), (0o1000, 10, b't')] {
        if mode & bit != 0 {
            text[at] = if text[at] == b'x' { letter } else { letter.to_ascii_uppercase() };
        }
    }
    text
}

#[inline]
fn push_escaped(out: &mut Vec<u8>, mut raw: &[u8]) {
    while let Some(at) = memchr::memchr2(b'\\', b'\n', raw) {
        out.extend_from_slice(&raw[..at]);
        out.extend_from_slice(if raw[at] == b'\n' { br"\n" } else { br"\\" });
        raw = &raw[at + 1..];
    }
    out.extend_from_slice(raw);
}

/// What the heads and ends in one input file have said. It may hold several lists, one after another.
#[derive(Default)]
pub(super) struct Frames {
    /// The scan lines of the heads.
    pub scan_lines: Vec<ScanLine>,
    /// The directories that were left out so far, spelled as in dirs, in no order.
    pub left_out: Vec<Vec<u8>>,
    /// The flag that narrowed a scan by policy, from a `# scan: scope=FLAG` line before its records.
    pub scope: Option<Vec<u8>>,
    begun: u64,
    ended: u64,
    promised_records: u64,
}

impl Frames {
    pub fn has_begun(&self) -> bool {
        self.begun > 0
    }

    /// Takes `line` if it is one of the comments above, and says whether it did.
    pub fn take(&mut self, line: Line, report: &Report) -> Result<bool> {
        let (text, begin) = (line.text(), BEGIN_LINE.trim_end().as_bytes());
        let is_cut_begin = !line.terminated && !text.is_empty() && begin.starts_with(text);
        if text == begin || is_cut_begin {
            self.begun += 1;
        } else if let Some(count) = text.strip_prefix(END_PREFIX.as_bytes()).and_then(digits::parse) {
            self.ended += u64::from(line.terminated);
            self.promised_records = self.promised_records.saturating_add(count);
        } else if let Some(Comment::Scan(words)) = Comment::parse(text).filter(|_| self.begun > self.ended) {
            match ScanLine::parse(words) {
                Ok(scan_line) => self.scan_lines.extend(line.terminated.then_some(scan_line)),
                Err(why) => report.damaged(line, why)?,
            }
        } else if let Some(dir) = text.strip_prefix(LEFT_OUT_PREFIX.as_bytes()) {
            if dir.starts_with(b"/") && dir.ends_with(b"/") && !dir.contains(&b' ') {
                let mut spelled = Vec::new();
                path::push_respelled(&mut spelled, dir);
                self.left_out.push(spelled);
            } else {
                report.damaged(line, "what was left out must be a directory, such as /data/nas/")?;
            }
        } else if let Some(Comment::Scan(words)) = Comment::parse(text)
            && let Some(scope) = ScanLine::parse(words).unwrap_or_default().get(SCOPE)
        {
            self.scope = Some(scope.to_vec());
        } else {
            return Ok(false);
        }
        report.valid_line();
        Ok(true)
    }

    /// Makes the result incomplete unless the file's lists are whole. `has_layout` says that its records have
    /// [`LAYOUT`], and so must lie between a head and an end.
    pub fn check(&self, records: u64, has_layout: bool, report: &Report) {
        const FILTER_ADVICE: &str = "to keep a part of a list, use gpfs-list2files --records";
        let promised = self.promised_records;
        let fault = if self.begun > self.ended {
            "lacks its end, so the walk or a copy was cut short; walk again".into()
        } else if self.begun < self.ended || (has_layout && !self.has_begun()) {
            format!("lacks its head; {FILTER_ADVICE}")
        } else if self.has_begun() && records != promised {
            format!("has {records} records, but its end counts {promised}; {FILTER_ADVICE}")
        } else {
            return;
        };
        let warning = format_args!("{}: the list from dirwalk {fault}", report.file_name());
        report.incomplete("the list from dirwalk is not whole", warning);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_that_was_left_out_passes_for_a_mark() {
        let mut line = Vec::new();
        push_left_out(&mut line, b"/a/# incomplete: b/");
        assert_eq!(Comment::parse(&line), Some(Comment::Remark));
    }

    #[test]
    fn modes_are_spelled_as_ls_does() {
        for (mode, text) in [
            (0o100644, "-rw-r--r--"),
            (0o041777, "drwxrwxrwt"),
            (0o106710, "-rws--s---"),
            (0o127000, "l--S--S--T"),
            (0o010001, "p--------x"),
            (0o020000, "c---------"),
            (0o060000, "b---------"),
            (0o140000, "s---------"),
        ] {
            assert_eq!(spell_mode(mode), format!(" {text} ").as_bytes());
        }
    }
}
