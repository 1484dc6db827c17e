//! The operands, where the walk starts.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use hashbrown::{HashMap, HashSet};

use super::status::{DeviceAndInode, Status};

pub struct Top {
    /// The absolute path, without symlinks.
    pub path: CString,
    /// The operand as it was typed, without closing slashes.
    pub spelling: Vec<u8>,
    pub status: Status,
}

impl Top {
    pub fn resolve(operand: &OsStr) -> io::Result<Top> {
        let path = CString::new(std::fs::canonicalize(operand)?.into_os_string().into_vec())?;
        let mut spelling = operand.as_bytes().to_vec();
        while let [_, .., b'/'] = spelling[..] {
            spelling.pop();
        }
        Ok(Top { status: Status::of_operand(&path)?, path, spelling })
    }

    pub fn is_root(&self) -> bool {
        self.path.as_bytes() == b"/"
    }
}

/// Each top is walked once, on its own account. A walk that meets another top passes over it.
#[derive(Default)]
pub struct WalkTops {
    list: Vec<Top>,
    paths: HashSet<Vec<u8>>,
    /// Where each directory is in the list. A file goes by its path alone, since each of its names is listed.
    directories: HashMap<DeviceAndInode, usize>,
}

impl WalkTops {
    pub fn add(&mut self, top: Top) {
        if self.paths.insert(top.path.as_bytes().to_vec()) {
            self.directories.extend(top.status.is_directory().then_some((top.status.id(), self.list.len())));
            self.list.push(top);
        }
    }

    pub fn list(&self) -> &[Top] {
        &self.list
    }

    pub fn has_path(&self, path: &[u8]) -> bool {
        self.paths.contains(path)
    }

    /// The top that is the directory of this id.
    pub fn with_id(&self, id: DeviceAndInode) -> Option<&Top> {
        self.directories.get(&id).map(|&at| &self.list[at])
    }
}
