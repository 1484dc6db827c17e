//! `--readers`: who may read the part of a fileset.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;

use rustix::fs::{XattrFlags, setxattr};

use crate::cli::{Error, Report, Result, describe};
use crate::io::folder::Recipient;
use crate::job::{OrCannot, failed};
use crate::quota::read::Text;
use crate::quota::read::sheet::{Sheet, SheetRow};
use crate::text::escape::quote;

const FILESET: &[&str] = &["fileset"];
const USER: &[&str] = &["user"];
const GROUP: &[&str] = &["group"];

/// The readers of one fileset.
#[derive(Default)]
pub struct Readers {
    users: BTreeSet<u32>,
    groups: BTreeSet<u32>,
}

/// The readers of each fileset that has any. Someone who has left costs nobody else their part.
pub fn read_table(file: &Path, report: &Report) -> Result<BTreeMap<Vec<u8>, Readers>> {
    let text = Text::read(file.as_os_str(), report)?;
    let is_header =
        |row: &SheetRow| row.position(FILESET).and(row.position(USER).or(row.position(GROUP))).is_some();
    let sheet = Sheet::find(&text, is_header).ok_or_else(|| {
        Error::Failed(format!(
            "{}: wanted a table whose header has the columns fileset, and user or group",
            text.name
        ))
    })?;
    let columns = [sheet.column(FILESET)?, sheet.column(USER)?, sheet.column(GROUP)?];
    let mut table = BTreeMap::<_, Readers>::new();
    for row in sheet.typed_rows()? {
        let row = sheet.fitting(row).map_err(|why| sheet.fault(row, why))?;
        let [fileset, user, group] = columns.map(|column| row.cell(column));
        if fileset.is_empty() {
            return Err(sheet.fault(row, "the row has no fileset"));
        }
        for (reader, noun, name) in [(Recipient::User, "user", user), (Recipient::Group, "group", group)] {
            if name.is_empty() {
                continue;
            }
            let Some(id) = reader.id_of(name).or_cannot("run", "getent".as_ref())? else {
                let (place, name) = (format!("{}:{}", text.name, row.line), quote(name));
                report.warn(format_args!(
                    "{place}: this host knows no {noun} {name}; give each reader a row of their own"
                ));
                continue;
            };
            let readers = table.entry(fileset.to_vec()).or_default();
            (if reader == Recipient::User { &mut readers.users } else { &mut readers.groups }).insert(id);
        }
    }
    Ok(table)
}

impl Readers {
    /// Lets these read a private file of ours. One of several must not own it, or they could change what the others see.
    pub fn admit(&self, file: &Path) -> Result<()> {
        let (user, group) = (self.users.first().copied(), self.groups.first().copied());
        if self.users.len() + self.groups.len() == 1 {
            let mode = Permissions::from_mode(if group.is_some() { 0o440 } else { 0o400 });
            return chown(file, user, group)
                .and_then(|()| fs::set_permissions(file, mode))
                .or_cannot("hand over", file);
        }
        setxattr(file, "system.posix_acl_access", &self.access_list(), XattrFlags::empty()).or_else(|errno| {
            failed(format!(
                "several readers of one fileset need POSIX ACLs ({}); name one group in their place",
                describe(&errno.into())
            ))
        })
    }

    /// The ACL in the kernel's form: a version, and then a kind, the permissions and an id for each entry.
    fn access_list(&self) -> Vec<u8> {
        const READ: u16 = 4;
        let [owner, user, own_group, group, mask, others] = [1_u16, 2, 4, 8, 16, 32];
        let mut entries = vec![(owner, READ, u32::MAX)];
        entries.extend(self.users.iter().map(|&id| (user, READ, id)));
        entries.push((own_group, 0, u32::MAX));
        entries.extend(self.groups.iter().map(|&id| (group, READ, id)));
        entries.extend([(mask, READ, u32::MAX), (others, 0, u32::MAX)]);
        let mut bytes = 2_u32.to_le_bytes().to_vec();
        for (kind, permissions, id) in entries {
            bytes.extend([&kind.to_le_bytes()[..], &permissions.to_le_bytes(), &id.to_le_bytes()].concat());
        }
        bytes
    }
}
