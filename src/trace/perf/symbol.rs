//! A symbol as a frame's name: demangled or without its parameters, and safe in the folded format.

use bstr::ByteSlice;

use crate::flame::folded;
use crate::trace::words::{hexadecimal, is_hex};

const HASH_DIGITS: usize = 16;

/// Appends a symbol without its parameter list or Java's class prefix.
pub fn push_tidied(name: &mut Vec<u8>, symbol: &[u8]) {
    push_text(name, without_class_prefix(without_parameters(symbol)));
}

/// Appends text to a frame's name. A `;` becomes `:` and not an escape, because Java's class names end
/// in one, and renderers that colour Java expect the spelling of stackcollapse-perf.pl.
pub fn push_text(name: &mut Vec<u8>, text: &[u8]) {
    folded::push_frame_text(name, &text.replace(";", ":"));
}

/// Removes the `L` from a Java class such as `Ljava/io/File;`. The symbol's shape decides this, because a
/// JVM's threads need not be called `java`.
fn without_class_prefix(symbol: &[u8]) -> &[u8] {
    match symbol {
        [b'L', class @ ..] if class.find_byteset(b"/;: ").is_some_and(|at| class[at] == b'/') => class,
        _ => symbol,
    }
}

/// Cuts at the first parenthesis that is not a part of the name itself.
fn without_parameters(symbol: &[u8]) -> &[u8] {
    // V8 names a compiled regular expression by its text.
    if !symbol.contains(&b'(') || symbol.starts_with(b"RegExp:") {
        return symbol;
    }
    // Parentheses inside template arguments, or inside `{lambda(int)#1}`, belong to the name.
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = symbol.get(at) {
        let (before, rest) = symbol.split_at(at);
        let mut length = 1;
        match byte {
            b'(' if before.ends_with(b"operator") && rest.starts_with(b"()") => length = 2,
            b'<' | b'>' if before.ends_with(b"operator") => {
                length = rest.iter().take_while(|&&next| next == byte).take(2).count();
                length += if rest.starts_with(b"<=>") { 2 } else { 0 };
            }
            b'<' | b'{' => depth += 1,
            b'>' | b'}' if !before.ends_with(b"-") => depth = depth.saturating_sub(1),
            b'(' => {
                length = group_length(rest);
                let after = &rest[length..];
                // A scope goes on after its parentheses, as in `(anonymous namespace)::f`,
                // `f(int)::Local::g` and Go's `pkg.(*Type).Method`.
                let is_scope = after.strip_prefix(b" const").unwrap_or(after).starts_with(b"::")
                    || (before.ends_with(b".") && after.starts_with(b"."));
                if depth == 0 && at > 0 && !is_scope && !before.ends_with(b"decltype ") {
                    return before;
                }
            }
            _ => {}
        }
        at += length;
    }
    symbol
}

/// The length up to the parenthesis that closes the one at the start. For a symbol that was cut short, it is
/// all of the text.
fn group_length(text: &[u8]) -> usize {
    let mut depth = 0;
    let close = memchr::memchr2_iter(b'(', b')', text).find(|&at| {
        depth += if text[at] == b'(' { 1 } else { -1 };
        depth == 0
    });
    close.map_or(text.len(), |close| close + 1)
}

/// The name as it is in the source. It is None for a symbol that is not a half demangled Rust name.
///
/// Rust's legacy mangling is C++'s, with a hash as the last part and escapes for the characters that C++
/// names cannot have. A perf that knows only C++ prints `Store$LT$T$GT$::put::h0123456789abcdef` for
/// `Store<T>::put`.
pub fn demangle(symbol: &[u8]) -> Option<String> {
    let symbol = str::from_utf8(symbol).ok()?;
    // The optimiser adds a suffix to a function that it copies between compilation units.
    let symbol = symbol.split_once(".llvm.").map_or(symbol, |(name, _)| name);
    let path = match symbol.rsplit_once("::h") {
        Some((path, hash)) if hash.len() == HASH_DIGITS && is_hex(hash.as_bytes()) => path,
        // Other languages use dollar signs too, so without the hash only these escapes prove it is Rust.
        _ if symbol.contains("$LT$") || symbol.contains("$u7b$") => symbol,
        _ => return None,
    };
    let parts: Option<Vec<String>> = path.split("::").map(unescape).collect();
    Some(parts?.join("::")).filter(|name| !name.is_empty())
}

fn unescape(part: &str) -> Option<String> {
    // A part cannot start with an escape, so the compiler puts an underscore before one.
    let part = part.strip_prefix('_').filter(|rest| rest.starts_with('$')).unwrap_or(part);
    let mut name = String::new();
    let mut rest = part;
    while let Some((plain, after)) = rest.split_once('$') {
        let (escape, after) = after.split_once('$')?;
        name += &plain.replace("..", "::");
        name.push(escaped_character(escape)?);
        rest = after;
    }
    Some(name + &rest.replace("..", "::"))
}

fn escaped_character(escape: &str) -> Option<char> {
    Some(match escape {
        "LT" => '<',
        "GT" => '>',
        "LP" => '(',
        "RP" => ')',
        "RF" => '&',
        "BP" => '*',
        "SP" => '@',
        "C" => ',',
        _ => char::from_u32(hexadecimal(escape.strip_prefix('u')?.as_bytes())?)?,
    })
}
