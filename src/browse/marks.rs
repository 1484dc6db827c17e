//! The paths that the user has marked, to be printed at the end.

use std::collections::BTreeMap;

use super::question::Filter;
use crate::dirs::{Totals, path};

/// All that a marked path holds. No filter applies, since a command that is given the path acts on all of it.
#[derive(Clone, Default)]
pub struct MarkedContents {
    pub sums: Totals,
    /// A clause on what the path holds that the screen did not show, if there is any such thing.
    pub surprise: Option<String>,
}

pub struct MarkedPath {
    /// The filters of the screen on which the path was marked.
    pub filters: Vec<Filter>,
    /// `None` until the scan has been asked what the path holds.
    pub contents: Option<MarkedContents>,
}

#[derive(Default)]
pub struct Marks(BTreeMap<Vec<u8>, MarkedPath>);

impl Marks {
    pub fn toggle(&mut self, path: Vec<u8>, mark: MarkedPath) {
        if self.0.remove(&path).is_none() {
            self.0.insert(path, mark);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &[u8]) -> bool {
        self.0.contains_key(path)
    }

    /// Whether a directory above the path is marked.
    pub fn has_one_above(&self, path: &[u8]) -> bool {
        path::frame_ends(path, 0).any(|end| end < path.len() && self.has(&path[..end]))
    }

    /// Whether something inside the directory is marked.
    pub fn has_one_inside(&self, directory: &[u8]) -> bool {
        let mut later =
            self.0.range(directory.to_vec()..).map(|(path, _)| path).filter(|path| *path != directory);
        directory.ends_with(b"/") && later.next().is_some_and(|path| path.starts_with(directory))
    }

    /// The marks that are not inside another, in the order of their paths. Only these count and are printed.
    pub fn outermost(&self) -> impl Iterator<Item = (&[u8], &MarkedPath)> {
        self.0.iter().map(|(path, mark)| (&path[..], mark)).filter(|(path, _)| !self.has_one_above(path))
    }

    /// A mark whose contents are not known yet.
    pub fn unmeasured(&self) -> Option<(&[u8], &MarkedPath)> {
        self.outermost().find(|(_, mark)| mark.contents.is_none())
    }

    pub fn set_contents(&mut self, path: &[u8], contents: MarkedContents) {
        self.0.get_mut(path).into_iter().for_each(|mark| mark.contents = Some(contents.clone()));
    }

    pub fn total(&self) -> Totals {
        let measured = || self.outermost().filter_map(|(_, mark)| mark.contents.as_ref());
        std::array::from_fn(|column| measured().map(|contents| contents.sums[column]).sum())
    }

    pub fn surprises(&self) -> impl Iterator<Item = (&[u8], &str)> {
        self.outermost().filter_map(|(path, mark)| Some((path, mark.contents.as_ref()?.surprise.as_deref()?)))
    }
}
