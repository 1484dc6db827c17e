//! User and group names, looked up once per id.

use hashbrown::HashMap;

use crate::filter::Report;

#[derive(Clone, Copy, PartialEq)]
pub enum Database {
    Users,
    Groups,
}

pub struct Names<'r> {
    report: &'r Report,
    known: [HashMap<u64, Vec<u8>>; 2],
    has_failed: bool,
}

impl<'r> Names<'r> {
    pub fn new(report: &'r Report) -> Self {
        Names { report, known: Default::default(), has_failed: false }
    }

    /// An id that has no name stays a number.
    #[inline]
    pub fn of(&mut self, database: Database, id: u64) -> &[u8] {
        self.known[database as usize].entry(id).or_insert_with(|| {
            let name =
                u32::try_from(id).map_or(Ok(None), |id| look_up(database, id)).unwrap_or_else(|cause| {
                    if !std::mem::replace(&mut self.has_failed, true) {
                        self.report.warn(format_args!("cannot look up names ({cause}); ids stay numbers"));
                    }
                    None
                });
            name.unwrap_or_else(|| id.to_string().into_bytes())
        })
    }
}

#[cfg(not(target_feature = "crt-static"))]
fn look_up(database: Database, id: u32) -> Result<Option<Vec<u8>>, String> {
    use std::ffi::CStr;
    use std::io;

    // SAFETY: gpfs-list2dir has one thread, so the C library's static entry is ours until the next
    // call, and its name is copied before then.
    let name = unsafe {
        *libc::__errno_location() = 0;
        let name = match database {
            Database::Users => libc::getpwuid(id).as_ref().map(|user| user.pw_name),
            Database::Groups => libc::getgrgid(id).as_ref().map(|group| group.gr_name),
        };
        name.map(|name| CStr::from_ptr(name).to_bytes().to_vec())
    };
    let error = io::Error::last_os_error();
    // Name services differ in how they say "no such id"; only these say that the service is at fault.
    match error.raw_os_error() {
        Some(libc::EIO | libc::EMFILE | libc::ENFILE | libc::ENOMEM) if name.is_none() => {
            Err(crate::filter::describe(&error))
        }
        _ => Ok(name),
    }
}

/// A static binary cannot load the host's LDAP or SSSD modules, so it asks the host's own `getent`.
#[cfg(target_feature = "crt-static")]
fn look_up(database: Database, id: u32) -> Result<Option<Vec<u8>>, String> {
    use std::process::{Command, Stdio};

    const NO_SUCH_KEY: i32 = 2;
    let table = if database == Database::Users { "passwd" } else { "group" };
    let answer = Command::new("getent").args([table, &id.to_string()]).stdin(Stdio::null()).output();
    let answer = answer.map_err(|error| format!("getent: {}", crate::filter::describe(&error)))?;
    match answer.status.code() {
        Some(0) => Ok(answer.stdout.split(|&byte| byte == b':').next().map(<[u8]>::to_vec)),
        Some(NO_SUCH_KEY) => Ok(None),
        _ => Err(format!("getent: {}", answer.status)),
    }
}
