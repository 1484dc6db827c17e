//! One line of an input.

/// One line of the input.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Every byte before the terminator.
    pub raw: &'a [u8],
    /// It counts from 1 in each file. A worker thread cannot know that, and counts from 1 in each piece.
    pub number: u64,
    /// It is false for a last line that lacks its terminator.
    pub terminated: bool,
}

impl<'a> Line<'a> {
    /// The line without a byte order mark, which `cat` can leave before any line.
    #[inline]
    pub fn without_bom(&self) -> &'a [u8] {
        self.raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(self.raw)
    }

    /// The line without a byte order mark or the CR of a CRLF.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        let text = self.without_bom();
        text.strip_suffix(b"\r").unwrap_or(text)
    }
}
