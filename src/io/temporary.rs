//! Temporary files. They have no name, so the kernel removes them however the process ends.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::cli::{Error, Result, describe};
use crate::text::escape::printable;

/// `$TMPDIR`, or `/tmp` if that is unset or empty.
pub fn default_folder() -> PathBuf {
    std::env::var_os("TMPDIR").filter(|folder| !folder.is_empty()).unwrap_or("/tmp".into()).into()
}

pub fn file_in(folder: &Path) -> Result<File> {
    tempfile::tempfile_in(folder).map_err(|error| failure(folder, &error))
}

/// The error for a temporary file that could not be made, written or read.
pub fn failure(folder: &Path, error: &io::Error) -> Error {
    let (folder, cause) = (printable(folder.as_os_str().as_bytes()), describe(error));
    Error::Failed(format!(
        "temporary file in {folder}: {cause}; name another folder in TMPDIR, or with -T where there is that option"
    ))
}
