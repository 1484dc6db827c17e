//! Text that is safe to show, and fits where it goes.

use ratatui_core::style::{Color, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::escape::{printable, push_hex};
use crate::text::width;
use crate::text::width::fitting;

/// What the terminal can show.
#[derive(Clone, Copy)]
pub struct TerminalStyle {
    pub has_colour: bool,
    pub is_utf8: bool,
}

impl TerminalStyle {
    pub fn from_environment() -> TerminalStyle {
        let setting = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(setting).unwrap_or_default();
        TerminalStyle {
            has_colour: setting("NO_COLOR").is_none()
                && !setting("TERM").is_none_or(|name| name.starts_with("vt")),
            is_utf8: locale.to_lowercase().replace('-', "").contains("utf8"),
        }
    }

    /// Colour only repeats what the words say.
    pub fn coloured(self, colour: Color) -> Style {
        if self.has_colour { Style::new().fg(colour) } else { Style::new() }
    }

    /// Any bytes as text, with `\xhh` for those that could act on the terminal. Outside a UTF-8 locale that is all but
    /// ASCII, since such a terminal takes some bytes of UTF-8 for commands.
    pub fn safe(self, raw: impl AsRef<[u8]>) -> String {
        let text = printable(raw.as_ref());
        if self.is_utf8 || text.is_ascii() {
            return text;
        }
        let mut ascii = Vec::new();
        text.bytes()
            .for_each(|byte| if byte.is_ascii() { ascii.push(byte) } else { push_hex(&mut ascii, byte) });
        String::from_utf8_lossy(&ascii).into()
    }
}

/// The text in at most `width` columns. A path loses whole names if it can.
pub fn shortened(text: &str, width: usize) -> String {
    let path = (text.width() > width).then(|| without_middle_names(text, width)).flatten();
    path.unwrap_or_else(|| width::shortened(text, width))
}

/// A path as `a/b/.../y/z`, if at least its first name and its last fit.
fn without_middle_names(path: &str, width: usize) -> Option<String> {
    let names = Vec::from_iter(path.split_inclusive('/'));
    let with = |count: usize| {
        let (start, end) = names.split_at(count.div_ceil(2));
        format!("{}.../{}", start.concat(), end[end.len() - count / 2..].concat())
    };
    (2..names.len()).map(with).take_while(|text| text.width() <= width).last()
}

/// The text with spaces after it, in exactly `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    let text = shortened(text, width);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The text as lines, which end at a space where they can.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text);
    while rest.width() > width {
        let most = fitting(rest.chars(), width).max(rest.chars().next().map_or(0, char::len_utf8));
        let end = rest[..most].rfind(' ').filter(|&space| space > most / 2).map_or(most, |space| space + 1);
        lines.push(rest[..end].into());
        rest = &rest[end..];
    }
    lines.push(rest.into());
    lines
}

/// A line with text at both ends. The left one is shortened to make room.
pub fn spread(left: &str, right: &str, width: usize) -> String {
    format!("{}{right}", padded(left, width.saturating_sub(right.width())))
}
