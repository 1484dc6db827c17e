//! The folded format: frames joined by `;`, then one count, or an old and a new one.

use crate::filter::{Output, Result, escape};

/// Appends one frame of a dirs path, escaping what would split the frame or break a renderer's XML.
pub fn push_dir_frame(stack: &mut Vec<u8>, frame: &[u8]) {
    let mut rest = frame;
    if !stack.is_empty() {
        stack.push(b';');
    } else if let Some(after) = frame.strip_prefix(b"# ") {
        // It would read as a comment.
        stack.extend_from_slice(b"\\x23 ");
        rest = after;
    }
    while let Some(at) = memchr::memchr2(b';', 0xef, rest) {
        let (escaped, length) = match rest[at..] {
            [b';', ..] => (true, 1),
            [0xef, 0xbf, 0xbe | 0xbf, ..] => (true, 3),
            _ => (false, 1),
        };
        stack.extend_from_slice(&rest[..at]);
        for &byte in &rest[at..at + length] {
            if escaped { escape::push_hex(stack, byte) } else { stack.push(byte) }
        }
        rest = &rest[at + length..];
    }
    stack.extend_from_slice(rest);
}

/// Writes a stack, whose frames are already escaped and joined, with its counts.
pub fn write_line<T: itoa::Integer>(out: &mut Output, stack: &[u8], counts: &[T]) -> Result<()> {
    out.put(stack);
    for &count in counts {
        out.put(b" ");
        out.number(count);
    }
    out.end_line()
}
