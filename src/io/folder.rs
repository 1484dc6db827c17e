//! The folder that `--split` fills: safe names for its files, and no file in it before all are whole.

mod signals;

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use siphasher::sip128::SipHasher;

use crate::cli::{Error, Report, Result, describe};
use crate::text::escape::quote;

/// With the hash and the suffixes, this stays under the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 200;

/// The name of the file for a tag's value. Distinct values have distinct names, and none is `index`, which a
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

/// Files wait in a hidden folder inside the real one until [`Folder::publish`]. If it is dropped before
/// that, or SIGTERM, SIGINT or SIGHUP ends the process, nothing of this run is left.
pub struct Folder {
    path: PathBuf,
    waiting_room: PathBuf,
    names: Vec<String>,
}

/// What an open [`Folder`] has made, and must remove when the run ends.
struct Leftovers {
    waiting_room: PathBuf,
    /// The real folder, if this run made it and has published nothing in it.
    new_folder: Option<PathBuf>,
}

impl Leftovers {
    fn remove(&self) {
        // After a signal, another thread may still be adding files. Any other failure goes unreported: either
        // the files are in place, or the run is reporting a greater fault.
        let is_refilled = |error: io::Error| error.kind() == ErrorKind::DirectoryNotEmpty;
        for _ in 0..100 {
            if !fs::remove_dir_all(&self.waiting_room).is_err_and(is_refilled) {
                break;
            }
        }
        if let Some(folder) = &self.new_folder {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// The clean-up after a signal waits for this lock, so a signal never leaves a folder half published.
fn leftovers() -> MutexGuard<'static, Vec<Leftovers>> {
    static ALL: Mutex<Vec<Leftovers>> = Mutex::new(Vec::new());
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the lock until the process ends, so that no other thread reports the missing files as an error.
fn clean_up_after_signal() {
    let all = leftovers();
    all.iter().for_each(Leftovers::remove);
    std::mem::forget(all);
}

impl Folder {
    /// Makes the folder, for its owner alone, unless it exists.
    pub fn open(path: &Path, report: &Report) -> Result<Folder> {
        signals::before_dying(clean_up_after_signal).map_err(|error| failure("create", path, &error))?;
        let mut leftovers = leftovers();
        let make_private = |path: &Path| DirBuilder::new().mode(0o700).create(path);
        let is_ours = match make_private(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
            made => made.map(|()| true).map_err(|error| failure("create", path, &error))?,
        };
        // A run that was killed may have left its folder behind.
        let mut attempt = 0;
        loop {
            let waiting_room = path.join(format!(".{}-{}-{attempt}", report.tool().name, std::process::id()));
            match make_private(&waiting_room) {
                Ok(()) => {
                    let new_folder = is_ours.then(|| path.into());
                    leftovers.push(Leftovers { waiting_room: waiting_room.clone(), new_folder });
                    return Ok(Folder { path: path.into(), waiting_room, names: Vec::new() });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                Err(error) => return Err(failure("write in", path, &error)),
            }
        }
    }

    /// Where the file of this name is until it is published.
    pub fn waiting_path(&self, name: &str) -> PathBuf {
        self.waiting_room.join(format!("{name}.part"))
    }

    /// It never overwrites, so where a file system ignores case, one owner's file cannot pass for another's.
    pub fn add(&mut self, name: String, content: &[u8]) -> Result<()> {
        let _no_clean_up_meanwhile = leftovers();
        let written = File::create_new(self.waiting_path(&name)).and_then(|mut file| file.write_all(content));
        written.map_err(|error| failure("write", &self.path.join(&name), &error))?;
        self.names.push(name);
        Ok(())
    }

    /// Adds to the end of a file. No file stays open, since there may be more of them than descriptors.
    pub fn append(&self, name: &str, content: &[u8]) -> Result<()> {
        let file = File::options().append(true).open(self.waiting_path(name));
        let written = file.and_then(|mut file| file.write_all(content));
        written.map_err(|error| failure("write", &self.path.join(name), &error))
    }

    /// Moves the files into place, in the order in which they were added.
    pub fn publish(self) -> Result<()> {
        let mut leftovers = leftovers();
        for name in &self.names {
            let target = self.path.join(name);
            fs::rename(self.waiting_path(name), &target)
                .map_err(|error| failure("write", &target, &error))?;
        }
        for own in leftovers.iter_mut().filter(|made| made.waiting_room == self.waiting_room) {
            own.new_folder = None;
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        leftovers()
            .extract_if(.., |made| made.waiting_room == self.waiting_room)
            .for_each(|own| own.remove());
    }
}

/// The error for what could not be done with the folder, or with a file in it.
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!(
        "cannot {verb} {}: {}",
        quote(path.as_os_str().as_encoded_bytes()),
        describe(error)
    ))
}
