//! A symbol as a frame's name: without its parameters, and safe in the folded format.

use bstr::ByteSlice;

use crate::flame::folded;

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
