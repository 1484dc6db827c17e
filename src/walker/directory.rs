//! A directory that the walk has entered and not yet finished.
//!
//! It is reached only from its parent's descriptor, one name at a time. So no path is too long, and a user who
//! swaps a directory for a symlink cannot lead the walk out of the tree.

use std::ffi::CString;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use rustix::io::{Errno, Result};

use super::descriptors::Descriptors;
use super::status::{FileId, Status, means_vanished, open_directory};
use super::tops::Top;

/// The directory's tasks and subdirectories share this, and its descriptor is closed when the last of them is done.
pub struct Directory<'w> {
    pub top: &'w Top,
    parent: Option<Arc<Directory<'w>>>,
    /// The name, or for a top the whole path. A path in every directory would make memory grow as depth squared.
    name: CString,
    id: FileId,
    pub serial: u64,
    descriptors: &'w Descriptors,
}

impl<'w> Directory<'w> {
    pub fn new(
        top: &'w Top,
        parent: Option<Arc<Self>>,
        name: CString,
        id: FileId,
        descriptors: &'w Descriptors,
    ) -> Arc<Self> {
        Arc::new(Directory { top, parent, name, id, serial: descriptors.new_serial(), descriptors })
    }

    /// This directory, its parent, and so on up to the top.
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |directory| directory.parent.as_deref())
    }

    /// Whether entering `id` from here would go round a loop.
    pub fn is_within(&self, id: FileId) -> bool {
        self.lineage().any(|directory| directory.id == id)
    }

    /// Replaces the contents of `path` with the absolute path, ending in a slash.
    pub fn write_path(&self, path: &mut Vec<u8>) {
        // Of all names, only that of the root ends in a slash.
        let names = || self.lineage().map(|directory| directory.name.as_bytes()).filter(|&name| name != b"/");
        let length = names().map(|name| name.len() + 1).sum::<usize>() + usize::from(self.top.is_root());
        path.clear();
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

impl Drop for Directory<'_> {
    /// Frees the ancestors in a loop, since recursion would overflow the stack in a deep tree.
    fn drop(&mut self) {
        self.descriptors.close(self.serial);
        let mut parent = self.parent.take();
        while let Some(mut unshared) = parent.and_then(Arc::into_inner) {
            parent = unshared.parent.take();
        }
    }
}
