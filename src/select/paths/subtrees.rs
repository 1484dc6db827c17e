//! The subtrees of `--under` and `--under-from`.

use std::ffi::OsString;

use siphasher::sip::SipHasher24;

use super::sightings::Sightings;
use super::trie::{ANCHORED, NodeId, Trie};
use super::{names, normalise_typed};
use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::io::Input;
use crate::text::escape::{printable, quote};

/// A file may have a million lines, and the first few of those that match nothing show what is wrong.
const MOST_NOTES: usize = 10;

/// A set of directories and files. Threads can share it.
#[derive(Default)]
pub struct Subtrees {
    /// Whether any option gave subtrees. If one did and the set is empty, nothing is selected.
    is_given: bool,
    /// For the node of each member, its position in `members` and its number in `sightings`.
    trie: Trie<Option<usize>>,
    members: Vec<Member>,
    pub sightings: Sightings,
    /// The paths of `--under`, normalised. Their members come first.
    typed: Vec<Vec<u8>>,
    /// The sum of the digests of the paths of `--under-from`, which does not depend on their order.
    digest: Option<u64>,
    /// The members whose last name is blank, each with the start of a message about it.
    blank_names: Vec<(usize, String)>,
}

struct Member {
    node: NodeId,
    may_be_file: bool,
}

/// Where a directory lies among the subtrees.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// Whether it is one of the subtrees, or is inside one.
    pub is_inside: bool,
    /// The directory's own node, if it leads to a member.
    node: Option<NodeId>,
}

impl Place {
    pub fn leads_to_member(self) -> bool {
        self.node.is_some()
    }
}

impl Subtrees {
    /// Adds the directory of `--under`.
    pub fn add_typed(&mut self, text: &[u8]) -> Result<()> {
        if text.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        let normalised = self
            .add(text, || "--under".into())
            .map_err(|why| Error::Usage(format!("--under {}: {why}", quote(text))))?;
        if !self.typed.contains(&normalised) {
            self.typed.push(normalised);
        }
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
            let source = || format!("--under-from: {}", report.place(line.number));
            // The stump of a path names an ancestor, and would select far more than was meant.
            let cut =
                "the last line lacks its newline, so it may have been cut short; if it is whole, add one";
            let normalised = if line.terminated { self.add(line.text(), source) } else { Err(cut) };
            let normalised = normalised
                .map_err(|why| Error::Failed(format!("{}: {why}: {}", source(), quote(line.raw))))?;
            digest = digest.wrapping_add(SipHasher24::new().hash(&normalised));
            Ok(())
        })?;
        self.digest = Some(digest);
        Ok(())
    }

    /// Adds a path that is spelled as in dirs, and gives its normalised form. `source` says where it was typed.
    fn add(
        &mut self,
        text: &[u8],
        source: impl Fn() -> String,
    ) -> std::result::Result<Vec<u8>, &'static str> {
        if !path::split_keys(text).0.is_empty() {
            return Err("a list's paths have no keys; take the key off, and select it with --where");
        }
        if text.contains(&b'\t') || text.contains(&0) {
            return Err("wanted only a path, as dirtop --format paths writes it, with \\x09 for a TAB");
        }
        let (normalised, may_be_file) = (normalise_typed(text), !text.ends_with(b"/"));
        let node = self.trie.add(ANCHORED, names(&normalised));
        let number = *self.trie.value_mut(node).get_or_insert_with(|| {
            self.members.push(Member { node, may_be_file });
            self.sightings.add()
        });
        self.members[number].may_be_file |= may_be_file;
        self.is_given = true;
        if text.ends_with(b" ") && text.trim_ascii_end().ends_with(b"/") {
            self.blank_names.push((number, format!("{}: {}", source(), quote(text))));
        }
        Ok(normalised)
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    /// The directories and files, each with a closing slash, in the spelling of dirs.
    pub fn spelled_paths(&self) -> impl Iterator<Item = Vec<u8>> {
        self.members.iter().map(|member| spelled(&self.trie.path(member.node)))
    }

    /// The length of the longest path of `--under` that a normalised one starts with.
    pub fn typed_length(&self, dir: &[u8]) -> usize {
        self.typed.iter().filter(|typed| dir.starts_with(typed)).map(Vec::len).max().unwrap_or(0)
    }

    pub fn have_all_matched(&self) -> bool {
        self.sightings.marked().count() == self.members.len()
    }

    /// Finds a normalised directory. Without any option, every directory is inside.
    pub fn place_of(&self, dir: &[u8]) -> Place {
        let (mut node, mut is_inside) = (ANCHORED, !self.is_given);
        if is_inside {
            return Place { is_inside, node: None };
        }
        for name in names(dir) {
            let Some(child) = self.trie.child(node, name) else { return Place { is_inside, node: None } };
            if let Some(number) = *self.trie.value(child) {
                self.sightings.mark(number);
                is_inside = true;
            }
            node = child;
        }
        Place { is_inside, node: Some(node) }
    }

    /// Whether the set names this very file, as `dirtop --files` does. `place` is that of its directory.
    /// A directory is not named, but its own entry shows that its path is right, even if it is empty.
    #[inline]
    pub fn name_file(&self, place: Place, name: &[u8], is_directory: bool) -> bool {
        let number = place.node.and_then(|node| *self.trie.value(self.trie.child(node, name)?));
        let number = number.filter(|&number| is_directory || self.members[number].may_be_file);
        number.inspect(|&number| self.sightings.mark(number)).is_some() && !is_directory
    }

    /// Names the paths that no record was under. Call it when the input has ended.
    pub fn report_unmatched(&self, report: &Report) -> Result<()> {
        // Only the list can tell a file whose name is blank from a directory to which an editor has added blanks.
        if let Some((_, source)) =
            self.blank_names.iter().find(|(number, _)| !self.sightings.is_marked(*number))
        {
            return Err(Error::Failed(format!(
                "{source}: blanks follow the last slash, and no file has such a name; take them off"
            )));
        }
        let is_unmatched = |&number: &usize| !self.sightings.is_marked(number);
        let path_of = |number: usize| printable(&spelled(&self.trie.path(self.members[number].node)));
        let typed = Vec::from_iter((0..self.typed.len()).filter(is_unmatched).map(path_of));
        if !typed.is_empty() {
            // A mistyped directory must not look like an empty one.
            let message = format!(
                "no record is under {}; --under takes a whole path, as the list has it",
                typed.join(" or ")
            );
            if self.sightings.marked().next().is_none() {
                return Err(Error::Failed(message));
            }
            report.warn(message);
        }
        let mut unmatched = (self.typed.len()..self.members.len()).filter(is_unmatched);
        for dir in unmatched.by_ref().take(MOST_NOTES).map(path_of) {
            report.note(format_args!(
                "no record is under {dir}; --under-from takes a whole path, as the list has it"
            ));
        }
        if let count @ 1.. = unmatched.count() {
            report.note(format_args!("no record is under {count} more of the paths of --under-from"));
        }
        Ok(())
    }

    /// The options that gave the subtrees, for the scan line.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let typed = self.typed.iter().map(|typed| [b"--under ", &spelled(typed)[..]].concat());
        typed.chain(self.digest.map(|digest| format!("--under-from {digest:016x}").into_bytes()))
    }
}

fn spelled(normalised: &[u8]) -> Vec<u8> {
    let mut spelled = Vec::new();
    path::push_spelled(&mut spelled, normalised);
    spelled
}
