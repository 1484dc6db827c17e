//! `--chown`: gives each part of a split scan to the user or group whose files it describes.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::text::digits;

/// Whom the values of a tag name.
#[derive(Clone, Copy, PartialEq)]
pub enum Owners {
    Users,
    Groups,
}

impl Owners {
    pub fn of_tag(tag: &str) -> Option<Owners> {
        match tag {
            "user" | "uid" => Some(Owners::Users),
            "group" | "gid" => Some(Owners::Groups),
            _ => None,
        }
    }

    /// Makes a file readable by its owner alone, and says whether this host knows that owner. If it does not,
    /// the file stays ours.
    pub(super) fn hand_over(self, file: &File, name: &[u8]) -> io::Result<bool> {
        let id = self.id_of(name)?;
        let is_group = self == Owners::Groups && id.is_some();
        file.set_permissions(Permissions::from_mode(if is_group { 0o440 } else { 0o400 }))?;
        fchown(file, id.filter(|_| !is_group), id.filter(|_| is_group)).map(|()| id.is_some())
    }

    /// `getent` reaches LDAP and SSSD from a static binary too.
    fn id_of(self, name: &[u8]) -> io::Result<Option<u32>> {
        // To chown, the highest number means "no change".
        let as_id = |text: &[u8]| digits::parse(text)?.try_into().ok().filter(|&id| id != u32::MAX);
        if name.iter().all(u8::is_ascii_digit) || name.contains(&0) {
            return Ok(as_id(name));
        }
        let table = if self == Owners::Users { "passwd" } else { "group" };
        let mut getent = Command::new("getent");
        let entry =
            getent.args([table, "--"]).arg(OsStr::from_bytes(name)).stdin(Stdio::null()).output()?.stdout;
        // getent takes a name such as `+0` for a number, and then answers with someone else.
        Ok(match Vec::from_iter(entry.split_str(":"))[..] {
            [found, _, id, ..] if found.eq_ignore_ascii_case(name) => as_id(id),
            _ => None,
        })
    }
}

/// Lets everyone open a file in the folder by its name, and nobody else list them.
pub(super) fn make_searchable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o711))
}
