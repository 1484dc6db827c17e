//! What a frame's name tells about the kind of code that it stands for.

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
