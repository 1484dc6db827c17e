//! The fifth column of dirs: `name=value` words, one space apart.
//!
//! A set of tags has one canonical spelling, so that equal sets have equal bytes: the words are sorted by
//! name, and a value has `\xhh` for what a path escapes, and for space and `/`. Past the reader, all tags
//! are canonical. A scan line's words are spelled the same way.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::io::folder::Recipient;
use crate::text::escape::{push_escaped, push_unescaped};

/// What a message says of a wrong name.
pub const NAME_RULE: &str = "a tag's name has only the letters a to z and _";

/// The tag of a line of zeros that stands for something which is not counted. The line is there because that keeps
/// its directories warm. The three values follow.
pub const LEFT_OUT: &str = "left_out";
/// Something that must stay; see [`protected`](super::protected).
pub const GUARD: &str = "protected";
/// Others' entries, in a part of a scan.
pub const STAND_IN: &str = "yes";
/// A line that the reader's options did not select. No tool writes this value.
pub const UNSELECTED: &str = "unselected";
/// All the tags of a line that stands for what `--exclude` left out. The user means to protect that.
pub const EXCLUDED: &[u8] = b"left_out=protected";

/// The tag of the lines of a diff that stand for a recall, a migration, or a loss of what was on tape only.
pub const CHANGE: &str = "change";
pub const RECALLED: &[u8] = b"recalled";
pub const MIGRATED: &[u8] = b"migrated";
pub const GONE: &[u8] = b"gone_from_tape";

/// The tags of a line that is [`LEFT_OUT`] for the reason `why`. It has all of `names` but `file`, so that no tool
/// finds a tag missing, and only `type` and `used` have a value.
pub fn left_out_line<'a>(
    names: impl IntoIterator<Item = &'a [u8]>,
    why: &str,
    kind: &[u8],
    used: &[u8],
) -> Vec<u8> {
    let mut sorted = vec![LEFT_OUT.as_bytes()];
    names
        .into_iter()
        .filter(|&name| name != b"file")
        .for_each(|name| super::insert_in_order(&mut sorted, name));
    let mut tags = Vec::new();
    for name in sorted {
        let value = match name {
            b"type" => kind,
            b"used" => used,
            _ if name == LEFT_OUT.as_bytes() => why.as_bytes(),
            _ => b"",
        };
        push_spelled_word(&mut tags, name, value);
    }
    tags
}

/// Whom the values of a tag name, if anyone.
pub fn recipient_of(tag: &str) -> Option<Recipient> {
    match tag {
        "user" | "uid" => Some(Recipient::User),
        "group" | "gid" => Some(Recipient::Group),
        _ => None,
    }
}

/// `name` as text, if it can be the name of a tag.
pub fn valid_name(name: &[u8]) -> Option<&str> {
    str::from_utf8(name).ok().filter(|name| !name.is_empty() && name.bytes().all(is_name_byte))
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte == b'_'
}

/// Appends a word to the set of tags in `tags`. The caller adds the words in the order of their names.
#[inline]
pub fn push_word(tags: &mut Vec<u8>, name: &[u8], raw_value: &[u8]) {
    push_spelled_word(tags, name, b"");
    push_escaped(tags, raw_value, b"\\ /");
}

/// [`push_word`], for a value that is escaped already.
#[inline]
pub fn push_spelled_word(tags: &mut Vec<u8>, name: &[u8], value: &[u8]) {
    if !tags.is_empty() {
        tags.push(b' ');
    }
    tags.extend_from_slice(name);
    tags.push(b'=');
    tags.extend_from_slice(value);
}

/// The name and the value of each word in a canonical set. The values keep their escapes.
#[inline]
pub fn words(tags: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = tags;
    std::iter::from_fn(move || {
        // Names and values are so short that a plain loop beats a call of memchr.
        let (name, after_name) = rest.split_at(rest.iter().position(|&byte| byte == b'=')?);
        let end = after_name.iter().position(|&byte| byte == b' ').unwrap_or(after_name.len());
        rest = after_name.get(end + 1..).unwrap_or_default();
        Some((name, &after_name[1..end]))
    })
}

/// The value of one tag in a canonical set, with its escapes.
#[inline]
pub fn value_of<'a>(tags: &'a [u8], name: &str) -> Option<&'a [u8]> {
    words(tags).find(|word| word.0 == name.as_bytes()).map(|word| word.1)
}

/// A canonical set less one tag.
pub fn without<'a>(tags: &'a [u8], name: &str) -> Cow<'a, [u8]> {
    if value_of(tags, name).is_none() {
        return Cow::Borrowed(tags);
    }
    let mut rest = Vec::with_capacity(tags.len());
    for (other, value) in words(tags).filter(|word| word.0 != name.as_bytes()) {
        push_spelled_word(&mut rest, other, value);
    }
    Cow::Owned(rest)
}

/// A value's own bytes, without escapes.
#[inline]
pub fn unescaped(value: &[u8]) -> Cow<'_, [u8]> {
    if !value.contains(&b'\\') {
        return Cow::Borrowed(value);
    }
    let mut raw = Vec::with_capacity(value.len());
    push_unescaped(&mut raw, value);
    Cow::Owned(raw)
}

/// A tag's value in the spelling of a name in a path, where a space needs no escape.
pub fn spelled_as_name(value: &[u8]) -> Vec<u8> {
    let mut spelled = Vec::with_capacity(value.len());
    push_escaped(&mut spelled, &unescaped(value), b"\\/");
    spelled
}

/// The canonical spelling of a column that anyone may have written, or why the line is damaged.
pub fn respell(column: &[u8]) -> Result<Vec<u8>, &'static str> {
    const MALFORMED: &str = "the fifth column must be name=value words, one space apart";
    let mut words = Vec::new();
    for word in column.split_str(" ") {
        let (name, value) = word.split_once_str("=").ok_or(MALFORMED)?;
        valid_name(name).ok_or(NAME_RULE)?;
        // These are signs of two lines that have run together, so they are not taken as part of a value.
        if value.iter().any(|&byte| byte == b'/' || byte.is_ascii_control()) {
            return Err("a tag's value must have \\xhh for a slash or a control character");
        }
        words.push((name, value));
    }
    words.sort_unstable();
    if words.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Err("a tag is there twice");
    }
    let mut tags = Vec::with_capacity(column.len());
    words.iter().for_each(|(name, value)| push_word(&mut tags, name, &unescaped(value)));
    Ok(tags)
}
