//! `--under`: the subtrees to keep.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::text::escape::quote;

/// The directories that `--under` named. With none, everything is kept. Threads can share it.
#[derive(Default)]
pub struct Under(Vec<Subtree>);

struct Subtree {
    path: Vec<u8>,
    /// A directory without keys matches under any keys.
    has_keys: bool,
    has_matched: AtomicBool,
}

/// How much of a subtree `--under` keeps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Nothing,
    Some,
    All,
}

impl Subtree {
    /// A path, without its keys unless this directory has keys too.
    fn comparable<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        if self.has_keys { path } else { path::split_keys(path).1 }
    }

    /// What this directory's path has after that of an ancestor.
    fn beneath(&self, ancestor: &[u8]) -> Option<&[u8]> {
        self.path.strip_prefix(self.comparable(ancestor)).filter(|rest| !rest.is_empty())
    }
}

impl Under {
    pub fn add(&mut self, dir: &[u8]) -> Result<()> {
        if dir.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        let mut path = Vec::new();
        path::push_respelled(&mut path, dir);
        let has_keys = !path::split_keys(&path).0.is_empty();
        self.0.push(Subtree { path, has_keys, has_matched: AtomicBool::new(false) });
        Ok(())
    }

    /// Whether `path` is one of the directories or is beneath one.
    #[inline(always)]
    pub fn keeps(&self, path: &[u8]) -> bool {
        self.0.is_empty() || self.has_match(path)
    }

    fn has_match(&self, path: &[u8]) -> bool {
        let after_keys = path::split_keys(path).1;
        let mut is_kept = false;
        for subtree in &self.0 {
            if (if subtree.has_keys { path } else { after_keys }).starts_with(&subtree.path) {
                is_kept = true;
                // Reading first keeps the threads from taking the cache line from each other.
                if !subtree.has_matched.load(Relaxed) {
                    subtree.has_matched.store(true, Relaxed);
                }
            }
        }
        is_kept
    }

    pub(crate) fn reach(&self, directory: &[u8]) -> Reach {
        if self.0.is_empty()
            || self.0.iter().any(|subtree| subtree.comparable(directory).starts_with(&subtree.path))
        {
            Reach::All
        } else if self.0.iter().any(|subtree| subtree.beneath(directory).is_some()) {
            Reach::Some
        } else {
            Reach::Nothing
        }
    }

    /// Whether a directory that no line has matched so far is beneath this one.
    pub(crate) fn leads_on_from(&self, directory: &[u8]) -> bool {
        self.0
            .iter()
            .any(|subtree| !subtree.has_matched.load(Relaxed) && subtree.beneath(directory).is_some())
    }

    /// Whether one of the directories is in a child of `parent` whose name is from `first` up to `last`.
    pub(crate) fn leads_into(&self, parent: &[u8], first: &[u8], last: Option<&[u8]>) -> bool {
        let mut children = self.0.iter().filter_map(|subtree| path::frames(subtree.beneath(parent)?).next());
        // A root may have any keys.
        parent.is_empty() || children.any(|child| first <= child && last.is_none_or(|last| child <= last))
    }

    /// The directories, in the spelling of dirs.
    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|subtree| &subtree.path[..])
    }

    /// Whether there are directories, and no line that was read is under any of them.
    pub fn has_missed_all(&self) -> bool {
        !self.0.is_empty() && !self.0.iter().any(|subtree| subtree.has_matched.load(Relaxed))
    }

    /// A mistyped directory must not look like an empty one.
    pub(crate) fn check_matched(&self, report: &Report) -> Result<()> {
        let missed = self.0.iter().filter(|subtree| !subtree.has_matched.load(Relaxed));
        let missed: Vec<String> = missed.map(|subtree| quote(&subtree.path)).collect();
        if missed.is_empty() {
            return Ok(());
        }
        let message = format!(
            "no directory is under {}; give --under a whole path, as the input spells it \
             (a directory that holds nothing has no line)",
            missed.join(" or ")
        );
        if missed.len() == self.0.len() {
            return Err(Error::Failed(message));
        }
        report.warn(message);
        Ok(())
    }
}
