//! The two system calls by which the walk looks at a name: `statx` and `openat`. Neither follows a symlink.

use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat, Statx, StatxFlags};
use rustix::io::{Errno, Result, retry_on_intr};

use crate::gpfs::walk_list;

/// What tells one file from all others on a host.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeviceAndInode {
    pub device: u64,
    pub inode: u64,
}

/// What the file system says of one entry.
#[derive(Clone, Copy)]
pub struct Status {
    pub fields: walk_list::ListedStatus,
    /// If this is false, the ctime stands in for the creation time. It is never earlier, so that errs toward warm.
    pub has_creation_time: bool,
}

impl Status {
    /// Looks at a name without mounting anything on it.
    pub fn of_entry(parent: BorrowedFd, name: &CStr) -> Result<Status> {
        Status::look_up(parent, name, AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT)
    }

    /// Looks at a path that the user named. If it is an automount point, this mounts it.
    pub fn of_operand(path: &CStr) -> Result<Status> {
        Status::look_up(fs::CWD, path, AtFlags::SYMLINK_NOFOLLOW)
    }

    fn look_up(parent: BorrowedFd, name: &CStr, flags: AtFlags) -> Result<Status> {
        match retry_on_intr(|| fs::statx(parent, name, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME)) {
            Ok(status) => Ok(Status::from_statx(&status)),
            // The kernel of RHEL 7 has no statx, and some containers forbid it.
            Err(Errno::NOSYS) => retry_on_intr(|| fs::statat(parent, name, flags)).map(Status::from_stat),
            Err(errno) => Err(errno),
        }
    }

    fn from_statx(status: &Statx) -> Status {
        // Lustre gives 0 for a file that is older than its support for creation times.
        let has_creation_time =
            status.stx_mask & StatxFlags::BTIME.bits() != 0 && status.stx_btime.tv_sec != 0;
        let fields = walk_list::ListedStatus {
            inode: status.stx_ino,
            device: fs::makedev(status.stx_dev_major, status.stx_dev_minor),
            mode: status.stx_mode.into(),
            nlink: status.stx_nlink.into(),
            uid: status.stx_uid,
            gid: status.stx_gid,
            size: status.stx_size,
            blocks: status.stx_blocks,
            atime: status.stx_atime.tv_sec,
            mtime: status.stx_mtime.tv_sec,
            btime: if has_creation_time { status.stx_btime.tv_sec } else { status.stx_ctime.tv_sec },
        };
        Status { fields, has_creation_time }
    }

    /// The types of `Stat`'s fields differ between architectures, hence the casts.
    fn from_stat(status: Stat) -> Status {
        let fields = walk_list::ListedStatus {
            inode: status.st_ino as _,
            device: status.st_dev as _,
            mode: status.st_mode as _,
            nlink: status.st_nlink as _,
            uid: status.st_uid as _,
            gid: status.st_gid as _,
            size: status.st_size as _,
            blocks: status.st_blocks as _,
            atime: status.st_atime as _,
            mtime: status.st_mtime as _,
            btime: status.st_ctime as _,
        };
        Status { fields, has_creation_time: false }
    }

    pub fn id(&self) -> DeviceAndInode {
        DeviceAndInode { device: self.fields.device, inode: self.fields.inode }
    }

    pub fn is_directory(&self) -> bool {
        FileType::from_raw_mode(self.fields.mode) == FileType::Directory
    }
}

/// Opens a directory, and gives the status of what was really opened. If the name has become a symlink,
/// a FIFO or any other file since it was last looked at, the kernel refuses with `ENOTDIR`.
pub fn open_directory(parent: BorrowedFd, name: &CStr) -> Result<(OwnedFd, Status)> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let open = |flags| retry_on_intr(|| fs::openat(parent, name, flags, Mode::empty()));
    let descriptor = match open(flags | OFlags::NOATIME) {
        // Only root and the owner may keep the access time.
        Err(Errno::PERM) => open(flags),
        outcome => outcome,
    }?;
    let status = Status::look_up(descriptor.as_fd(), c"", AtFlags::EMPTY_PATH)?;
    Ok((descriptor, status))
}

/// Whether an error says that a name is gone, or is no longer the directory that it was.
pub fn means_vanished(errno: Errno) -> bool {
    matches!(errno, Errno::NOENT | Errno::NOTDIR | Errno::LOOP)
}
