//! The user or group to whom a published file is handed over.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::text::digits;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    User,
    Group,
}

impl Recipient {
    /// Without an id, the file only becomes read-only.
    pub(super) fn give(self, file: &Path, id: Option<u32>) -> io::Result<()> {
        let (user, group) = if self == Recipient::User { (id, None) } else { (None, id) };
        let for_group = if group.is_some() { 0o040 } else { fs::metadata(file)?.mode() & 0o040 };
        fs::set_permissions(file, Permissions::from_mode(0o400 | for_group))?;
        chown(file, user, group)
    }

    /// The id of a name or number, if this host knows it. `getent` reaches LDAP and SSSD from a static binary too.
    pub fn id_of(self, name: &[u8]) -> io::Result<Option<u32>> {
        // To chown, the highest number means "no change".
        let as_id = |text: &[u8]| digits::parse(text)?.try_into().ok().filter(|&id| id != u32::MAX);
        if name.iter().all(u8::is_ascii_digit) || name.contains(&0) {
            return Ok(as_id(name));
        }
        let table = if self == Recipient::User { "passwd" } else { "group" };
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
