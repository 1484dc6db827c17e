//! A frame's name: what it tells about the code, how the reader sees it, and how it is shortened to fit a box.

use bstr::ByteSlice;

use super::palette::Palette;
use crate::render::markup::{fit, legible, width_in_ems};

const JAVA_TOP_PACKAGES: [&str; 8] = ["java", "javax", "jdk", "sun", "com", "org", "net", "io"];

/// Splits off a suffix `_[k]`, `_[j]`, `_[i]` or `_[w]`, which marks a kernel, JIT-compiled, inlined or
/// waker frame. It gives the bare name, and the suffix's letter.
pub fn split_annotation(name: &[u8]) -> (&[u8], Option<u8>) {
    match name {
        [bare @ .., b'_', b'[', letter @ (b'k' | b'j' | b'i' | b'w'), b']'] => (bare, Some(*letter)),
        _ => (name, None),
    }
}

/// Whether a name starts with a well-known package, as `java/io/File`, `Ljava/io/File` and `java.io.File` do.
pub fn is_in_java_package(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"L").unwrap_or(name);
    JAVA_TOP_PACKAGES.iter().any(|top| match name.strip_prefix(top.as_bytes()) {
        Some([b'/', ..]) => true,
        // The second dot tells a package from a file such as `net.c`.
        Some([b'.', rest @ ..]) => rest.contains(&b'.'),
        _ => false,
    })
}

/// A bare name as the reader sees it. `dir2folded --files` spells a space in a file's name as `\x20`, and
/// every writer spells a semicolon as `\x3b`.
pub fn shown(name: &[u8]) -> String {
    let text = legible(name);
    if text.contains('\\') { text.replace(r"\x20", " ").replace(r"\x3b", ";") } else { text }
}

/// For a Java method, how many characters of the name as shown come before the method's own name.
/// For any other frame it is 0.
pub fn method_start(name: &[u8], palette: Palette) -> usize {
    let (name, annotation) = split_annotation(name);
    let is_compiled_java = palette == Palette::Java && matches!(annotation, Some(b'j' | b'i'));
    if name.ends_with(b"/") || !(is_compiled_java || is_in_java_package(name) || name.contains_str(":::")) {
        return 0;
    }
    // The types of the parameters have packages too.
    let parameters = name.rfind_byte(b'(').filter(|_| name.ends_with(b")"));
    let separator = name[..parameters.unwrap_or(name.len())].rfind_byteset(b"./:");
    separator.map_or(0, |at| shown(&name[..=at]).chars().count())
}

/// The label for a box that is `ems` wide, or `None` if nothing useful fits. Most names lose their end, but
/// a Java method first loses its package and class, which its neighbours share. `labels.js` does the same.
pub fn fit_label(name: &str, method_start: usize, ems: f64) -> Option<String> {
    if method_start == 0 || width_in_ems(name) <= ems {
        return fit(name, ems);
    }
    let method = String::from_iter(name.chars().skip(method_start));
    if width_in_ems(&method) + width_in_ems("…") > ems {
        return fit(&method, ems);
    }
    let backwards = fit(&String::from_iter(name.chars().rev()), ems)?;
    Some(backwards.chars().rev().collect())
}
