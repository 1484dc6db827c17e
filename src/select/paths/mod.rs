//! Matches paths against `--exclude` and the files of `--exclude-from`.
//!
//! What the user typed and what the input has are both brought to one *normalised* form, so that any spelling
//! works in any option. Plain paths are kept in a `trie`, so their number does not affect the time of a look-up.
//! Every path and pattern remembers whether it has matched: one that never does is probably mistyped or stale.

mod exclusions;
mod glob;
mod patterns;
mod sightings;
mod trie;

pub use exclusions::Exclusions;
pub use glob::Glob;
pub use patterns::{LastVerdict, Verdict};
pub use sightings::Sightings;

use crate::dirs::path;
use crate::text::escape::push_unescaped;

/// Appends a directory's raw path in the normalised form: `/` or `./`, and then each raw name and a slash.
pub fn push_normalised(out: &mut Vec<u8>, raw: &[u8]) {
    if raw.starts_with(b"/") && raw.ends_with(b"/") && path::is_simple_ascii(raw) {
        return out.extend_from_slice(raw);
    }
    out.extend_from_slice(if raw.starts_with(b"/") { b"/" } else { b"./" });
    for name in raw.split(|&byte| byte == b'/').filter(|name| !matches!(name, [] | [b'.'])) {
        out.extend_from_slice(name);
        out.push(b'/');
    }
}

/// The normalised form of a path that the user typed, with the escapes of dirs.
fn normalise_typed(text: &[u8]) -> Vec<u8> {
    let (mut raw, mut normalised) = (Vec::new(), Vec::new());
    push_unescaped(&mut raw, text);
    push_normalised(&mut normalised, &raw);
    normalised
}

/// The names in a normalised path. The first is the root's, which is empty or a dot.
#[inline]
fn names(normalised: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    path::frame_ends(normalised, 0).map(move |end| &normalised[std::mem::replace(&mut start, end)..end - 1])
}
