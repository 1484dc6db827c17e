//! Publishes files in a folder: private, under safe names, and none before all are whole.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, Once};

use bstr::ByteSlice;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use siphasher::sip128::SipHasher;
use tempfile::TempDir;

use super::threads::{self, lock};
use crate::cli::{self, Error, Report, Result, describe};
use crate::text::digits;
use crate::text::escape::quote;
use crate::text::units::with_commas;

/// With the hash and the suffixes, this stays under the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 200;
/// Everyone can open a file in the folder by its name, and nobody else can list them.
const SEARCHABLE: u32 = 0o711;
/// A warning names at most this many files.
const MOST_NAMED: usize = 3;

/// The name of the file for any value. Distinct values have distinct names, and none is `index`, which a
/// tool may use for its own list of the files.
pub fn file_name(raw_value: &[u8], suffix: &str) -> String {
    let mut stem = String::new();
    for (at, &byte) in raw_value.iter().enumerate() {
        // A leading dot would hide the file, and a leading hyphen would pass for an option.
        let is_safe = byte.is_ascii_alphanumeric() || byte == b'_' || (at > 0 && matches!(byte, b'.' | b'-'));
        if is_safe && !(at == 0 && raw_value.eq_ignore_ascii_case(b"index")) {
            stem.push(byte.into());
        } else {
            stem += &format!("%{byte:02X}");
        }
    }
    if stem.is_empty() {
        stem += "@none";
    } else if stem.len() > LONGEST_STEM {
        stem.truncate(LONGEST_STEM);
        stem += &format!("@{:032x}", SipHasher::new().hash(raw_value).as_u128());
    }
    stem + suffix
}

/// Who may read the files.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Private,
    /// Those to whom [`Folder::hand_over`] gives them. The folder is opened up for that.
    HandedOver,
}

/// The user or group to whom a published file is handed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    User,
    Group,
}

impl Recipient {
    /// Without an id, the file only becomes read-only.
    fn give(self, file: &Path, id: Option<u32>) -> io::Result<()> {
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

/// Files wait in a hidden folder inside the real one until they are published. If this is dropped before
/// that, or SIGTERM, SIGINT or SIGHUP ends the process, nothing of this run is left.
pub struct Folder {
    path: PathBuf,
    waiting_room: PathBuf,
    /// How the names of this tool's files end.
    suffixes: Vec<&'static str>,
    access: Access,
    names: Vec<String>,
    /// The readers that this host does not know.
    strangers: BTreeSet<String>,
}

/// What an open [`Folder`] has made. Dropping this removes it.
struct Leftovers {
    waiting_room: TempDir,
    /// It is dropped after the field above, when it is empty.
    new_folder: NewFolder,
}

/// The real folder, if this run made it and has published nothing in it.
struct NewFolder(Option<PathBuf>);

impl Drop for NewFolder {
    fn drop(&mut self) {
        // The run is reporting a greater fault.
        let _ = self.0.as_ref().map(fs::remove_dir);
    }
}

/// Whoever makes or moves a file holds this lock, so a signal never leaves a folder half published.
static LEFTOVERS: Mutex<Vec<Leftovers>> = Mutex::new(Vec::new());

fn clean_up_on_signals() -> io::Result<()> {
    let mut signals =
        Signals::new([SIGTERM, SIGINT, SIGHUP].into_iter().filter(|&signal| !cli::is_ignored(signal)))?;
    let clean_up = move || {
        for signal in &mut signals {
            // The lock is kept until the process ends.
            let mut leftovers = lock(&LEFTOVERS);
            leftovers.clear();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    threads::spawn(clean_up);
    Ok(())
}

impl Folder {
    /// Makes the folder, for its owner alone, unless it exists. The names of the tool's files end in one of `suffixes`.
    pub fn create(path: &Path, suffixes: &[&'static str], access: Access, report: &Report) -> Result<Folder> {
        static SIGNALS: Once = Once::new();
        let mut outcome = Ok(());
        if cli::usable_threads(2) > 1 {
            SIGNALS.call_once(|| outcome = clean_up_on_signals());
        }
        outcome.map_err(|error| failure("create", path, &error))?;
        let mut leftovers = lock(&LEFTOVERS);
        let new_folder = match DirBuilder::new().mode(0o700).create(path) {
            Ok(()) => NewFolder(Some(path.into())),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => NewFolder(None),
            Err(error) => return Err(failure("create", path, &error)),
        };
        let room = tempfile::Builder::new()
            .prefix(&format!(".{}-", report.tool().name))
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(path)
            .map_err(|error| failure("write in", path, &error))?;
        let (path, waiting_room, suffixes) = (path.into(), room.path().into(), suffixes.into());
        leftovers.push(Leftovers { waiting_room: room, new_folder });
        drop(leftovers);
        let folder =
            Folder { path, waiting_room, suffixes, access, names: Vec::new(), strangers: BTreeSet::new() };
        // A refusal should not cost the reading of a whole input.
        folder.must_open_up(|file| folder.is_part(file)).map(|_| folder)
    }

    /// Where the file of this name is until it is published.
    fn waiting_path(&self, name: &str) -> PathBuf {
        self.waiting_room.join(format!("{name}.part"))
    }

    /// Makes an empty file. It never overwrites, so where a file system ignores case, one owner's file cannot pass for
    /// another's.
    pub fn new_file(&mut self, name: String) -> Result<File> {
        let _no_clean_up_meanwhile = lock(&LEFTOVERS);
        let file = File::options()
            .read(true)
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(self.waiting_path(&name));
        let file = file.map_err(|error| self.failure("write", &name, &error))?;
        self.names.push(name);
        Ok(file)
    }

    pub fn add(&mut self, name: String, content: &[u8]) -> Result<()> {
        self.new_file(name.clone())?.write_all(content).map_err(|error| self.failure("write", &name, &error))
    }

    /// Adds to the end of a file. No file stays open, since there may be more of them than descriptors.
    pub fn append(&self, name: &str, content: &[u8]) -> Result<()> {
        let _no_clean_up_meanwhile = lock(&LEFTOVERS);
        let file = File::options().append(true).open(self.waiting_path(name));
        file.and_then(|mut file| file.write_all(content)).map_err(|error| self.failure("write", name, &error))
    }

    /// Makes a file read-only, for the user or group of this name or number alone. If this host does not know the
    /// reader, the file stays ours, and publishing warns of that. A file can go to one user and to one group.
    pub fn hand_over(&mut self, name: &str, reader: Recipient, raw_reader_name: &[u8]) -> Result<()> {
        let id = reader.id_of(raw_reader_name).map_err(|error| self.failure("hand over", name, &error))?;
        if id.is_none() {
            self.strangers.insert(quote(raw_reader_name));
        }
        let _no_clean_up_meanwhile = lock(&LEFTOVERS);
        reader.give(&self.waiting_path(name), id).map_err(|error| self.failure("hand over", name, &error))
    }

    /// Moves the files into place, and names those that an earlier run left: whoever acts on the whole folder would
    /// act on them too.
    pub fn publish_beside_earlier(self, report: &Report) -> Result<()> {
        let earlier = self.move_into_place()?;
        if let Some(first) = self.strangers.first() {
            let count = with_commas(self.strangers.len());
            report.warn(format_args!(
                "parts whose owner this host does not know stay yours: {count}, such as {first}"
            ));
        }
        if !earlier.is_empty() {
            let names = earlier.iter().take(MOST_NAMED).map(|name| quote(name.as_encoded_bytes()));
            let more = earlier.len().saturating_sub(MOST_NAMED);
            report.warn(format_args!(
                "{} also has files from an earlier run: {}{}; remove them, or use a new folder",
                shown(&self.path),
                Vec::from_iter(names).join(", "),
                if more > 0 { format!(" and {} more", with_commas(more)) } else { String::new() }
            ));
        }
        Ok(())
    }

    /// Moves the files in the order in which they were made, and gives the names of the parts that were not replaced.
    fn move_into_place(&self) -> Result<BTreeSet<OsString>> {
        let mut leftovers = lock(&LEFTOVERS);
        let own = BTreeSet::from_iter(self.names.iter().map(OsString::from));
        // An earlier part that all may read is safe only as long as the folder is shut.
        let is_private = |file: &fs::DirEntry| {
            file.metadata().is_ok_and(|about| matches!(about.mode() & 0o777, 0o400 | 0o440 | 0o600))
        };
        let opens_up = self.must_open_up(|file| {
            self.is_part(file) && (own.contains(&file.file_name()) || is_private(file))
        })?;
        for name in &self.names {
            fs::rename(self.waiting_path(name), self.path.join(name))
                .map_err(|error| self.failure("write", name, &error))?;
        }
        for made in leftovers.iter_mut().filter(|made| made.waiting_room.path() == self.waiting_room) {
            made.new_folder.0 = None;
        }
        if opens_up {
            fs::set_permissions(&self.path, Permissions::from_mode(SEARCHABLE))
                .map_err(|error| failure("open up", &self.path, &error))?;
        }
        // A drop box can be written but not listed.
        let files = fs::read_dir(&self.path).into_iter().flatten().flatten();
        Ok(files
            .filter(|file| self.is_part(file))
            .map(|file| file.file_name())
            .filter(|name| !own.contains(name))
            .collect())
    }

    fn is_part(&self, file: &fs::DirEntry) -> bool {
        let has_suffix = |suffix: &&str| file.file_name().as_encoded_bytes().ends_with(suffix.as_bytes());
        self.suffixes.iter().any(has_suffix) && file.file_type().is_ok_and(|kind| kind.is_file())
    }

    /// Whether the folder's mode must change. It refuses if that would open up anything but what `is_safe` passes.
    fn must_open_up(&self, is_safe: impl Fn(&fs::DirEntry) -> bool) -> Result<bool> {
        let cannot_read = |error| failure("read", &self.path, &error);
        if self.access == Access::Private
            || fs::metadata(&self.path).map_err(cannot_read)?.mode() & 0o777 == SEARCHABLE
        {
            return Ok(false);
        }
        for file in fs::read_dir(&self.path).map_err(cannot_read)? {
            let file = file.map_err(cannot_read)?;
            if Some(&*file.file_name()) != self.waiting_room.file_name() && !is_safe(&file) {
                return Err(Error::Failed(format!(
                    "{} also holds {}, and handing files over would let everyone into it; use a new folder",
                    shown(&self.path),
                    quote(file.file_name().as_encoded_bytes())
                )));
            }
        }
        Ok(true)
    }

    fn failure(&self, verb: &str, name: &str, error: &io::Error) -> Error {
        failure(verb, &self.path.join(name), error)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        lock(&LEFTOVERS).retain(|made| made.waiting_room.path() != self.waiting_room);
    }
}

fn shown(path: &Path) -> String {
    quote(path.as_os_str().as_encoded_bytes())
}

/// The error for what could not be done with the folder, or with a file in it.
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot {verb} {}: {}", shown(path), describe(error)))
}
