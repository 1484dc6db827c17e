//! The operands, where the walk starts.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use hashbrown::HashSet;

use super::status::{FileId, Status};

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
pub struct Tops {
    list: Vec<Top>,
    /// A directory goes by its id, since a bind mount can give it a second path.
    directories: HashSet<FileId>,
    /// A file goes by its path, since each name of a hard-linked file belongs in the list.
    files: HashSet<Vec<u8>>,
}

impl Tops {
    pub fn add(&mut self, top: Top) {
        let is_new = if top.status.is_directory() {
            self.directories.insert(top.status.id())
        } else {
            self.files.insert(top.path.as_bytes().to_vec())
        };
        if is_new {
            self.list.push(top);
        }
    }

    pub fn list(&self) -> &[Top] {
        &self.list
    }

    pub fn contain(&self, path: &[u8], status: &Status) -> bool {
        if status.is_directory() {
            self.directories.contains(&status.id())
        } else {
            self.files.contains(path)
        }
    }
}
