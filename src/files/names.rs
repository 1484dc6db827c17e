//! User and group names. Each id is looked up once, however many threads ask.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

/// A thread forgets its names when it has this many, so that its memory stays constant.
const MOST_CACHED: usize = 1 << 15;

/// Which of the host's tables an id belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Database {
    Users,
    Groups,
}

impl Database {
    pub fn noun(self) -> &'static str {
        if self == Database::Users { "user" } else { "group" }
    }
}

/// The answer for one id.
#[derive(Clone)]
pub struct Name {
    /// The name, or else the id in decimal.
    pub text: Box<[u8]>,
    /// Whether the host said that the id has no name. It is false if the look-up failed.
    pub is_unassigned: bool,
}

/// The answers of the whole process.
struct Answers {
    names: BTreeMap<(Database, u32), Name>,
    /// Why a look-up failed. Of several causes it keeps the least, which does not depend on the threads.
    failure: Option<String>,
}

/// Every call of [`look_up`] is made with this lock held.
static ANSWERS: Mutex<Answers> = Mutex::new(Answers { names: BTreeMap::new(), failure: None });

fn answers() -> MutexGuard<'static, Answers> {
    ANSWERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How the look-ups of names have gone. It decides whether an id that stayed a number has no name.
#[derive(Clone, PartialEq)]
pub enum Lookups {
    Sound,
    /// One failed, for this cause.
    Failed(String),
    /// Many users have been looked up, and none but the system's own accounts has a name.
    FoundNoUsers,
}

impl Lookups {
    /// Those of this process.
    pub fn so_far() -> Lookups {
        let failure = answers().failure.clone();
        failure.map_or_else(
            || if seems_to_lack_users() { Lookups::FoundNoUsers } else { Lookups::Sound },
            Lookups::Failed,
        )
    }
}

/// Visits each id that has been looked up, with its name.
pub fn for_each_answer(mut visit: impl FnMut(Database, u32, &[u8])) {
    answers().names.iter().for_each(|(&(database, id), name)| visit(database, id, &name.text));
}

fn seems_to_lack_users() -> bool {
    const FIRST_ORDINARY_UID: u32 = 1000;
    const MANY: usize = 10;
    let answers = answers();
    let users = answers.names.range((Database::Users, FIRST_ORDINARY_UID)..=(Database::Users, u32::MAX));
    users.clone().count() >= MANY && users.into_iter().all(|(_, name)| name.is_unassigned)
}

/// One thread's copy of the answers, which it reads without a lock.
#[derive(Default)]
pub struct NameCache {
    /// For each database, where each id's name is in `names`.
    positions: [HashMap<u64, usize>; 2],
    names: Vec<Name>,
}

impl NameCache {
    #[inline(always)]
    pub fn get(&mut self, database: Database, id: u64) -> &Name {
        let known = self.positions[database as usize].get(&id).copied();
        let position = known.unwrap_or_else(|| self.add(database, id));
        &self.names[position]
    }

    #[cold]
    fn add(&mut self, database: Database, id: u64) -> usize {
        if self.names.len() >= MOST_CACHED {
            *self = NameCache::default();
        }
        self.positions[database as usize].insert(id, self.names.len());
        self.names.push(shared_answer(database, id));
        self.names.len() - 1
    }
}

/// The name of an id, which is looked up unless some thread has done so.
pub fn shared_answer(database: Database, id: u64) -> Name {
    let number = |is_unassigned| Name { text: id.to_string().into_bytes().into(), is_unassigned };
    let Ok(id) = u32::try_from(id) else { return number(true) };
    let Answers { names, failure } = &mut *answers();
    let name = names.entry((database, id)).or_insert_with(|| match look_up(database, id) {
        Ok(Some(name)) => Name { text: name.into(), is_unassigned: false },
        Ok(None) => number(true),
        Err(cause) => {
            *failure = failure.take().into_iter().chain([cause]).min();
            number(false)
        }
    });
    name.clone()
}

#[cfg(not(target_feature = "crt-static"))]
fn look_up(database: Database, id: u32) -> Result<Option<Vec<u8>>, String> {
    use std::ffi::CStr;
    use std::io;

    // SAFETY: the caller holds the lock of `ANSWERS`, and nothing else in the process calls these functions.
    // So the C library's static entry is ours until we return, and its name is copied before then.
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
            Err(crate::cli::describe(&error))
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
    let answer = answer.map_err(|error| format!("getent: {}", crate::cli::describe(&error)))?;
    match answer.status.code() {
        Some(0) => Ok(answer.stdout.split(|&byte| byte == b':').next().map(<[u8]>::to_vec)),
        Some(NO_SUCH_KEY) => Ok(None),
        _ => Err(format!("getent: {}", answer.status)),
    }
}
