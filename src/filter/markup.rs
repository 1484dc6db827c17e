//! The words in a picture: names made safe for XML, and what fits in a box.

use std::fmt;

use super::escape::{printable, push_hex};

/// `raw` as one line of text. What XML forbids is written `\xhh`, and so are the marks that
/// reverse text, since they would reverse the digits that follow a name too.
pub fn legible(raw: &[u8]) -> String {
    let text = printable(raw);
    if text.is_ascii() {
        return text;
    }
    let mut escaped = Vec::new();
    for character in text.split_inclusive(|_| true) {
        match character.chars().next() {
            Some('\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => {
                character.bytes().for_each(|byte| push_hex(&mut escaped, byte))
            }
            _ => escaped.extend_from_slice(character.as_bytes()),
        }
    }
    String::from_utf8(escaped).expect("only whole characters were replaced")
}

/// Shows [`legible`] text as XML, in an element or between double quotes.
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

/// In ems. The viewer picks the font, so this errs on the wide side.
fn character_width(character: char) -> f64 {
    match character {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{1100}'.. => 1.0,
        'A'..='Z' => 0.72,
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | ' ' | '.' | ',' | '/' | '-' | ':' | '(' | ')' => 0.42,
        _ => 0.64,
    }
}

pub fn width_in_ems(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

/// `text`, cut to fit. None if too little would be left to tell anything.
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
