//! The patterns of `--exclude`, compiled so that a path is tried only against those that can match it.
//!
//! As in `du`, a pattern without a slash is tried on each name of a path. One with a slash may start after any
//! slash, unless it starts with a root, and its `*` matches slashes too. All that is below a match is a match.

use bstr::ByteSlice;

use super::exclusions::Exclusions;
use super::glob::Glob;
use super::sightings::Sightings;
use super::trie::{ANCHORED, FLOATING, NodeId};
use super::{names, normalise_typed};
use crate::dirs::{path, tags};
use crate::text::escape::push_unescaped;

pub struct PathGlob {
    glob: Glob,
    /// The group keys that a path of dirs must have, each with its `:`. If it is empty, any keys will do.
    keys: Vec<u8>,
    sighting: usize,
}

/// What the patterns say of one directory, and which of them could still match inside it.
#[derive(Default)]
pub struct Verdict {
    pub is_excluded: bool,
    /// The nodes that the directory's last names lead to, if they have children.
    open_nodes: Vec<NodeId>,
    /// The positions of the path globs that the directory has the start of, but does not match.
    open_globs: Vec<usize>,
}

/// One thread's verdict on the directory that it asked about last, since a directory has many lines.
#[derive(Default)]
pub struct LastVerdict {
    spelled: Vec<u8>,
    normalised: Vec<u8>,
    verdict: Verdict,
}

impl Exclusions {
    /// Adds a pattern, or says what is wrong with it. Gives the numbers of the pattern's flags in `sightings`, any of
    /// which shows that it has matched.
    pub(super) fn compile(&mut self, pattern: &[u8]) -> Result<Vec<usize>, &'static str> {
        if pattern.is_empty() {
            return Err("the pattern is empty");
        }
        let glob = Glob::parse(pattern)?;
        if !pattern.contains(&b'/') && pattern != b"." {
            return Ok(match glob.as_literal() {
                Some(name) => vec![self.add_plain(FLOATING, [name].into_iter())],
                None => {
                    let sighting = add_pair(&mut self.sightings);
                    self.name_globs.push((glob, sighting));
                    vec![sighting]
                }
            });
        }
        let mut sightings = vec![self.add_path(b"", pattern)?];
        match path::split_keys(pattern) {
            // A path that dirtop has printed may have brackets or a star that stand for themselves.
            (b"", [b'/', ..] | [b'.', b'/', ..])
                if glob.as_literal().is_none() || pattern.contains(&b'\\') =>
            {
                sightings.push(self.add_plain(ANCHORED, names(&normalise_typed(pattern))))
            }
            (b"", _) => {}
            (_, rest) => {
                let mut respelled = Vec::new();
                path::push_respelled(&mut respelled, pattern);
                sightings.push(self.add_path(path::split_keys(&respelled).0, rest)?)
            }
        }
        Ok(sightings)
    }

    fn add_path(&mut self, keys: &[u8], pattern: &[u8]) -> Result<usize, &'static str> {
        let mut tidy = Vec::new();
        super::push_normalised(&mut tidy, pattern);
        let is_anchored = matches!(pattern, [b'/', ..] | [b'.'] | [b'.', b'/', ..]);
        let tidy = if is_anchored { &tidy[..] } else { &tidy["./".len()..] };
        self.expects_floating_matches |= !is_anchored;
        if let Some(plain) = Glob::parse(tidy)?.as_literal().filter(|_| keys.is_empty()) {
            return Ok(self.add_plain(if is_anchored { ANCHORED } else { FLOATING }, names(plain)));
        }
        let start: &[u8] = if is_anchored || pattern.starts_with(b"*") { b"" } else { b"*/" };
        let glob = Glob::parse(&[start, tidy, b"*"].concat())?;
        let plain_start = glob.literal_start();
        let directory = &plain_start[..plain_start.rfind_byte(b'/').map_or(0, |slash| slash + 1)];
        let (node, sighting) = (self.trie.add(ANCHORED, names(directory)), add_pair(&mut self.sightings));
        self.trie.nodes[node].globs.push(self.path_globs.len());
        self.path_globs.push(PathGlob { glob, keys: keys.into(), sighting });
        Ok(sighting)
    }

    fn add_plain<'a>(&mut self, start: NodeId, names: impl Iterator<Item = &'a [u8]>) -> usize {
        let node = self.trie.add(start, names);
        *self.trie.nodes[node].plain.get_or_insert_with(|| add_pair(&mut self.sightings))
    }

    /// Judges a directory of a list, in its normalised form.
    pub fn judge_directory(&self, dir: &[u8], verdict: &mut Verdict) {
        self.judge(b"", dir, verdict)
    }

    /// Every pattern is tried, even after a match, so that each is known to match.
    fn judge(&self, keys: &[u8], dir: &[u8], verdict: &mut Verdict) {
        let Verdict { is_excluded, open_nodes, open_globs } = verdict;
        *is_excluded = false;
        open_nodes.clear();
        open_nodes.push(ANCHORED);
        open_globs.clone_from(&self.trie.nodes[ANCHORED].globs);
        let matches_anywhere = self.matches_anywhere();
        for (depth, name) in names(dir).enumerate() {
            open_nodes.retain_mut(|node| {
                let Some(child) = self.trie.child(*node, name) else { return false };
                *is_excluded |= self.ends_pattern(child, false);
                open_globs.extend(&self.trie.nodes[child].globs);
                *node = child;
                self.trie.has_children(child)
            });
            if matches_anywhere {
                *is_excluded |= depth > 0 && self.matches_name(name, false);
                open_nodes.push(FLOATING);
            } else if open_nodes.is_empty() {
                break;
            }
        }
        open_globs.retain(|&position| {
            let path_glob = &self.path_globs[position];
            let applies = path_glob.keys.is_empty() || path_glob.keys == keys;
            let is_match = applies && self.matches(path_glob, dir, false);
            *is_excluded |= is_match;
            applies && !is_match
        });
    }

    /// Whether the entry `name` is excluded. `verdict` is on its normalised directory `dir`, which is left as it was.
    #[inline]
    pub fn excludes_entry(&self, dir: &mut Vec<u8>, name: &[u8], is_link: bool, verdict: &Verdict) -> bool {
        if verdict.open_nodes.is_empty() && verdict.open_globs.is_empty() {
            return verdict.is_excluded;
        }
        self.matches_entry(dir, name, is_link, verdict) || verdict.is_excluded
    }

    fn matches_entry(&self, dir: &mut Vec<u8>, name: &[u8], is_link: bool, verdict: &Verdict) -> bool {
        let mut is_match = self.matches_name(name, is_link);
        let children = verdict.open_nodes.iter().filter_map(|&node| self.trie.child(node, name));
        children.for_each(|child| is_match |= self.ends_pattern(child, is_link));
        if !verdict.open_globs.is_empty() {
            let length = dir.len();
            dir.extend_from_slice(name);
            dir.push(b'/');
            verdict
                .open_globs
                .iter()
                .for_each(|&at| is_match |= self.matches(&self.path_globs[at], dir, is_link));
            dir.truncate(length);
        }
        is_match
    }

    /// Whether a directory of dirs, in the canonical spelling and with any keys, is left out,
    /// with all that is in it.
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
        let verdict = &cursor.verdict;
        let matters =
            |&node: &NodeId| node != FLOATING || !verdict.is_excluded || self.expects_floating_matches;
        !verdict.open_globs.is_empty() || verdict.open_nodes.iter().any(matters)
    }

    /// Whether some pattern is not tied to a path from the root.
    pub fn may_match_anywhere(&self) -> bool {
        self.matches_anywhere() || self.expects_floating_matches
    }

    #[inline]
    fn move_to(&self, dir: &[u8], cursor: &mut LastVerdict) {
        if !path::equal(&cursor.spelled, dir) {
            dir.clone_into(&mut cursor.spelled);
            let (keys, rest) = path::split_keys(dir);
            cursor.normalised.clear();
            push_unescaped(&mut cursor.normalised, rest);
            self.judge(keys, &cursor.normalised, &mut cursor.verdict);
        }
    }

    fn matches_name(&self, name: &[u8], is_link: bool) -> bool {
        let matching = self.name_globs.iter().filter(|(glob, _)| glob.matches(name));
        matching.map(|(_, sighting)| self.sightings.mark(sighting + usize::from(is_link))).count() > 0
    }

    fn matches_anywhere(&self) -> bool {
        self.trie.has_children(FLOATING) || !self.name_globs.is_empty()
    }

    #[inline]
    fn ends_pattern(&self, node: NodeId, is_link: bool) -> bool {
        let plain = self.trie.nodes[node].plain;
        plain.inspect(|sighting| self.sightings.mark(sighting + usize::from(is_link))).is_some()
    }

    fn matches(&self, PathGlob { glob, sighting, .. }: &PathGlob, normalised: &[u8], is_link: bool) -> bool {
        glob.matches(normalised).then(|| self.sightings.mark(sighting + usize::from(is_link))).is_some()
    }
}

fn add_pair(sightings: &mut Sightings) -> usize {
    [sightings.add(), sightings.add()][0]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the directory is excluded, whether its file `a b` is, and whether anything inside it could be.
    fn judge(pattern: &str, dir: &str) -> [bool; 3] {
        let (mut exclusions, cursor) = (Exclusions::default(), &mut LastVerdict::default());
        exclusions.compile(pattern.as_bytes()).unwrap();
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
