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
    /// Whether any path was written without a closing slash, and so may name a file.
    may_name_files: bool,
    /// The paths of `--under`, in the spelling of dirs.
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

impl Subtrees {
    /// Adds the directory of `--under`.
    pub fn add_typed(&mut self, text: &[u8]) -> Result<()> {
        if text.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        let normalised = self
            .add(text, || "--under".into())
            .map_err(|why| Error::Usage(format!("--under {}: {why}", quote(text))))?;
        self.typed.push(spelled(&normalised));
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
        self.may_name_files |= may_be_file;
        self.is_given = true;
        if text.ends_with(b" ") && text.trim_ascii_end().ends_with(b"/") {
            self.blank_names.push((number, format!("{}: {}", source(), quote(text))));
        }
        Ok(normalised)
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub fn may_name_files(&self) -> bool {
        self.may_name_files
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
    #[inline]
    pub fn name_file(&self, place: Place, name: &[u8]) -> bool {
        let number = place.node.and_then(|node| *self.trie.value(self.trie.child(node, name)?));
        let number = number.filter(|&number| self.members[number].may_be_file);
        number.inspect(|&number| self.sightings.mark(number)).is_some()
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
        let mut unmatched = (0..self.members.len()).filter(|&number| !self.sightings.is_marked(number));
        let option = if self.digest.is_some() { "--under-from" } else { "--under" };
        for number in unmatched.by_ref().take(MOST_NOTES.max(self.typed.len())) {
            let dir = printable(&spelled(&self.trie.path(self.members[number].node)));
            report.note(format_args!(
                "no record is under {dir}; {option} takes a whole path, as the list has it"
            ));
        }
        if let count @ 1.. = unmatched.count() {
            report.note(format_args!("no record is under {count} more of the paths of --under-from"));
        }
        Ok(())
    }

    /// The options that gave the subtrees, for the scan line.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let typed = self.typed.iter().map(|typed| [b"--under ", &typed[..]].concat());
        typed.chain(self.digest.map(|digest| format!("--under-from {digest:016x}").into_bytes()))
    }
}

fn spelled(normalised: &[u8]) -> Vec<u8> {
    let mut spelled = Vec::new();
    path::push_spelled(&mut spelled, normalised);
    spelled
}
