//! The subtrees of `--under` and `--under-from`. A look-up takes one probe for each ancestor, however
//! many subtrees there are.

use std::ffi::OsString;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hashbrown::{DefaultHashBuilder, HashTable};
use siphasher::sip::SipHasher24;

use crate::dirs::path;
use crate::filter::escape::{printable, push_unescaped, quote};
use crate::filter::{Error, Input, Report, Result};

/// A set of paths, each in the form that [`push_normalised`] gives.
#[derive(Default)]
pub struct Subtrees {
    /// Whether any option gave subtrees. If one did and the set is empty, nothing is selected.
    is_given: bool,
    /// All the paths, back to back.
    bytes: Vec<u8>,
    table: HashTable<Member>,
    hasher: DefaultHashBuilder,
    /// Whether any path has this length. A look-up skips the ancestors of other lengths.
    has_length: Vec<bool>,
    /// Whether any path was written without a closing slash, and so may name a file.
    may_name_files: bool,
    /// The paths of `--under`. They are few, and one that nothing is under is probably mistyped.
    typed: Vec<Typed>,
    /// The sum of the digests of the paths of `--under-from`, which does not depend on their order.
    digest: Option<u64>,
}

/// One path of the set.
struct Member {
    /// Where its path is in `bytes`.
    span: Range<usize>,
    hash: u64,
    may_be_file: bool,
}

/// A path of `--under`.
struct Typed {
    span: Range<usize>,
    spelled: Vec<u8>,
    is_matched: AtomicBool,
}

impl Subtrees {
    /// Adds the directory of `--under`.
    pub fn add_typed(&mut self, text: &[u8]) -> Result<()> {
        if text.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        let span = self.add(text).map_err(|why| Error::Usage(format!("--under {}: {why}", quote(text))))?;
        let mut spelled = Vec::new();
        path::push_spelled(&mut spelled, &self.bytes[span.clone()]);
        self.typed.push(Typed { span, spelled, is_matched: AtomicBool::new(false) });
        Ok(())
    }

    /// Adds the paths in the file of `--under-from`.
    pub fn add_from(&mut self, file: OsString, report: &Report) -> Result<()> {
        self.is_given = true;
        let mut digest = self.digest.unwrap_or(0);
        Input::open(vec![file], report)?.for_each_line(|line| {
            if report.take_comment(line.text(), line.number) {
                return Ok(());
            }
            // The stump of a path names an ancestor, and would select far more than was meant.
            let cut =
                "the last line lacks its newline, so it may have been cut short; if it is whole, add one";
            let span = if line.terminated { self.add(line.text()) } else { Err(cut) };
            let span = span.map_err(|why| {
                Error::Failed(format!(
                    "--under-from: {}: {why}: {}",
                    report.place(line.number),
                    quote(line.raw)
                ))
            })?;
            digest = digest.wrapping_add(SipHasher24::new().hash(&self.bytes[span]));
            Ok(())
        })?;
        self.digest = Some(digest);
        Ok(())
    }

    /// Adds a path that is spelled as in dirs, and says where it is in `bytes`.
    fn add(&mut self, text: &[u8]) -> std::result::Result<Range<usize>, &'static str> {
        if !path::split_keys(text).0.is_empty() {
            return Err("a list's paths have no keys; take the key off, and select it with --where");
        }
        if text.contains(&b'\t') || text.contains(&0) {
            return Err("wanted only a path, as dirtop --format paths writes it, with \\x09 for a TAB");
        }
        // It may be a file whose name is blank, or a directory to which an editor has added blanks.
        if text.ends_with(b" ") && text.trim_ascii_end().ends_with(b"/") {
            return Err("blanks follow the last slash; take them off, or write a blank name with \\x20");
        }
        let (start, mut raw) = (self.bytes.len(), Vec::with_capacity(text.len()));
        push_unescaped(&mut raw, text);
        push_normalised(&mut self.bytes, &raw);
        let (span, may_be_file) = (start..self.bytes.len(), !text.ends_with(b"/"));
        let (path, bytes) = (&self.bytes[span.clone()], &self.bytes);
        let hash = self.ancestor_hashes(path).last().map_or(0, |(_, hash)| hash);
        let entry = self.table.entry(hash, |other| bytes[other.span.clone()] == *path, |other| other.hash);
        entry.or_insert(Member { span: span.clone(), hash, may_be_file }).get_mut().may_be_file |=
            may_be_file;
        self.has_length.resize(self.has_length.len().max(span.len() + 1), false);
        (self.has_length[span.len()], self.is_given) = (true, true);
        self.may_name_files |= may_be_file;
        Ok(span)
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub fn may_name_files(&self) -> bool {
        self.may_name_files
    }

    /// Each ancestor of a normalised directory, from the root to the directory itself, with its hash.
    /// Each hash continues the one before, so that the work is linear in the path's length.
    fn ancestor_hashes<'a>(&self, dir: &'a [u8]) -> impl Iterator<Item = (&'a [u8], u64)> + use<'a> {
        let (mut hasher, mut length) = (self.hasher.build_hasher(), 0);
        path::frames(dir).map(move |frame| {
            hasher.write(frame);
            length += frame.len();
            (&dir[..length], hasher.finish())
        })
    }

    fn find(&self, path: &[u8], hash: u64) -> Option<&Member> {
        self.has_length.get(path.len()).filter(|&&has_length| has_length)?;
        self.table.find(hash, |member| member.hash == hash && self.bytes[member.span.clone()] == *path)
    }

    /// Whether a normalised directory is one of the subtrees, or is inside one.
    pub fn contain(&self, dir: &[u8]) -> bool {
        let mut ancestors = self.ancestor_hashes(&dir[..dir.len().min(self.has_length.len())]);
        let is_inside = ancestors.any(|(ancestor, hash)| self.find(ancestor, hash).is_some());
        is_inside && self.note_match(dir)
    }

    /// Whether the set names this very file, as `dirtop --files` does. `file` is normalised like a directory.
    pub fn name_file(&self, file: &[u8]) -> bool {
        let hash = self.has_length.get(file.len()).and_then(|_| self.ancestor_hashes(file).last());
        let member = hash.and_then(|(_, hash)| self.find(file, hash));
        member.is_some_and(|member| member.may_be_file) && self.note_match(file)
    }

    /// Remembers which typed paths `path` is under, and gives true.
    fn note_match(&self, path: &[u8]) -> bool {
        let unmatched = self.typed.iter().filter(|typed| !typed.is_matched.load(Relaxed));
        let matched = unmatched.filter(|typed| path.starts_with(&self.bytes[typed.span.clone()]));
        matched.for_each(|typed| typed.is_matched.store(true, Relaxed));
        true
    }

    /// The paths of `--under` that no entry was under, for a message.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        self.typed
            .iter()
            .filter(|typed| !typed.is_matched.load(Relaxed))
            .map(|typed| printable(&typed.spelled))
    }

    /// The options that gave the subtrees, for the scan line.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let typed = self.typed.iter().map(|typed| [b"--under ", &typed.spelled[..]].concat());
        typed.chain(self.digest.map(|digest| format!("--under-from {digest:016x}").into_bytes()))
    }
}

/// Appends a directory's raw path in a form that can be compared: `/` or `./`, and then each name and a slash.
pub fn push_normalised(out: &mut Vec<u8>, raw: &[u8]) {
    if raw.starts_with(b"/") && raw.ends_with(b"/") && path::is_simple_ascii(raw) {
        return out.extend_from_slice(raw);
    }
    out.extend_from_slice(if raw.starts_with(b"/") { b"/" } else { b"./" });
    for name in raw.split(|&byte| byte == b'/').filter(|name| !matches!(name, [] | [b'.'])) {
        out.extend_from_slice(name);
        out.push(b'/');
    }
}
