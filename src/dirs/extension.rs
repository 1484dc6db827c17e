//! The attribute `ext`: what kind of file a name suggests.

const LONGEST_SUFFIX: usize = 8;

/// The extension of a file's name, in the name's own case. It is empty if the name has none.
#[inline(always)]
pub fn extension(name: &[u8]) -> &[u8] {
    if is_core_dump(name) {
        return &name[..4];
    }
    let Some(last) = suffix_start(name) else { return b"" };
    // Setting this bit puts a letter in lower case, and leaves a digit as it is.
    let is_compressed = match name[last..] {
        [a, b] => matches!(&[a | 0x20, b | 0x20], b"gz" | b"xz"),
        [a, b, c] => matches!(&[a | 0x20, b | 0x20, c | 0x20], b"bz2" | b"zst"),
        _ => false,
    };
    // Such a suffix says how a file is packed, so the one before it is needed to say what the file is.
    let earlier = if is_compressed { suffix_start(&name[..last - 1]) } else { None };
    &name[earlier.unwrap_or(last)..]
}

/// Whether a name is `core`, `core.PID` or `core.TEXT.PID`. A PID has no leading zero, unlike the `001` of an archive
/// in parts.
#[inline(always)]
pub fn is_core_dump(name: &[u8]) -> bool {
    let Some(rest) = name.strip_prefix(b"core") else { return false };
    let Some(dot) = rest.iter().rposition(|&byte| byte == b'.') else { return rest.is_empty() };
    let (text, pid) = (&rest[..dot], &rest[dot + 1..]);
    matches!(text, [] | [b'.', _, ..])
        && matches!(pid, [b'1'..=b'9', ..])
        && pid.iter().all(u8::is_ascii_digit)
}

/// Where the text after the last dot starts, if it can be an extension. A version number such as the `1`
/// of `libz.so.1` cannot, and neither can the whole of a hidden name such as `.bashrc`.
#[inline(always)]
fn suffix_start(name: &[u8]) -> Option<usize> {
    let mut has_letter = false;
    for (at, &byte) in name.iter().enumerate().rev().take(LONGEST_SUFFIX + 1) {
        if !byte.is_ascii_alphanumeric() {
            return (byte == b'.' && has_letter && at > 0).then_some(at + 1);
        }
        has_letter |= byte > b'9';
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_their_extensions() {
        for (name, expected) in [
            ("a.BAM", "BAM"),
            ("a.b.c", "c"),
            ("a.7z", "7z"),
            ("a.12345678x", ""),
            ("a.1234567x", "1234567x"),
            ("r.fastq.GZ", "fastq.GZ"),
            ("r.tar.bz2.xz", "bz2.xz"),
            ("x.1.gz", "gz"),
            (".tar.zst", "zst"),
            ("..gz", "gz"),
            (".gz", ""),
            ("libz.so.1", ""),
            ("a.", ""),
            ("a.c~", ""),
            ("a.é", ""),
            ("README", ""),
            ("", ""),
            ("core", "core"),
            ("core.812", "core"),
            ("core.node7.812", "core"),
            ("core.tar.001", ""),
            ("core..812", ""),
            ("cores.812", ""),
            ("core.", ""),
            ("core.py", "py"),
            ("cores", ""),
        ] {
            assert_eq!(extension(name.as_bytes()), expected.as_bytes(), "{name}");
        }
    }
}
