//! Finishes the Rust names that perf leaves half demangled.
//!
//! Rust's legacy mangling is C++'s, with a hash as the last part and escapes for the characters that C++
//! names cannot have. A perf that knows only C++ prints `Store$LT$T$GT$::put::h0123456789abcdef` for
//! `Store<T>::put`.

use crate::trace::words::{hexadecimal, is_hex};

const HASH_DIGITS: usize = 16;

/// The name as it is in the source. It is None for a symbol that is not a half demangled Rust name.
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
