//! The canonical spelling of a path in dirs.
//!
//! A path is a row of *frames* that each end in `/`. The first frame is the root, with any group keys before
//! it: `root:/`, `gpfs/`, `fs0/`. Equal directories have equal bytes, so paths can be hashed and sorted as text.

use bstr::ByteSlice;

use crate::cli::{MAX_DEPTH, MAX_LINE};
use crate::text::{escape, vector};

/// The longest path that fits in a line beside three numbers. Adding escapes can take a path past it.
pub const MAX_PATH: usize = MAX_LINE - "0\t0\t0\t".len();

/// Whether nothing in `path` needs an escape, and no component after the first is empty or `.`.
#[inline]
pub fn needs_no_respelling(path: &[u8]) -> bool {
    is_simple_ascii(path) || is_canonical_utf8(path)
}

/// The fast path of [`needs_no_respelling`]: whether `path` is ASCII, with no space, control character or
/// backslash, and no component that is empty or starts with a dot.
#[inline(always)]
pub fn is_simple_ascii(path: &[u8]) -> bool {
    // Adding 1 puts 0x7F and the bytes that are not ASCII on one side with the control bytes and the space.
    let is_unusual = |byte: u8| (byte.wrapping_add(1) as i8 <= 0x21) | (byte == b'\\');
    let could_be_dropped = |before: u8, byte: u8| (before == b'/') & (byte | 1 == b'/');
    !path.first().is_some_and(|&first| is_unusual(first))
        && !any_pair(path, |before, byte| is_unusual(byte) | could_be_dropped(before, byte))
}

/// The slow path of [`needs_no_respelling`]. It is for a path that the fast path refused, so it is not empty.
pub fn is_canonical_utf8(path: &[u8]) -> bool {
    let needs_escape = |byte: u8| byte.is_ascii_control() | (byte == b'\\');
    !needs_escape(path[0])
        && !any_pair(path, |before, byte| needs_escape(byte) | ((before == b'/') & (byte == b'/')))
        && (!any_pair(path, |before, byte| (before == b'.') & (byte == b'/')) || !path.contains_str("/./"))
        && str::from_utf8(path).is_ok()
}

/// Tests each byte after the first, with the one before it.
#[inline(always)]
fn any_pair(bytes: &[u8], test: impl Fn(u8, u8) -> bool + Copy) -> bool {
    let [_, later @ ..] = bytes else { return false };
    // If the compiler saw that the two overlap, it would share their loads, and lose the vector instructions.
    vector::any_pair(later, std::hint::black_box(bytes), move |byte, before| test(before, byte))
}

/// Finds the end of a path in text that goes on after it. Nothing before the offset that it gives needs
/// respelling. It stops at a control character, or at a dot or a slash with a slash after it. It gives `None` if
/// the path is not plainly canonical, and may do so near the end of the text.
#[inline(always)]
pub fn find_end_of_canonical(text: &[u8]) -> Option<usize> {
    // The dot of a relative root stays.
    let start = usize::from(text.starts_with(b"./"));
    let is_end = |byte: u8, next: u8| (byte.wrapping_add(1) as i8 <= 0x20) | may_need_respelling(byte, next);
    let end = start + vector::find_in_padded(&text[start..], is_end)?;
    if text[end] < b'\\' { Some(end) } else { Some(end + find_end_past_unusual(&text[end..])?) }
}

#[inline(always)]
fn may_need_respelling(byte: u8, next: u8) -> bool {
    (byte == b'\\') | ((byte | 1 == b'/') & (next == b'/'))
}

/// Goes on with [`find_end_of_canonical`] from an escape, or from a byte that is not ASCII.
#[inline(never)]
fn find_end_past_unusual(text: &[u8]) -> Option<usize> {
    let is_end = |byte: u8, next: u8| (byte < b' ') | (byte == 0x7f) | may_need_respelling(byte, next);
    let mut end = vector::find_in_padded(text, is_end)?;
    while text[end] == b'\\' {
        end += needed_escape_length(&text[end..])?;
        end += vector::find_in_padded(&text[end..], is_end)?;
    }
    str::from_utf8(&text[..end]).is_ok().then_some(end)
}

/// The length of the escape that `text` starts with, if the canonical spelling has just that escape.
fn needed_escape_length(text: &[u8]) -> Option<usize> {
    let (byte, length) = escape::hex_escape(&text[1..])?;
    let (spelled, rest) = text.split_at(1 + length);
    let next = rest.strip_prefix(b"\\").and_then(escape::hex_escape);
    // Two escaped bytes could together be a character, which needs no escape.
    let is_invalid_utf8 = !byte.is_ascii() && !matches!((byte, next), (0xc2.., Some((0x80..0xc0, _))));
    let is_needed = byte.is_ascii_control() || byte == b'\\' || is_invalid_utf8;
    (is_needed && !spelled.iter().any(u8::is_ascii_uppercase)).then_some(spelled.len())
}

/// Whether `path` is canonical and has no escapes. One with escapes may be canonical too, but only
/// [`push_respelled`] can tell.
#[inline]
pub fn is_spelled(path: &[u8]) -> bool {
    has_root_and_closing_slash(path) && needs_no_respelling(path)
}

/// Whether `path` starts and ends as a canonical one does.
#[inline(always)]
pub fn has_root_and_closing_slash(path: &[u8]) -> bool {
    path.ends_with(b"/") && (path[0] == b'/' || split_first_frame(path).is_some())
}

/// Says why a canonical path is too long or too deep for dirs, if it is.
#[inline(always)]
pub fn past_limits(path: &[u8]) -> Option<&'static str> {
    if path.len() <= 2 * MAX_DEPTH { None } else { long_path_past_limits(path) }
}

#[cold]
fn long_path_past_limits(path: &[u8]) -> Option<&'static str> {
    if path.len() > MAX_PATH {
        Some("the directory's path is too long for a line of 1 MiB")
    } else {
        (frames(path).count() > MAX_DEPTH + 1).then_some("the path is more than 4,096 levels deep")
    }
}

/// Appends a group key and its `:`.
pub fn push_key(out: &mut Vec<u8>, raw: &[u8]) {
    escape::push_escaped(out, raw, b"\\/:");
    out.push(b':');
}

/// Appends the spelling of a directory's raw path.
pub fn push_spelled(out: &mut Vec<u8>, raw: &[u8]) {
    out.extend_from_slice(if raw.starts_with(b"/") { b"/" } else { b"./" });
    for name in raw.split_str("/").filter(|name| !matches!(name, [] | [b'.'])) {
        escape::push_escaped(out, name, b"\\");
        out.push(b'/');
    }
}

/// Appends the canonical spelling of a path that someone else may have spelled.
pub fn push_respelled(out: &mut Vec<u8>, text: &[u8]) {
    let (keys, path) = split_first_frame(text).unwrap_or((b"", text));
    let mut raw = Vec::with_capacity(text.len());
    for key in keys_in(keys) {
        escape::push_unescaped(&mut raw, key);
        push_key(out, &raw);
        raw.clear();
    }
    // A key alone, such as `root:`, means the root under that key.
    escape::push_unescaped(&mut raw, if path.is_empty() { b"/" } else { path });
    push_spelled(out, &raw);
}

/// Splits off the group keys, each with its `:`. It gives `None` if the text does not start with a root.
#[inline]
fn split_first_frame(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let first = &text[..text.find_byte(b'/').unwrap_or(text.len())];
    let keys = first.strip_suffix(b".").unwrap_or(first);
    (keys.is_empty() || keys.ends_with(b":")).then(|| text.split_at(keys.len()))
}

/// A spelled path's group keys, each with its `:`, and the rest, which starts with `/` or `./`.
#[inline]
pub fn split_keys(path: &[u8]) -> (&[u8], &[u8]) {
    split_first_frame(path).unwrap_or((b"", path))
}

/// Each of the keys that [`split_keys`] gave, without its `:`.
pub fn keys_in(keys: &[u8]) -> impl Iterator<Item = &[u8]> {
    keys.split_inclusive(|&byte| byte == b':').map(|key| &key[..key.len() - 1])
}

/// The frames of a path, each with its slash.
#[inline]
pub fn frames(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    frame_ends(path, 0).map(move |end| &path[std::mem::replace(&mut start, end)..end])
}

/// Where each frame of a path ends, from the one that starts at `start` on.
#[inline(always)]
pub fn frame_ends(path: &[u8], start: usize) -> impl Iterator<Item = usize> {
    // `slashes` has a bit for each slash that has not been given, in the window before `next`.
    let (mut next, mut slashes) = (start, 0u64);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while slashes == 0 {
                if next >= path.len() {
                    return None;
                }
                (slashes, next) = (vector::positions_from(path, next, b'/'), next + vector::WINDOW);
            }
            let slash = next - vector::WINDOW + slashes.trailing_zeros() as usize;
            slashes &= slashes - 1;
            Some(slash + 1)
        },
    )
}

/// The path of the parent directory. It is empty for a root.
#[inline]
pub fn parent(path: &[u8]) -> &[u8] {
    &path[..vector::find_near_end(&path[..path.len() - 1], b'/').map_or(0, |slash| slash + 1)]
}

/// The ancestor at `depth`, or the path itself if it is not as deep.
#[inline]
pub fn at_depth(path: &[u8], depth: usize) -> &[u8] {
    frame_ends(path, 0).nth(depth).map_or(path, |end| &path[..end])
}

/// The same as `a == b`, but without a call of `memcmp`, which in musl takes a byte at a time.
#[inline(always)]
pub fn equal(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        length if length != b.len() => false,
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => !vector::any_pair(a, b, |a, b| a != b),
    }
}

/// How many leading bytes two paths share.
#[inline(always)]
pub fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let length = a.len().min(b.len());
    let Some(last) = length.checked_sub(32) else {
        return a.iter().zip(b).take_while(|(a, b)| a == b).count();
    };
    let mut start = 0;
    loop {
        let (a, b) = (&a[start..start + 32], &b[start..start + 32]);
        let differing = vector::mask::<32>(|at| a[at] != b[at]) as u32;
        if differing != 0 || start == last {
            return start + differing.trailing_zeros() as usize;
        }
        start = last.min(start + 32);
    }
}

/// Builds the whole path of each node in a walk, from the parts that its ancestors and it have added.
#[derive(Default)]
pub struct Trail {
    text: Vec<u8>,
    /// Where the part at each depth starts.
    starts: Vec<usize>,
}

impl Trail {
    /// Cuts the text back to the parent of a node at `depth`, for the caller to append the node's part.
    #[inline]
    pub fn step(&mut self, depth: usize) -> &mut Vec<u8> {
        if let Some(&start) = self.starts.get(depth) {
            self.text.truncate(start);
            self.starts.truncate(depth);
        }
        self.starts.push(self.text.len());
        &mut self.text
    }

    /// The text up to the node that was stepped to last.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The path of the next node in a walk.
    #[inline]
    pub fn path(&mut self, depth: usize, frame: &[u8]) -> &[u8] {
        self.step(depth).extend_from_slice(frame);
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equality_sees_every_byte() {
        for length in 1..70 {
            let path = vec![b'a'; length];
            assert!(equal(&path, &path.clone()) && !equal(&path, &path[1..]));
            for at in 0..length {
                let other = [&path[..at], b"b", &path[at + 1..]].concat();
                assert!(!equal(&path, &other));
                assert_eq!((shared_length(&path, &other), shared_length(&path, &other[..at])), (at, at));
            }
        }
    }

    #[test]
    fn the_quick_check_sees_a_fault_at_every_offset() {
        for length in 0..100 {
            for at in 0..=length {
                let path = |part: &[u8]| [&b"a".repeat(at)[..], part, &b"b".repeat(length - at)].concat();
                for fault in [&b"\\"[..], b"\0", b"\x1f", b"\x7f", b"//", b"/./", b"\xe9", b"\xc3"] {
                    assert!(!needs_no_respelling(&path(fault)), "{:?}", path(fault).as_bstr());
                }
                for harmless in ["/", "/.git/", "/../", "a./", " ~", "å"] {
                    assert!(
                        needs_no_respelling(&path(harmless.as_bytes())),
                        "{harmless} at {at} of {length}"
                    );
                }
            }
        }
    }
}
