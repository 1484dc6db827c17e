//! The first line is a glob, and the rest is a name.
#![no_main]

use dirflame::select::paths::Glob;

/// The definition of `*` and `?`, which takes exponential time.
fn matches_plainly(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|skipped| matches_plainly(rest, &name[skipped..])),
        ([wanted, rest @ ..], [byte, after @ ..]) => {
            (*wanted == b'?' || wanted == byte) && matches_plainly(rest, after)
        }
        (_, []) => false,
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let (pattern, name) = (&input[..end], &input[end + 1..]);
    let Ok(glob) = Glob::parse(pattern) else { return };
    let is_match = glob.matches(name);
    if input.len() <= 20 && input.is_ascii() && !pattern.iter().any(|byte| b"[\\".contains(byte)) {
        assert_eq!(is_match, matches_plainly(pattern, name));
    }
});
