//! The attribute `ext`: what kind of file a name suggests.

const LONGEST_SUFFIX: usize = 8;
/// These say how a file is packed, so the suffix before them is needed to say what it is.
const COMPRESSED: [&[u8]; 4] = [b"gz", b"bz2", b"xz", b"zst"];

/// The extension of a file's name, in the name's own case. It is empty if the name has none.
#[inline]
pub fn extension(name: &[u8]) -> &[u8] {
    if let Some(rest) = name.strip_prefix(b"core")
        && (rest.is_empty() || matches!(rest, [b'.', pid @ ..] if is_number(pid)))
    {
        return &name[..4];
    }
    let Some(last) = suffix_start(name) else { return b"" };
    let is_compressed = COMPRESSED.iter().any(|known| known.eq_ignore_ascii_case(&name[last..]));
    let earlier = if is_compressed { suffix_start(&name[..last - 1]) } else { None };
    &name[earlier.unwrap_or(last)..]
}

fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Where the text after the last dot starts, if it can be an extension. A version number such as the `1`
/// of `libz.so.1` cannot, and neither can the whole of a hidden name such as `.bashrc`.
#[inline]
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
            ("core.", ""),
            ("core.py", "py"),
            ("cores", ""),
        ] {
            assert_eq!(extension(name.as_bytes()), expected.as_bytes(), "{name}");
        }
    }
}
