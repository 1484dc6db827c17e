//! A directory that the walk has entered and not yet finished.
//!
//! It is reached only from its parent's descriptor, one name at a time. So no path is too long, and a user who
//! swaps a directory for a symlink cannot lead the walk out of the tree.

use std::ffi::CString;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::io::{Errno, Result};

use super::descriptors::Descriptors;
use super::status::{DeviceAndInode, Status, means_vanished, open_directory};
use super::tops::Top;
use crate::cli::{MAX_DEPTH, MAX_LINE};
use crate::files::SHORTENED;

/// The rest of a line is for a name, and for the fields of a record or the tags of dirs.
const LONGEST_PATH: usize = MAX_LINE - (64 << 10);

/// How much of a line the path of a directory takes.
#[derive(Clone)]
enum Fit {
    /// `length` allows for the escapes of any format.
    Whole { depth: usize, length: usize },
    /// It is too deep or too long, so all that is in it gets this path.
    Shortened(Arc<[u8]>),
}

/// The directory's tasks and subdirectories share this, and its descriptor is closed when the last of them is done.
pub struct WalkedDirectory<'w> {
    pub top: &'w Top,
    parent: Option<Arc<WalkedDirectory<'w>>>,
    /// The name, or for a top the whole path. A path in every directory would make memory grow as depth squared.
    name: CString,
    id: DeviceAndInode,
    fit: Fit,
    /// Whether the list says already that something in it was left out.
    pub has_left_out_entry: AtomicBool,
    pub serial: u64,
    descriptors: &'w Descriptors,
}

impl<'w> WalkedDirectory<'w> {
    pub fn new(
        top: &'w Top,
        parent: Option<Arc<Self>>,
        name: CString,
        id: DeviceAndInode,
        descriptors: &'w Descriptors,
    ) -> Arc<Self> {
        let fit = match &parent {
            Some(parent) => parent.fit_of(name.as_bytes()),
            None => {
                let names = name.as_bytes().split(|&byte| byte == b'/').filter(|name| !name.is_empty());
                Fit::Whole { depth: names.count(), length: longest_spelling(name.as_bytes()) }
            }
        };
        let (has_left_out_entry, serial) = (AtomicBool::new(false), descriptors.new_serial());
        Arc::new(WalkedDirectory { top, parent, name, id, fit, has_left_out_entry, serial, descriptors })
    }

    fn fit_of(&self, name: &[u8]) -> Fit {
        match self.fit {
            Fit::Whole { depth, length } if self.has_room_for(name) => {
                Fit::Whole { depth: depth + 1, length: length + longest_spelling(name) }
            }
            Fit::Whole { .. } => {
                let mut path = Vec::new();
                self.write_path(&mut path);
                path.pop();
                Fit::Shortened([&path, SHORTENED].concat().into())
            }
            Fit::Shortened(_) => self.fit.clone(),
        }
    }

    /// Whether a subdirectory of this name has a path that the other tools can read.
    pub fn has_room_for(&self, name: &[u8]) -> bool {
        matches!(self.fit, Fit::Whole { depth, length }
            if depth < MAX_DEPTH && length + longest_spelling(name) <= LONGEST_PATH)
    }

    pub fn is_shortened(&self) -> bool {
        matches!(self.fit, Fit::Shortened(_))
    }

    /// This directory, its parent, and so on up to the top.
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |directory| directory.parent.as_deref())
    }

    /// This directory or the ancestor that has this id. The search is bounded, lest the time grow as depth squared.
    pub fn ancestor_with(&self, id: DeviceAndInode) -> Option<&Self> {
        self.lineage().take(MAX_DEPTH).find(|directory| directory.id == id)
    }

    /// Appends an entry's name to what [`WalkedDirectory::write_path`] has written.
    pub fn push_name(&self, path: &mut Vec<u8>, name: &[u8]) {
        if !self.is_shortened() {
            path.extend_from_slice(name);
        }
    }

    /// Replaces the contents of `path` with the absolute path, ending in a slash, or else with the shortened one.
    pub fn write_path(&self, path: &mut Vec<u8>) {
        path.clear();
        if let Fit::Shortened(shortened) = &self.fit {
            return path.extend_from_slice(shortened);
        }
        // Of all names, only that of the root ends in a slash.
        let names = || self.lineage().map(|directory| directory.name.as_bytes()).filter(|&name| name != b"/");
        let length = names().map(|name| name.len() + 1).sum::<usize>() + usize::from(self.top.is_root());
        path.resize(length, b'/');
        let mut end = length;
        for name in names() {
            end -= name.len() + 1;
            path[end..][..name.len()].copy_from_slice(name);
        }
    }

    /// Takes the descriptor from the cache, or else opens the directory again from its nearest open ancestor.
    pub fn descriptor(&self) -> Result<Arc<OwnedFd>> {
        let (mut closed, mut descriptor) = (Vec::new(), None);
        for directory in self.lineage() {
            descriptor = self.descriptors.cached(directory.serial);
            if descriptor.is_some() {
                break;
            }
            closed.push(directory);
        }
        for directory in closed.into_iter().rev() {
            let parent = descriptor.as_deref().map_or(rustix::fs::CWD, OwnedFd::as_fd);
            let (opened, status) = open_directory(parent, &directory.name)?;
            if status.id() != directory.id {
                return Err(Errno::NOENT);
            }
            descriptor = Some(self.descriptors.keep(directory.serial, opened));
        }
        Ok(descriptor.expect("it was cached, or has been opened"))
    }

    /// Whether an error within this directory only means that something was removed during the walk.
    pub fn excuses(&self, errno: Errno) -> bool {
        if errno != Errno::STALE {
            return means_vanished(errno);
        }
        // NFS says this of a directory that another client has removed. But GPFS and NFS also say it of every
        // file when the whole mount is lost, and that must not pass for an empty file system.
        for directory in self.lineage() {
            let Some(parent) = &directory.parent else { break };
            match parent.descriptor().and_then(|parent| Status::of_entry(parent.as_fd(), &directory.name)) {
                Ok(status) => return status.id() != directory.id,
                Err(Errno::STALE) => {}
                Err(errno) => return means_vanished(errno),
            }
        }
        false
    }
}

/// The most bytes that a name and its slash take in a list or in dirs, where any odd byte may become `\xhh`.
fn longest_spelling(name: &[u8]) -> usize {
    1 + name.len() + 3 * name.iter().filter(|&&byte| !byte.is_ascii_graphic() || byte == b'\\').count()
}

impl Drop for WalkedDirectory<'_> {
    /// Frees the ancestors in a loop, since recursion would overflow the stack in a deep tree.
    fn drop(&mut self) {
        self.descriptors.close(self.serial);
        let mut parent = self.parent.take();
        while let Some(mut unshared) = parent.and_then(Arc::into_inner) {
            parent = unshared.parent.take();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dirs::path::{past_limits, push_spelled};

    #[test]
    fn a_path_is_shortened_to_an_ancestor_that_nearly_fills_a_line_of_dirs() {
        let (top, descriptors) = (Top::resolve("/".as_ref()).unwrap(), Descriptors::with_capacity(0));
        let mut directory = WalkedDirectory::new(&top, None, top.path.clone(), top.status.id(), &descriptors);
        for _ in 0..2000 {
            let name = CString::new([1; 255]).unwrap();
            directory = WalkedDirectory::new(&top, Some(directory), name, top.status.id(), &descriptors);
        }
        let (mut path, mut spelled) = (Vec::new(), Vec::new());
        directory.write_path(&mut path);
        directory.push_name(&mut path, b"file");
        push_spelled(&mut spelled, path.strip_suffix(SHORTENED).unwrap());
        assert!(past_limits(&spelled).is_none() && spelled.len() > MAX_LINE / 10 * 9);
    }
}
