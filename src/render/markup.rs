//! Text for SVG and HTML pages: names made safe to show, and labels cut to fit their boxes.

use std::fmt;

use crate::text::escape::printable;

/// Any bytes as one line of text that a page can hold. It is [`printable`] text, in which U+FFFE and U+FFFF
/// are also written as `\xhh`, because XML forbids them.
pub fn legible(raw: &[u8]) -> String {
    let text = printable(raw);
    if text.is_ascii() {
        return text;
    }
    text.replace('\u{fffe}', r"\xef\xbf\xbe").replace('\u{ffff}', r"\xef\xbf\xbf")
}

/// Shows [`legible`] text as XML or HTML, in an element or between double quotes.
pub struct Xml<'a>(pub &'a str);

impl fmt::Display for Xml<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut rest = self.0;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'&' | b'<' | b'>' | b'"')) {
            let entity = match rest.as_bytes()[at] {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                _ => "&quot;",
            };
            write!(out, "{}{entity}", &rest[..at])?;
            rest = &rest[at + 1..];
        }
        out.write_str(rest)
    }
}

/// A character's width in ems. The viewer picks the font, so this is an estimate that errs on the wide side.
fn character_width(character: char) -> f64 {
    match character {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{1100}'.. => 1.0,
        'A'..='Z' => 0.72,
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | ' ' | '.' | ',' | '/' | '-' | ':' | '(' | ')' => 0.42,
        _ => 0.64,
    }
}

/// An estimate of the width of `text`, in multiples of the font size.
pub fn width_in_ems(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

/// `text`, with its end replaced by an ellipsis if it is wider than `ems`.
/// It is `None` if fewer than two characters would be left, since they would tell the reader nothing.
pub fn fit(text: &str, ems: f64) -> Option<String> {
    if width_in_ems(text) <= ems {
        return Some(text.into());
    }
    let mut used = character_width('…');
    let fits = |character: &char| {
        used += character_width(*character);
        used <= ems
    };
    let start: String = text.chars().take_while(fits).collect();
    (start.chars().count() >= 2).then(|| start + "…")
}

/// A name that fits in `ems`. A long one loses its middle, because numbered names differ at the end and
/// host names at the start.
pub fn fit_both_ends(name: &str, ems: f64) -> String {
    if width_in_ems(name) <= ems {
        return name.into();
    }
    let half = (ems - width_in_ems("…")) / 2.0;
    let cuts = || name.char_indices().map(|(at, _)| at);
    let start_ends = cuts().take_while(|&at| width_in_ems(&name[..at]) <= half).last().unwrap_or(0);
    let end_starts = cuts().rev().take_while(|&at| width_in_ems(&name[at..]) <= half).last();
    format!("{}…{}", &name[..start_ends], &name[end_starts.unwrap_or(name.len())..])
}
