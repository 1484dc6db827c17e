//! One thread's part of the walk.
//!
//! A directory is entered and read by one thread, but its names are looked at in small batches, by any thread.
//! Reading pauses until those batches have been taken, so a wide directory is never in memory as a whole.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{FileType, RawDir};
use rustix::io::Errno;

use super::bounds::Bounds;
use super::descriptors::{Descriptors, Reservation};
use super::directory::WalkedDirectory;
use super::exclude::Excluder;
use super::findings::{Finding, Omission, Records};
use super::status::{DeviceAndInode, Status, open_directory};
use super::tops::Top;
use crate::cli::Result;
use crate::dirs::path::push_spelled;
use crate::files::split_name;
use crate::gpfs::walk_list;

/// With a millisecond for each name, as on a network, no thread is left long with the last batch.
const NAMES_PER_BATCH: usize = 32;
/// Reading a directory pauses after about this many names.
const NAMES_PER_READ: usize = 1000;
const READ_BUFFER_BYTES: usize = 32 << 10;
/// Records go to the main thread in lots of this size, which is below the size from which malloc calls mmap.
const LOT_BYTES: usize = 48 << 10;
const ROOM_FOR_LAST_RECORD: usize = 4 << 10;

pub enum Task<'w> {
    Start(&'w Top),
    /// A subdirectory, with the status that its name had.
    Enter(Arc<WalkedDirectory<'w>>, CString, Status),
    /// The rest of a wide directory. Only the descriptor knows the position, so it must stay open.
    ReadOn(Arc<WalkedDirectory<'w>>, Arc<OwnedFd>, Reservation<'w>),
    /// Names in a directory. Each starts with a 1 if it is known to be a directory's, or else a 0, and ends in NUL.
    LookAt(Arc<WalkedDirectory<'w>>, Vec<u8>),
}

pub struct WalkWorker<'w, 'f> {
    bounds: &'w Bounds<'w>,
    descriptors: &'w Descriptors,
    tell: &'f mut dyn FnMut(Finding) -> Result<()>,
    excluder: Excluder<'w>,
    records: Records,
    /// The path of the entry at hand.
    path: Vec<u8>,
    read_buffer: Box<[MaybeUninit<u8>]>,
}

impl<'w, 'f> WalkWorker<'w, 'f> {
    pub fn new(
        bounds: &'w Bounds,
        descriptors: &'w Descriptors,
        tell: &'f mut dyn FnMut(Finding) -> Result<()>,
    ) -> Self {
        let (records, read_buffer) = (Records::default(), Box::new_uninit_slice(READ_BUFFER_BYTES));
        let excluder = Excluder::new(&bounds.options.exclusions);
        WalkWorker { bounds, descriptors, tell, excluder, records, path: Vec::new(), read_buffer }
    }

    /// Carries out a task, and adds those that follow from it. It fails only if the list cannot be written.
    pub fn run(&mut self, task: Task<'w>, next: &mut Vec<Task<'w>>) -> Result<()> {
        match task {
            Task::Start(top) => self.start(top, next),
            Task::Enter(parent, name, status) => self.enter(parent, name, &status, next),
            Task::ReadOn(directory, descriptor, reservation) => {
                self.read(directory, descriptor, Some(reservation), next)
            }
            Task::LookAt(directory, names) => self.look_at(&directory, &names, next),
        }
    }

    fn start(&mut self, top: &'w Top, next: &mut Vec<Task<'w>>) -> Result<()> {
        self.path.clear();
        self.path.extend_from_slice(top.path.as_bytes());
        self.list(&top.status)?;
        if !top.status.is_directory() {
            return Ok(());
        }
        // A top that is gone is a fault, since it must not look like an empty one.
        match open_directory(rustix::fs::CWD, &top.path) {
            Ok((descriptor, status)) if status.id() == top.status.id() => {
                let directory =
                    WalkedDirectory::new(top, None, top.path.clone(), status.id(), self.descriptors);
                self.begin_reading(directory, descriptor, next)
            }
            Ok(_) => self.fault(Errno::STALE),
            Err(errno) => self.fault(errno),
        }
    }

    fn enter(
        &mut self,
        parent: Arc<WalkedDirectory<'w>>,
        name: CString,
        status_of_name: &Status,
        next: &mut Vec<Task<'w>>,
    ) -> Result<()> {
        parent.write_path(&mut self.path);
        parent.push_name(&mut self.path, name.as_bytes());
        let (descriptor, status) = match parent.descriptor().and_then(|at| open_directory(at.as_fd(), &name))
        {
            Ok(opened) => opened,
            Err(errno) if parent.excuses(errno) => return Ok(()),
            Err(_) if self.bounds.is_new_foreign_mount(parent.top, &self.path) => {
                return self.leave_out(&parent, Some(&name), Some(Omission::Mount));
            }
            // The directory itself still takes space.
            Err(errno) => return self.list(status_of_name).and_then(|()| self.fault(errno)),
        };
        // The automounter or a user may have put another directory there since the name was looked at.
        if self.bounds.is_foreign_directory(parent.top, &status) {
            return self.leave_out(&parent, Some(&name), Some(Omission::Mount));
        }
        if let Some(original) = self.original_of(&parent, status.id()) {
            (self.tell)(Finding::Repeat { path: self.path.clone(), original })?;
            return self.leave_out(&parent, Some(&name), None);
        }
        self.list(&status)?;
        if !parent.is_shortened() && !parent.has_room_for(name.as_bytes()) {
            (self.tell)(Finding::TooDeep(self.path.clone()))?;
        }
        let directory = WalkedDirectory::new(parent.top, Some(parent), name, status.id(), self.descriptors);
        self.begin_reading(directory, descriptor, next)
    }

    /// The other path that the directory at hand has in this walk, if it has one.
    fn original_of(&self, parent: &WalkedDirectory, id: DeviceAndInode) -> Option<Vec<u8>> {
        if let Some(ancestor) = parent.ancestor_with(id) {
            let mut path = Vec::new();
            ancestor.write_path(&mut path);
            return Some(path);
        }
        let top = self.bounds.tops.with_id(id).map(|top| top.path.as_bytes().to_vec());
        top.or_else(|| self.bounds.original_of(&self.path, id))
    }

    fn begin_reading(
        &mut self,
        directory: Arc<WalkedDirectory<'w>>,
        descriptor: OwnedFd,
        next: &mut Vec<Task<'w>>,
    ) -> Result<()> {
        let descriptor = self.descriptors.keep(directory.serial, descriptor);
        self.read(directory, descriptor, None, next)
    }

    fn read(
        &mut self,
        directory: Arc<WalkedDirectory<'w>>,
        descriptor: Arc<OwnedFd>,
        mut reservation: Option<Reservation<'w>>,
        next: &mut Vec<Task<'w>>,
    ) -> Result<()> {
        let mut entries = RawDir::new(descriptor.as_fd(), &mut self.read_buffer);
        let (mut names, mut count) = (Vec::new(), 0);
        let failure = loop {
            match entries.next() {
                None => break None,
                Some(Err(Errno::INTR)) => {}
                Some(Err(errno)) => break Some(errno),
                Some(Ok(entry)) if matches!(entry.file_name().to_bytes(), b"." | b"..") => {}
                Some(Ok(entry)) => {
                    names.push(u8::from(entry.file_type() == FileType::Directory));
                    names.extend_from_slice(entry.file_name().to_bytes_with_nul());
                    count += 1;
                    if count % NAMES_PER_BATCH == 0 {
                        next.push(Task::LookAt(Arc::clone(&directory), std::mem::take(&mut names)));
                    }
                }
            }
            // If no descriptor can be spared for a pause, the reading goes on.
            if count >= NAMES_PER_READ
                && entries.is_buffer_empty()
                && let Some(reservation) = reservation.take().or_else(|| self.descriptors.reserve())
            {
                next.insert(0, Task::ReadOn(Arc::clone(&directory), Arc::clone(&descriptor), reservation));
                break None;
            }
        };
        if !names.is_empty() {
            next.push(Task::LookAt(Arc::clone(&directory), names));
        }
        failure.map_or(Ok(()), |errno| self.fault_of_directory(&directory, errno))
    }

    fn look_at(
        &mut self,
        directory: &Arc<WalkedDirectory<'w>>,
        mut names: &[u8],
        next: &mut Vec<Task<'w>>,
    ) -> Result<()> {
        let descriptor = match directory.descriptor() {
            Ok(descriptor) => descriptor,
            Err(errno) => return self.fault_of_directory(directory, errno),
        };
        directory.write_path(&mut self.path);
        self.excluder.move_to(directory.top, &self.path);
        let directory_length = self.path.len();
        let (bounds, top) = (self.bounds, directory.top);
        while let [kind, rest @ ..] = names
            && let Ok(name) = CStr::from_bytes_until_nul(rest)
        {
            names = &rest[name.count_bytes() + 1..];
            let subdirectory = Some(name).filter(|_| *kind == 1);
            self.path.truncate(directory_length);
            directory.push_name(&mut self.path, name.to_bytes());
            let is_excluded = self.excluder.excludes(name.to_bytes());
            if bounds.tops.has_path(&self.path) {
                continue;
            }
            if is_excluded || bounds.is_foreign_mount(top, &self.path) {
                self.leave_out(directory, subdirectory, (!is_excluded).then_some(Omission::Mount))?;
                continue;
            }
            match Status::of_entry(descriptor.as_fd(), name) {
                Ok(status) if !status.is_directory() => self.list(&status)?,
                Ok(_) if bounds.holds_snapshots(name.to_bytes()) => {
                    self.leave_out(directory, Some(name), Some(Omission::Snapshots))?
                }
                Ok(status) if bounds.is_foreign_directory(top, &status) => {
                    self.leave_out(directory, Some(name), Some(Omission::Mount))?
                }
                Ok(status) => next.push(Task::Enter(Arc::clone(directory), name.to_owned(), status)),
                Err(errno) if directory.excuses(errno) => {}
                Err(_) if bounds.is_new_foreign_mount(top, &self.path) => {
                    self.leave_out(directory, subdirectory, Some(Omission::Mount))?
                }
                Err(errno) => self.fault(errno)?,
            }
        }
        Ok(())
    }

    /// Records that the entry at hand is left out, so that nothing above it passes for cold. `subdirectory` is its
    /// name, if it is known to be one. The user is told if there is an `omission`.
    fn leave_out(
        &mut self,
        parent: &WalkedDirectory,
        subdirectory: Option<&CStr>,
        omission: Option<Omission>,
    ) -> Result<()> {
        if let Some(omission) = omission {
            (self.tell)(Finding::LeftOut(omission, self.path.clone()))?;
        }
        let directory = if subdirectory.is_some_and(|name| parent.has_room_for(name.to_bytes())) {
            &self.path
        } else if parent.has_left_out_entry.swap(true, Relaxed) {
            return Ok(());
        } else {
            split_name(&self.path).0
        };
        let mut spelled = Vec::new();
        push_spelled(&mut spelled, directory);
        walk_list::push_left_out(&mut self.records.text, &spelled);
        self.pass_on_full_lot()
    }

    /// Writes the record of the entry at hand.
    fn list(&mut self, status: &Status) -> Result<()> {
        let records = &mut self.records;
        if records.text.is_empty() {
            records.text.reserve(LOT_BYTES + ROOM_FOR_LAST_RECORD);
        }
        walk_list::push_record(&mut records.text, &status.fields, &self.path);
        records.count += 1;
        records.count_without_creation_time += u64::from(!status.has_creation_time);
        self.pass_on_full_lot()
    }

    fn pass_on_full_lot(&mut self) -> Result<()> {
        if self.records.text.len() < LOT_BYTES { Ok(()) } else { self.pass_on_records() }
    }

    pub fn pass_on_records(&mut self) -> Result<()> {
        (self.tell)(Finding::Records(std::mem::take(&mut self.records)))
    }

    /// Reports that the entry at hand could not be read.
    fn fault(&mut self, errno: Errno) -> Result<()> {
        (self.tell)(Finding::Unreadable(self.path.clone(), errno.into()))
    }

    fn fault_of_directory(&mut self, directory: &WalkedDirectory, errno: Errno) -> Result<()> {
        if directory.excuses(errno) {
            return Ok(());
        }
        directory.write_path(&mut self.path);
        self.fault(errno)
    }
}
