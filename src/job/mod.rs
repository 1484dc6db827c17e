//! Running a scan, and the nightly archive.
//!
//! A job starts the filters as programs, and learns only their exit status. It reads none of their messages.

pub mod nightly;
mod process;
pub mod scan;
pub mod shard;
mod words;

use std::io::{self, Read};
use std::path::Path;

use crate::cli::{Error, Result};
use crate::io::folder::failure;
use crate::text::escape::printable;

/// The endings of a saved scan and of its list of files.
const SCAN_SUFFIX: &str = ".dirs.zst";
const LIST_SUFFIX: &str = ".parquet";

trait OrCannot<T> {
    /// Turns a failure into "cannot VERB PATH: CAUSE".
    fn or_cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> OrCannot<T> for std::result::Result<T, E> {
    fn or_cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| failure(verb, path, &error.into()))
    }
}

fn shown(path: impl AsRef<Path>) -> String {
    printable(path.as_ref().as_os_str().as_encoded_bytes())
}

fn failed<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Failed(message.into()))
}

fn misused<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Usage(message.into()))
}

/// Hands `take` all that `source` has, as it comes, for as long as `take` gives true.
fn for_each_block(mut source: impl Read, mut take: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let mut block = vec![0; 256 << 10];
    while let length @ 1.. = source.read(&mut block)?
        && take(&block[..length])
    {}
    Ok(())
}

/// The paths of all that is in a folder, sorted.
fn entries_of(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.or_cannot("read", folder)?;
    paths.sort();
    Ok(paths)
}
