//! `--under` and `--under-from`: the subtrees to keep, of a scan or of a list.

use std::ffi::OsString;

use siphasher::sip::SipHasher24;

use super::criteria::InputKind;
use super::paths::Sightings;
use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::io::Input;
use crate::text::escape::{printable, push_escaped, quote};

/// A file may have a million lines, and the first few of those that match nothing show what is wrong.
const MOST_NOTES: usize = 10;

/// A set of directories and files. Threads can share it. All paths here are spelled as in dirs, with a closing slash.
#[derive(Default)]
pub struct Under {
    /// Without any option everything is kept, but an empty file of paths keeps nothing.
    is_given: bool,
    /// They are sorted, so that those beneath a directory are together.
    members: Vec<Member>,
    /// A member without keys matches under any keys.
    has_keys: bool,
    /// Which members have matched, by their position.
    pub sightings: Sightings,
    /// The sum of the digests of the paths of `--under-from`, which does not depend on their order.
    digest: Option<u64>,
}

struct Member {
    path: Vec<u8>,
    /// The position of the nearest member above it.
    outer: Option<usize>,
    may_be_file: bool,
    /// Whether `--under` named it, and not only a file.
    is_typed: bool,
    /// If its last name is blank, the start of a message about that.
    blank_name: Option<String>,
}

/// How much of a subtree is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Nothing,
    Some,
    All,
}

/// Where a directory of a list lies among the members.
#[derive(Clone, Copy, Default)]
pub struct Standpoint {
    /// Whether it is a member, or is inside one.
    pub is_inside: bool,
    /// The first position and the end of the members beneath it, and the length of its path.
    beneath: (usize, usize),
    length: usize,
}

impl Standpoint {
    pub fn leads_to_member(self) -> bool {
        self.beneath.0 < self.beneath.1
    }
}

impl Under {
    /// Adds a directory of `--under`, for a scan.
    pub fn add(&mut self, text: &[u8]) -> Result<()> {
        if text.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        self.push(text, || "--under".into()).is_typed = true;
        self.sort();
        Ok(())
    }

    /// The same for a list, where it may be a file too.
    pub fn add_for_list(&mut self, text: &[u8]) -> Result<()> {
        check_for_list(text).map_err(|why| Error::Usage(format!("--under {}: {why}", quote(text))))?;
        self.add(text)
    }

    /// Adds the paths in the file of `--under-from`.
    pub fn add_from(&mut self, file: OsString, report: &Report) -> Result<()> {
        let mut digest = self.digest.unwrap_or(0);
        Input::open(vec![file], report)?.for_each_line(|line| {
            if report.take_comment(line.text(), line.number) {
                return Ok(());
            }
            let source = || format!("--under-from: {}", report.place(line.number));
            // The stump of a path names an ancestor, and would select far more than was meant.
            let cut =
                "the last line lacks its newline, so it may have been cut short; if it is whole, add one";
            let checked = if line.terminated { check_for_list(line.text()) } else { Err(cut) };
            checked.map_err(|why| Error::Failed(format!("{}: {why}: {}", source(), quote(line.raw))))?;
            digest = digest.wrapping_add(SipHasher24::new().hash(&self.push(line.text(), source).path));
            Ok(())
        })?;
        self.digest = Some(digest);
        self.sort();
        Ok(())
    }

    /// `source` says where the path was typed. Call [`Under::sort`] afterwards.
    fn push(&mut self, text: &[u8], source: impl Fn() -> String) -> &mut Member {
        let mut path = Vec::new();
        path::push_respelled(&mut path, text);
        self.has_keys |= !path::split_keys(&path).0.is_empty();
        let is_blank = text.ends_with(b" ") && text.trim_ascii_end().ends_with(b"/");
        let blank_name = is_blank.then(|| format!("{}: {}", source(), quote(text)));
        let may_be_file = !text.ends_with(b"/");
        self.members.push(Member { path, outer: None, may_be_file, is_typed: false, blank_name });
        self.members.last_mut().expect("it was just pushed")
    }

    fn sort(&mut self) {
        self.members.sort_by(|a, b| a.path.cmp(&b.path));
        self.members.dedup_by(|copy, kept| {
            let is_copy = copy.path == kept.path;
            kept.may_be_file |= is_copy && copy.may_be_file;
            kept.is_typed |= is_copy && copy.is_typed;
            is_copy
        });
        for at in 0..self.members.len() {
            let outer = self.holders_before(at, &self.members[at].path).next();
            self.members[at].outer = outer;
        }
        (self.is_given, self.sightings) = (true, Sightings::of(self.members.len()));
    }

    /// The position of the first member that sorts after `path`.
    #[inline]
    fn after(&self, path: &[u8]) -> usize {
        self.members.partition_point(|member| &member.path[..] <= path)
    }

    /// The members that `path` starts with, the deepest first. `end` is [`Under::after`] it. All that sorts between a
    /// directory and a path beneath it is beneath it too, so the member before `end` leads to each of them.
    #[inline]
    fn holders_before(&self, end: usize, path: &[u8]) -> impl Iterator<Item = usize> {
        std::iter::successors(end.checked_sub(1), |&at| self.members[at].outer)
            .filter(move |&at| path.starts_with(&self.members[at].path))
    }

    /// The spellings under which a path of a scan can match: without its keys, and with them.
    #[inline]
    fn spellings<'p>(&self, path: &'p [u8]) -> impl Iterator<Item = &'p [u8]> + use<'p> {
        [Some(path::split_keys(path).1), self.has_keys.then_some(path)].into_iter().flatten()
    }

    #[inline]
    fn holders(&self, path: &[u8]) -> impl Iterator<Item = usize> {
        self.spellings(path).flat_map(|path| self.holders_before(self.after(path), path))
    }

    /// The members beneath a directory, each with what its path has after the directory's.
    fn beneath(&self, directory: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        self.spellings(directory).flat_map(move |directory| {
            (self.after(directory)..self.members.len())
                .map_while(move |at| Some((at, self.members[at].path.strip_prefix(directory)?)))
        })
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.members.iter().map(|member| &member.path[..])
    }

    /// Whether a directory is a member or is beneath one. Those members have then matched.
    #[inline(always)]
    pub fn keeps(&self, path: &[u8]) -> bool {
        !self.is_given || self.mark_holders(path)
    }

    fn mark_holders(&self, path: &[u8]) -> bool {
        self.holders(path).map(|at| self.sightings.mark(at)).count() > 0
    }

    pub(crate) fn reach(&self, directory: &[u8]) -> Reach {
        if !self.is_given || self.holders(directory).next().is_some() {
            Reach::All
        } else if self.beneath(directory).next().is_some() {
            Reach::Some
        } else {
            Reach::Nothing
        }
    }

    /// Whether a member that no line has matched so far is beneath this directory.
    pub(crate) fn leads_on_from(&self, directory: &[u8]) -> bool {
        self.beneath(directory).any(|(at, _)| !self.sightings.is_marked(at))
    }

    /// Whether a member is in a child of `parent` whose name is from `first` up to `last`.
    pub(crate) fn leads_into(&self, parent: &[u8], first: &[u8], last: Option<&[u8]>) -> bool {
        let mut children = self.beneath(parent).filter_map(|(_, rest)| path::frames(rest).next());
        // A root may have any keys.
        parent.is_empty() || children.any(|child| first <= child && last.is_none_or(|last| child <= last))
    }

    /// Finds a directory of a list, from its raw path.
    pub fn place_of(&self, raw: &[u8]) -> Standpoint {
        if !self.is_given {
            return Standpoint { is_inside: true, ..Standpoint::default() };
        }
        let mut spelled = Vec::new();
        let is_spelled = raw.starts_with(b"/") && path::is_spelled(raw);
        (!is_spelled).then(|| path::push_spelled(&mut spelled, raw));
        let dir = if is_spelled { raw } else { &spelled };
        let first = self.after(dir);
        let count = self.members[first..].partition_point(|member| member.path.starts_with(dir));
        Standpoint { is_inside: self.mark_holders(dir), beneath: (first, first + count), length: dir.len() }
    }

    /// Whether the set names this very file, as `dirtop --files` does. `place` is that of its directory.
    /// A directory is not named, but its own entry shows that its path is right, even if it is empty.
    #[inline]
    pub fn name_file(&self, place: Standpoint, raw_name: &[u8], is_directory: bool) -> bool {
        if !place.leads_to_member() {
            return false;
        }
        let ((first, end), mut name) = (place.beneath, Vec::with_capacity(raw_name.len() + 1));
        push_escaped(&mut name, raw_name, b"\\");
        name.push(b'/');
        let found =
            self.members[first..end].binary_search_by(|member| member.path[place.length..].cmp(&name));
        let found =
            found.ok().map(|at| first + at).filter(|&at| is_directory || self.members[at].may_be_file);
        found.inspect(|&at| self.sightings.mark(at)).is_some() && !is_directory
    }

    /// The length of the longest path of `--under` that this one starts with.
    pub fn typed_length(&self, path: &[u8]) -> usize {
        let mut holders = self.holders(path).map(|at| &self.members[at]);
        holders.find(|member| member.is_typed).map_or(0, |member| member.path.len())
    }

    pub fn have_all_matched(&self) -> bool {
        self.sightings.marked().count() == self.members.len()
    }

    /// Whether there are members, and nothing that was read is under any of them.
    pub fn has_missed_all(&self) -> bool {
        !self.members.is_empty() && self.sightings.marked().next().is_none()
    }

    /// Names the members that have not matched, once the input has ended. A mistyped directory must not look like an
    /// empty one.
    pub fn report_unmatched(&self, input: InputKind, report: &Report) -> Result<()> {
        let unmatched = self.members.iter().enumerate().filter(|&(at, _)| !self.sightings.is_marked(at));
        let (typed, listed): (Vec<_>, Vec<_>) = unmatched.map(|it| it.1).partition(|member| member.is_typed);
        // Only the input can tell a name that is blank from a directory to which an editor has added blanks.
        if let Some(source) = typed.iter().chain(&listed).find_map(|member| member.blank_name.as_ref()) {
            return Err(Error::Failed(format!(
                "{source}: blanks follow the last slash, and no file has such a name; take them off"
            )));
        }
        let (nothing, reminder) = match input {
            InputKind::List => ("no record", ""),
            InputKind::Dirs => ("no directory", " (a directory that holds nothing has no line)"),
        };
        let message = |paths: &[&Member], flag| {
            let paths = Vec::from_iter(paths.iter().map(|member| printable(&member.path))).join(" or ");
            format!("{nothing} is under {paths}; {flag} takes a whole path, as the input spells it{reminder}")
        };
        match typed.is_empty() {
            true => {}
            false if self.has_missed_all() => return Err(Error::Failed(message(&typed, "--under"))),
            false => report.warn(message(&typed, "--under")),
        }
        listed.chunks(1).take(MOST_NOTES).for_each(|one| report.note(message(one, "--under-from")));
        if let count @ 1.. = listed.len().saturating_sub(MOST_NOTES) {
            report.note(format_args!("{nothing} is under {count} more of the paths of --under-from"));
        }
        Ok(())
    }

    /// The options, for the scan line.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let typed = self.members.iter().filter(|member| member.is_typed);
        let typed = typed.map(|member| [b"--under ", &member.path[..]].concat());
        typed.chain(self.digest.map(|digest| format!("--under-from {digest:016x}").into_bytes()))
    }
}

fn check_for_list(text: &[u8]) -> std::result::Result<(), &'static str> {
    if !path::split_keys(text).0.is_empty() {
        Err("a list's paths have no keys; take the key off, and select it with --where")
    } else if text.contains(&b'\t') || text.contains(&0) {
        Err("wanted only a path, as dirtop --format paths writes it, with \\x09 for a TAB")
    } else {
        Ok(())
    }
}
