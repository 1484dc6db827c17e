//! The options of dir2html, and the file of quotas that one of them names.

use std::ffi::OsString;

use crate::change::Comparison;
use crate::cli::{Error, Report, Result};
use crate::quota::{self, Kind, Quotas};
use crate::select::{KeptTags, ReadOptions};

const SHOWN_TAGS: &[&str] = &["ext", "file", "fileset", "state", "type", "uid", "used", "user"];

/// The options that hold for one page and for `--split` alike.
pub struct Options {
    pub read: ReadOptions,
    pub title: Option<String>,
    pub before: Option<OsString>,
    pub comparison: Comparison,
    /// `--detail` and `--outline`.
    pub detail: Option<usize>,
    pub outline: Option<usize>,
    /// `--quota` and `--device`.
    pub quotas: Option<OsString>,
    pub device: Option<Vec<u8>>,
}

impl Default for Options {
    fn default() -> Options {
        let mut read = ReadOptions::keeping(KeptTags::Only(SHOWN_TAGS));
        read.keeps_left_out_lines = true;
        Options {
            read,
            title: None,
            before: None,
            comparison: Comparison::default(),
            detail: None,
            outline: None,
            quotas: None,
            device: None,
        }
    }
}

impl Options {
    /// Reads the file of `--quota`, and keeps the tags that it needs. With `--split`, only the kind of quota that
    /// the tag names counts.
    pub(super) fn read_quotas(
        &mut self,
        split_tag: Option<&str>,
        files: &[OsString],
        report: &Report,
    ) -> Result<Option<Quotas>> {
        let Some(file) = &self.quotas else {
            return self
                .device
                .as_ref()
                .map_or(Ok(None), |_| Err(Error::Usage("--device goes with --quota".into())));
        };
        if file == "-" && (files.is_empty() || files.iter().chain(&self.before).any(|scan| scan == "-")) {
            return Err(Error::Usage("the quotas and a scan cannot both be stdin".into()));
        }
        let no_kind = || Error::Usage("with --quota, --split takes fileset, user, uid, group or gid".into());
        let kind = split_tag.map(|tag| Kind::of_tag(tag).ok_or_else(no_kind)).transpose()?;
        let mut quotas = quota::read(file, self.device.as_deref(), report)?;
        kind.inspect(|&kind| quotas.keep_kind(kind));
        if quotas.wanted.is_empty() {
            let sort = kind.map_or(String::new(), |kind| format!(" on a {}", kind.name()));
            return Err(Error::Failed(format!(
                "{} has no limit{sort}; give another file, or leave out --quota",
                quotas.file_name
            )));
        }
        self.read.kept_tags = KeptTags::Only([SHOWN_TAGS, quota::TAGS].concat().leak());
        Ok(Some(quotas))
    }
}
