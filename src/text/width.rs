//! Cuts text to the columns that it may take on a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// How many bytes of these characters fit in `width` columns.
pub fn fitting(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        // A variation selector can make the character before it wide.
        used += if *character == '\u{fe0f}' { 1 } else { character.width().unwrap_or(0) };
        used <= width
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// The text in at most `width` columns. It loses some of its middle, since the end of a path says most.
pub fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let room = width.saturating_sub(3);
    let start = &text[..fitting(text.chars(), room / 3)];
    let end = &text[text.len() - fitting(text.chars().rev(), room.saturating_sub(start.width()))..];
    format!("{start}{}{end}", &"..."[..width.min(3)])
}
