//! The lines that are not data: blank lines, comments, and the comments that mean something.
//!
//! Every reader asks here, so that they all agree on what a mark is.

use bstr::ByteSlice;

use super::{digits, mark};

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
        if let Some(rest) = line.strip_prefix(mark::PREFIX.as_bytes()) {
            return if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b":") }.map(Comment::Mark);
        }
        match digits::split_number(line.strip_prefix(b"# dirs ")?)? {
            (format, b" begin") => Some(Comment::Begin(format)),
            (format, b" end") => Some(Comment::End(format)),
            _ => None,
        }
    }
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
