//! A frame's name as the reader sees it, and how it is shortened to fit a box.

use bstr::ByteSlice;

use super::code_kind::{is_in_java_package, split_annotation};
use super::palette::Palette;
use crate::render::markup::{fit, legible, width_in_ems};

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
