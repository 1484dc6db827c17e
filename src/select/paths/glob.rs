//! Shell patterns, for `--name`, `--iname` and `--exclude`. A match takes at most pattern length times text length steps.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use crate::text::escape::hex_escape;

type Matcher = fn(&Glob, &[u8]) -> bool;

/// A pattern with `*`, `?`, `[...]` and `\`, as `find -name` takes it, and with the `\xhh` of dirs for a byte.
/// A slash and a leading dot are not special.
/// A character is a valid UTF-8 sequence or else a single byte, whatever the locale is.
pub struct Glob {
    tokens: Vec<Token>,
    /// It is set if the tokens are [`folded`], as every text then is before it is matched. As a pointer, it keeps
    /// Unicode's tables out of the tools that never ignore case.
    match_folded: Option<Matcher>,
}

enum Token {
    /// Bytes that stand for themselves. Two literals are never neighbours.
    Literal(Vec<u8>),
    /// One character. `?` is a negated set without ranges.
    Set { ranges: Vec<RangeInclusive<u32>>, is_negated: bool },
    /// Any number of characters. Two stars are never neighbours.
    Star,
}

/// The named classes, each as the first and last characters of its ranges.
const CLASSES: [(&str, &str); 12] = [
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("xdigit", "09AFaf"),
];

impl Glob {
    /// Reads a pattern, or says what is wrong with it.
    pub fn parse(mut pattern: &[u8]) -> Result<Glob, &'static str> {
        let mut tokens = Vec::new();
        while let [first, rest @ ..] = pattern {
            pattern = rest;
            match first {
                b'*' if matches!(tokens.last(), Some(Token::Star)) => {}
                b'*' => tokens.push(Token::Star),
                b'?' => tokens.push(Token::Set { ranges: Vec::new(), is_negated: true }),
                b'\\' => {
                    let next = *rest.first().ok_or("it ends in a lone backslash")?;
                    let (byte, length) = hex_escape(rest).unwrap_or((next, 1));
                    push_literal(&mut tokens, byte);
                    pattern = &rest[length..];
                }
                b'[' => match parse_set(rest)? {
                    Some((set, after)) => {
                        tokens.push(set);
                        pattern = after;
                    }
                    None => push_literal(&mut tokens, b'['),
                },
                _ => push_literal(&mut tokens, *first),
            }
        }
        Ok(Glob { tokens, match_folded: None })
    }

    /// Reads a pattern that matches in any case, and however Unicode spells an accent.
    pub fn parse_ignoring_case(pattern: &[u8]) -> Result<Glob, &'static str> {
        let mut tokens = Glob::parse(&folded(pattern))?.tokens;
        for token in &mut tokens {
            // What was written as `\xhh` has not been folded yet.
            if let Token::Literal(bytes) = token {
                *bytes = folded(bytes);
            }
        }
        Ok(Glob { tokens, match_folded: Some(Glob::matches_folded) })
    }

    pub fn ignores_case(&self) -> bool {
        self.match_folded.is_some()
    }

    /// The longest text that every match holds. If case is ignored, it is in the match once that is [`folded`].
    pub fn longest_literal(&self) -> &[u8] {
        let literals =
            self.tokens.iter().map(|token| if let Token::Literal(bytes) = token { &bytes[..] } else { b"" });
        literals.max_by_key(|bytes| bytes.len()).unwrap_or_default()
    }

    /// The one text that matches, if the pattern has no wildcard.
    pub fn as_literal(&self) -> Option<&[u8]> {
        if let [Token::Literal(bytes)] = &self.tokens[..] { Some(bytes) } else { None }
    }

    /// What every text that matches starts with.
    pub fn literal_start(&self) -> &[u8] {
        if let [Token::Literal(bytes), ..] = &self.tokens[..] { bytes } else { b"" }
    }

    /// Whether the whole of `text` matches.
    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        self.match_folded.map_or_else(|| self.matches_exactly(text), |matches| matches(self, text))
    }

    fn matches_folded(&self, text: &[u8]) -> bool {
        let mut room = [0; 256];
        let Some(lower) = room.get_mut(..text.len()).filter(|_| text.is_ascii()) else {
            return self.matches_exactly(&folded(text));
        };
        lower.copy_from_slice(text);
        lower.make_ascii_lowercase();
        self.matches_exactly(lower)
    }

    fn matches_exactly(&self, text: &[u8]) -> bool {
        // Most patterns end in a suffix, and most names lack it.
        if matches!(self.tokens.last(), Some(Token::Literal(end)) if !text.ends_with(end)) {
            return false;
        }
        let (mut tokens, mut rest) = (&self.tokens[..], text);
        // After a mismatch, only the latest star needs to take one more character: whatever an earlier star
        // could take, this one can take instead. This is what keeps the time from growing exponentially.
        let mut latest_star = None;
        loop {
            let after_token = match tokens {
                [] if rest.is_empty() => return true,
                [] => None,
                [Token::Star] => return true,
                [Token::Star, after @ ..] => {
                    latest_star = Some((after, rest));
                    Some(rest)
                }
                [Token::Literal(bytes), ..] => {
                    (rest.first() == bytes.first()).then(|| rest.strip_prefix(&bytes[..])).flatten()
                }
                [Token::Set { ranges, is_negated }, ..] => split_character(rest)
                    .filter(|(code, _)| ranges.iter().any(|range| range.contains(code)) != *is_negated)
                    .map(|(_, after)| after),
            };
            if let Some(after) = after_token {
                (tokens, rest) = (&tokens[1..], after);
                continue;
            }
            let Some((after_star, untaken)) = &mut latest_star else { return false };
            let Some((_, shorter)) = split_character(untaken) else { return false };
            (tokens, rest, *untaken) = (after_star, shorter, shorter);
        }
    }
}

/// `text` in lower case, with each letter and its accents composed. Bytes that are not UTF-8 stay as they are.
fn folded(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for chunk in ByteSlice::utf8_chunks(text) {
        // A capital sigma has two small ones.
        let lower =
            chunk.valid().nfd().flat_map(char::to_lowercase).map(|it| if it == 'ς' { 'σ' } else { it });
        lower
            .nfc()
            .for_each(|character| out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()));
        out.extend_from_slice(chunk.invalid());
    }
    out
}

fn push_literal(tokens: &mut Vec<Token>, byte: u8) {
    match tokens.last_mut() {
        Some(Token::Literal(bytes)) => bytes.push(byte),
        _ => tokens.push(Token::Literal(vec![byte])),
    }
}

/// Reads what follows a `[`, and gives the set and the rest. Without a closing `]` there is no set.
fn parse_set(pattern: &[u8]) -> Result<Option<(Token, &[u8])>, &'static str> {
    let is_negated = matches!(pattern, [b'!' | b'^', ..]);
    let (mut ranges, mut rest) = (Vec::new(), &pattern[usize::from(is_negated)..]);
    loop {
        // A `]` that comes first is a member.
        if let Some(after) = rest.strip_prefix(b"]").filter(|_| !ranges.is_empty()) {
            return Ok(Some((Token::Set { ranges, is_negated }, after)));
        }
        if let Some((name, after)) = split_class_name(rest) {
            let class = CLASSES.iter().find(|class| class.0.as_bytes() == name);
            let ends = class.ok_or("it names an unknown [:class:]")?.1.as_bytes();
            ranges.extend(ends.chunks(2).map(|ends| u32::from(ends[0])..=u32::from(ends[1])));
            rest = after;
            continue;
        }
        let Some((first, after)) = split_member(rest) else { return Ok(None) };
        let range_end = after.strip_prefix(b"-").filter(|end| !end.starts_with(b"]")).and_then(split_member);
        let (last, after) = range_end.unwrap_or((first, after));
        ranges.push(first..=last);
        rest = after;
    }
}

/// The code of a set's next character, which may have an escape, and the rest.
fn split_member(text: &[u8]) -> Option<(u32, &[u8])> {
    let Some(escaped) = text.strip_prefix(b"\\") else { return split_character(text) };
    match hex_escape(escaped) {
        Some((byte, length)) => Some((split_character(&[byte])?.0, &escaped[length..])),
        None => split_character(escaped),
    }
}

/// The name in a leading `[:name:]`, and what follows.
fn split_class_name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_prefix(b"[:")?;
    let (name, after) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_lowercase()).count());
    Some((name, after.strip_prefix(b":]")?))
}

/// The first character's code, and the rest. A byte that is not valid UTF-8 gets a code above all of Unicode.
#[inline]
fn split_character(text: &[u8]) -> Option<(u32, &[u8])> {
    let (&first, rest) = text.split_first()?;
    if first.is_ascii() {
        return Some((first.into(), rest));
    }
    Some(match bstr::decode_utf8(text) {
        (Some(character), length) => (character.into(), &text[length..]),
        (None, _) => (u32::from(char::MAX) + u32::from(first), rest),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: impl AsRef<[u8]>, text: impl AsRef<[u8]>) -> bool {
        Glob::parse(pattern.as_ref()).unwrap().matches(text.as_ref())
    }

    #[test]
    fn each_kind_of_token() {
        for (pattern, matching, other) in [
            ("*.nc", ".nc", "a.nc4"),
            ("a*b*c", "abcbc", "acb"),
            ("a**", "a", "ba"),
            ("?", "å", "ab"),
            ("*??", "åä", "€"),
            ("[a-cx]", "b", "d"),
            ("[!a-c]", "é", "a"),
            ("[^]]", "[", "]"),
            ("[]-]", "-", "a"),
            ("[å-ö]", "é", "z"),
            ("[[:digit:]_]*", "7up", "up"),
            (r"[\]a]", "]", r"\"),
            (r"\*\\", r"*\", r"a\"),
            ("a[b", "a[b", "ab"),
            (r"\x2a[\x09]\xy", "*\txy", "a\txy"),
        ] {
            assert!(matches(pattern, matching) && !matches(pattern, other), "{pattern}");
        }
        assert!(matches(b"caf?", b"caf\xe9") && matches(b"[\xe9]", b"\xe9") && !matches("[é]", b"\xe9"));
        assert!(Glob::parse(br"a\").is_err() && Glob::parse(b"[[:digits:]]").is_err());
    }

    /// The definition of a match, which takes exponential time.
    fn matches_naively(pattern: &[u8], text: &[u8]) -> bool {
        match (pattern, text) {
            ([b'*', rest @ ..], _) => (0..=text.len()).any(|at| matches_naively(rest, &text[at..])),
            ([token, rest @ ..], [byte, after @ ..]) => {
                (token == byte || *token == b'?') && matches_naively(rest, after)
            }
            _ => pattern.is_empty() && text.is_empty(),
        }
    }

    fn all_texts(alphabet: &'static [u8], longest: u32) -> impl Iterator<Item = Vec<u8>> {
        let base = alphabet.len();
        (0..=longest).flat_map(move |length| {
            let spell = move |number| (0..length).map(|at| alphabet[number / base.pow(at) % base]).collect();
            (0..base.pow(length)).map(move |number: usize| spell(number))
        })
    }

    #[test]
    fn every_short_pattern_agrees_with_the_definition() {
        for pattern in all_texts(b"ab*?", 5) {
            let glob = Glob::parse(&pattern).unwrap();
            for text in all_texts(b"ab", 6) {
                assert_eq!(glob.matches(&text), matches_naively(&pattern, &text), "{pattern:?} {text:?}");
            }
        }
    }

    /// A matcher that tried every way to share the text among the stars would never finish this.
    #[test]
    fn many_stars_do_not_multiply_the_work() {
        let pattern = "*a".repeat(100) + "*b?";
        assert!(!matches(&pattern, "a".repeat(5000)) && matches(&pattern, "a".repeat(5000) + "bc"));
    }
}
