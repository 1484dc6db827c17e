//! Applies [`Exclusions`] to the lines of dirs. Their paths are in the canonical spelling, and may have keys.

use super::exclusions::Exclusions;
use super::patterns::Verdict;
use crate::dirs::{path, tags};
use crate::text::escape::push_unescaped;

/// One thread's verdict on the directory that it asked about last, since a directory has many lines.
#[derive(Default)]
pub struct LastVerdict {
    spelled: Vec<u8>,
    normalised: Vec<u8>,
    verdict: Verdict,
}

impl Exclusions {
    /// Whether a directory is left out, with all that is in it.
    #[inline]
    pub fn excludes_directory(&self, dir: &[u8], cursor: &mut LastVerdict) -> bool {
        self.move_to(dir, cursor);
        cursor.verdict.is_excluded
    }

    /// Whether a named file is left out, itself or with its directory. `name` is the value of its tag `file`,
    /// with the escapes that it has there.
    pub fn excludes_file(&self, dir: &[u8], name: &[u8], cursor: &mut LastVerdict) -> bool {
        self.move_to(dir, cursor);
        self.excludes_entry(&mut cursor.normalised, &tags::unescaped(name), false, &cursor.verdict)
    }

    /// Whether any pattern could match a directory or a named file that is strictly inside `dir`. If none can,
    /// the verdict on `dir` holds for its whole subtree, and passing over the subtree changes no message.
    pub fn may_match_inside(&self, dir: &[u8], cursor: &mut LastVerdict) -> bool {
        self.move_to(dir, cursor);
        self.patterns.may_match_inside(&cursor.verdict)
    }

    /// Whether some pattern is not tied to a path from the root.
    pub fn may_match_anywhere(&self) -> bool {
        self.patterns.matches_anywhere() || self.patterns.expects_floating_matches
    }

    #[inline]
    fn move_to(&self, dir: &[u8], cursor: &mut LastVerdict) {
        if !path::equal(&cursor.spelled, dir) {
            dir.clone_into(&mut cursor.spelled);
            let (keys, rest) = path::split_keys(dir);
            cursor.normalised.clear();
            push_unescaped(&mut cursor.normalised, rest);
            self.patterns.judge_directory(keys, &cursor.normalised, &mut cursor.verdict);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the directory is excluded, whether its file `a b` is, and whether anything inside it could be.
    fn judge(pattern: &str, dir: &str) -> [bool; 3] {
        let (mut exclusions, cursor) = (Exclusions::default(), &mut LastVerdict::default());
        exclusions.patterns.add(pattern.as_bytes()).unwrap();
        [
            exclusions.excludes_directory(dir.as_bytes(), cursor),
            exclusions.excludes_file(dir.as_bytes(), br"a\x20b", cursor),
            exclusions.may_match_inside(dir.as_bytes(), cursor),
        ]
    }

    #[test]
    fn directories_and_named_files_with_keys_and_escapes() {
        let (whole, file, deeper, no) =
            ([true, true, false], [false, true, true], [false, false, true], [false; 3]);
        for (pattern, dir, expected) in [
            ("/g//x/", "u1:/g/x/y/", whole),
            ("/g/x", "/g/", deeper),
            ("/g/x", "/g/xy/", no),
            ("/g/a b", "/g/", file),
            ("/g/*/keep", "/h/x/", no),
            ("/g/*/keep", "/g/x/", deeper),
            ("/g/*/keep", "/g/x/keep/", whole),
            (".git", "/g/.git/", whole),
            ("a?b", "/g/", file),
            ("x\ty", r"/g/x\x09y/", whole),
            ("u1:/g/x", "u1:/g/x/", [true, true, true]),
            ("u1:/g/x", "u2:/g/x/", deeper),
        ] {
            assert_eq!(judge(pattern, dir), expected, "{pattern} on {dir}");
        }
    }
}
