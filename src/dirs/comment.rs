//! The lines that are not data: blank lines, comments, and the comments that mean something.
//!
//! Every reader asks here, so that they all agree on what a mark is.

use crate::cli::{Output, Result};
use bstr::ByteSlice;

use crate::cli::mark;
use crate::text::digits;

/// The newest dirs format that these tools read and write.
pub const DIRS_FORMAT: u64 = 2;
pub const BEGIN_LINE: &str = "# dirs 2 begin";
pub const END_LINE: &str = "# dirs 2 end";
pub const SCAN_PREFIX: &str = "# scan:";

/// What a line that is not data says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comment<'a> {
    /// A blank line, or a comment that means nothing to us.
    Remark,
    /// `# incomplete: REASONS`. This holds the reasons.
    Mark(&'a [u8]),
    /// `# dirs N begin`. This holds the format's number.
    Begin(u64),
    /// `# dirs N end`. This holds the format's number.
    End(u64),
    /// `# scan: WORDS`. This holds the words.
    Scan(&'a [u8]),
}

impl<'a> Comment<'a> {
    /// What `line` says, or `None` if it is neither blank nor a comment. It may be indented.
    pub fn parse(line: &'a [u8]) -> Option<Comment<'a>> {
        let line = line.trim_ascii();
        if !matches!(line, [] | [b'#', ..]) {
            return None;
        }
        let whole = Self::mark_or_frame(line).or_else(|| Self::joined(line));
        Some(
            whole
                .or_else(|| line.strip_prefix(SCAN_PREFIX.as_bytes()).map(Comment::Scan))
                .unwrap_or(Comment::Remark),
        )
    }

    /// The mark or begin line that `line` ends in. When a file was cut in the middle of a line, `cat` joins
    /// the next file's first line to the stump, and what that line says must not be lost.
    pub fn joined(line: &'a [u8]) -> Option<Comment<'a>> {
        let line = line.trim_ascii_end();
        let starts = [mark::PREFIX, "# dirs "].into_iter().filter_map(|start| line.rfind(start));
        // A joined end line does not count: the line that it is joined to was cut.
        starts
            .filter_map(|start| Self::mark_or_frame(&line[start..]))
            .find(|found| !matches!(found, Comment::End(_)))
    }

    fn mark_or_frame(line: &'a [u8]) -> Option<Comment<'a>> {
        if let Some(reasons) = mark::reasons_in(line) {
            return Some(Comment::Mark(reasons));
        }
        match digits::split_number(line.strip_prefix(b"# dirs ")?)? {
            (format, b" begin") => Some(Comment::Begin(format)),
            (format, b" end") => Some(Comment::End(format)),
            _ => None,
        }
    }
}

/// Whether a line of dirs that starts with `#` is a row whose first cell a spreadsheet has replaced by an error, such
/// as `#REF!` or `####`. A header such as `#KB FILES BYTES PATH` is not, nor is a line that was commented out.
pub fn has_error_cell(text: &[u8]) -> bool {
    let cells: Vec<&[u8]> = text.splitn_str(4, "\t").collect();
    let [[b'#', error @ ..], _, _, path] = cells[..] else { return false };
    let is_overflow = !error.is_empty() && error.iter().all(|&byte| byte == b'#');
    let is_error = error.first().is_some_and(|&first| first.is_ascii_uppercase() || !first.is_ascii());
    (is_overflow || is_error) && path.contains(&b'/')
}

/// Starts dirs of format 2, unless they have been started. The end line is written when the run ends.
pub fn begin_dirs(out: &mut Output) -> Result<()> {
    out.enclose(BEGIN_LINE, END_LINE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_whole_indented_and_joined() {
        for (line, expected) in [
            ("", Some(Comment::Remark)),
            ("1\t1\t1\t/a/", None),
            ("# incompleteness", Some(Comment::Remark)),
            ("  # incomplete: a; b ", Some(Comment::Mark(b" a; b"))),
            ("# incomplete", Some(Comment::Mark(b""))),
            ("# scan: ti# incomplete: a", Some(Comment::Mark(b" a"))),
            ("# scan: time=x", Some(Comment::Scan(b" time=x"))),
            ("# dirs 3 begin\t\t", Some(Comment::Begin(3))),
            ("# dirs 2 end", Some(Comment::End(2))),
            ("# dirs 2 end# dirs 2 begin", Some(Comment::Begin(2))),
            ("## dirs 2 begin", Some(Comment::Begin(2))),
            ("## dirs 2 end", Some(Comment::Remark)),
        ] {
            assert_eq!(Comment::parse(line.as_bytes()), expected, "{line}");
        }
    }
}
