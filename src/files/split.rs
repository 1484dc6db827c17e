//! `gpfs-list2files --split`: which list each printed entry belongs in.
//!
//! A handler's output is one stream of bytes, whose order the main thread keeps. So each entry's text is
//! *labelled*: it follows the value of its key, and each of the two has its length before it.

use std::path::PathBuf;

use crate::cli::{Report, Result};
use crate::dirs::attribute::Attribute;
use crate::io::folder::{self, Access, Folder, Recipient};

/// Asks for one list for each value of `key`, in `folder`.
pub struct Split {
    pub key: Attribute,
    pub folder: PathBuf,
    /// It is set if each list is given to its owner.
    pub reader: Option<Recipient>,
}

impl Split {
    pub fn create_folder(&self, suffix: &'static str, report: &Report) -> Result<Folder> {
        let access = if self.reader.is_some() { Access::HandedOver } else { Access::Private };
        Folder::create(&self.folder, &[suffix], access, report)
    }

    /// Gives the whole list for `value` to its owner, if that was asked for.
    pub fn hand_over(&self, folder: &mut Folder, value: &[u8], suffix: &str) -> Result<()> {
        self.reader
            .map_or(Ok(()), |reader| folder.hand_over(&folder::file_name(value, suffix), reader, value))
    }
}

const LENGTH_BYTES: usize = size_of::<usize>();

/// Puts the label before the text that `out` has from `start` on.
pub(super) fn label(out: &mut Vec<u8>, start: usize, value: &[u8]) {
    let text_length = out.len() - start;
    for part in [&value.len().to_ne_bytes(), value, &text_length.to_ne_bytes()] {
        out.extend_from_slice(part);
    }
    out[start..].rotate_left(text_length);
}

/// Takes the first labelled entry off `stream`, and gives its key's value and its text.
pub fn split_off_labelled<'a>(stream: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut next = || {
        let length = stream.split_off(..LENGTH_BYTES)?.try_into().ok()?;
        stream.split_off(..usize::from_ne_bytes(length))
    };
    Some((next()?, next()?))
}
