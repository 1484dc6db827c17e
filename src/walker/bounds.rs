//! Where a walk stops: at other file systems, at snapshots, and at what it has counted elsewhere.

use std::ffi::CString;

use bstr::ByteSlice;

use super::Options;
use super::exclude::Excluder;
use super::mounts::{Mount, Mounts, below};
use super::status::{DeviceAndInode, Status};
use super::tops::{Top, WalkTops};
use crate::dirs::protected;

pub struct Bounds<'a> {
    pub options: &'a Options,
    pub tops: &'a WalkTops,
    pub mounts: &'a Mounts,
}

impl Bounds<'_> {
    /// Whether `-x` leaves out what is mounted at `path`, by the table alone. A file on an overlay has a device of
    /// its own, so only this can tell whether a file is on another file system.
    #[inline]
    pub fn is_foreign_mount(&self, top: &Top, path: &[u8]) -> bool {
        self.options.stays_on_one_file_system
            && self.mounts.at(path).is_some_and(|mount| self.leaves_out(top, mount))
    }

    /// The same for a mount that has appeared, or been moved, since the walk began.
    pub fn is_new_foreign_mount(&self, top: &Top, path: &[u8]) -> bool {
        self.options.stays_on_one_file_system
            && Bounds { mounts: &Mounts::read(), ..*self }.is_foreign_mount(top, path)
    }

    fn leaves_out(&self, top: &Top, mount: &Mount) -> bool {
        self.options.stays_on_one_file_system
            && self.mounts.holding(top.path.as_bytes()).is_none_or(|own| own.device != mount.device)
    }

    /// Whether `-x` leaves out a directory. A Btrfs subvolume has a device of its own, and is no mount.
    pub fn is_foreign_directory(&self, top: &Top, status: &Status) -> bool {
        self.options.stays_on_one_file_system && status.id().device != top.status.id().device
    }

    pub fn holds_snapshots(&self, name: &[u8]) -> bool {
        !self.options.enters_snapshots && protected::holds_snapshots(&[name, b"/"].concat())
    }

    /// Whether a read leaves no trace in some part of the walk of `top`.
    pub fn lacks_access_times(&self, top: &Top) -> bool {
        let path = top.path.as_bytes();
        let entered = self.mounts.within(path).filter(|mount| !self.leaves_out(top, mount));
        entered.chain(self.mounts.holding(path)).any(|mount| mount.is_noatime)
    }

    /// The path under which the walk counts the directory at `path`, if this one is only a bind mount of it.
    pub fn original_of(&self, path: &[u8], id: DeviceAndInode) -> Option<Vec<u8>> {
        let has_id = |path: &[u8]| {
            CString::new(path)
                .is_ok_and(|path| Status::of_operand(&path).is_ok_and(|status| status.id() == id))
        };
        self.mounts.originals(self.mounts.at(path)?).find(|other| self.reaches(other) && has_id(other))
    }

    fn reaches(&self, path: &[u8]) -> bool {
        let mut excluder = Excluder::new(&self.options.exclusions);
        self.tops.list().iter().any(|top| {
            let Some(rest) = below(top.path.as_bytes(), path) else { return false };
            let mut start = path.len() - rest.len();
            rest.split_str("/").filter(|name| !name.is_empty()).all(|name| {
                let (parent, own_path) = (&path[..start], &path[..start + name.len()]);
                start += name.len() + 1;
                excluder.move_to(top, parent);
                !(excluder.excludes(name)
                    || self.holds_snapshots(name)
                    || self.is_foreign_mount(top, own_path))
            })
        })
    }
}
