//! `--exclude` and `--exclude-from`: their one parser, and what is said of a pattern that matches nothing.

use std::ffi::OsString;

use bstr::ByteSlice;
use siphasher::sip::SipHasher24;

use super::glob::Glob;
use super::patterns::PathGlob;
use super::sightings::Sightings;
use super::trie::Trie;
use crate::cli::{Args, Error, Report, Result};
use crate::io::Input;
use crate::select::criteria::InputKind;
use crate::text::escape::quote;

/// What is to be left out. Threads can share it.
#[derive(Default)]
pub struct Exclusions {
    pub(super) trie: Trie,
    /// The patterns with wildcards and without a slash, each with its number in the sightings.
    pub(super) name_globs: Vec<(Glob, usize)>,
    /// The patterns with wildcards and a slash. Each is widened to match a whole normalised path.
    pub(super) path_globs: Vec<PathGlob>,
    /// Whether some pattern that may start at any depth is expected to match.
    pub(super) expects_floating_matches: bool,
    /// Each pattern has two flags: one for a match, and the next for a match of a symlink.
    pub(super) sightings: Sightings,
    /// The patterns of `--exclude`, as they were typed.
    typed: Vec<Vec<u8>>,
    /// The files of `--exclude-from`, until they are read.
    files: Vec<OsString>,
    /// The sum of the digests of the patterns in those files. A sum does not depend on their order.
    digest: Option<u64>,
    expected: Vec<Expected>,
}

/// A pattern that should match something. A mere name after `--exclude`, such as `.git`, may well not.
struct Expected {
    /// Where the pattern was typed, and its text, for a message.
    source: String,
    sightings: Vec<usize>,
    /// Whether the pattern is a line of a file that names one thing, which is how data is exempted from a purge.
    is_exemption: bool,
    /// Whether the pattern has a slash.
    is_path: bool,
}

impl Exclusions {
    /// Takes `flag` and its value if it is one of these options, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--exclude" => self.add_typed(args.bytes()?)?,
            "--exclude-from" => self.files.push(args.value()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add_typed(&mut self, pattern: Vec<u8>) -> Result<()> {
        let source = format!("--exclude {}", quote(&pattern));
        let sightings = self.compile(&pattern).map_err(|why| Error::Usage(format!("{source}: {why}")))?;
        if pattern.contains(&b'/') {
            self.expected.push(Expected { source, sightings, is_exemption: false, is_path: true });
        }
        self.typed.push(pattern);
        Ok(())
    }

    /// Reads the files of `--exclude-from`. Call it after the last flag, and before the input is opened.
    pub fn read_files(&mut self, report: &Report) -> Result<()> {
        for file in std::mem::take(&mut self.files) {
            let mut has_lines = false;
            Input::open(vec![file], report)?.for_each_line(|line| {
                has_lines = true;
                match line.text().trim_ascii() {
                    text if report.take_comment(text, line.number) => Ok(()),
                    text => self.add_line(text, &report.place(line.number)),
                }
            })?;
            // A failed export or a full disk leaves such a file, and then nothing is protected.
            if !has_lines {
                report.incomplete("a file of --exclude-from was empty", format_args!(
                    "--exclude-from: {} is empty, so it leaves nothing out; if that is meant, put a # comment in it",
                    report.file_name()
                ));
            }
        }
        Ok(())
    }

    fn add_line(&mut self, line: &[u8], place: &str) -> Result<()> {
        let (pattern, source) = (without_remark_or_quotes(line), format!("{place}: {}", quote(line)));
        if pattern.is_empty() {
            return Ok(());
        }
        let refuse = |why| Error::Failed(format!("--exclude-from: {source}: {why}"));
        let mut sightings = self.compile(pattern).map_err(refuse)?;
        if pattern != line {
            // What looks like a remark could be a part of a name, which must not lose its protection.
            sightings.extend(self.compile(line).into_iter().flatten().filter(|_| line.starts_with(b"/")));
        }
        self.digest = Some(self.digest.unwrap_or(0).wrapping_add(SipHasher24::new().hash(pattern)));
        let is_path = pattern.contains(&b'/');
        if !is_path && (pattern.contains(&b'\t') || pattern.contains_str(" #")) {
            return Err(refuse(
                "wanted one pattern; put \"# \" before a remark, and write a name's # as \\x23",
            ));
        }
        let is_exemption =
            pattern.starts_with(b"/") || Glob::parse(pattern).is_ok_and(|it| it.as_literal().is_some());
        self.expects_floating_matches |= !is_path;
        self.expected.push(Expected { source, sightings, is_exemption, is_path });
        Ok(())
    }

    /// Whether nothing is left out. The files must have been read.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.typed.is_empty() && self.digest.is_none()
    }

    /// Whether [`Exclusions::report_unmatched`] has any pattern to check.
    pub fn expects_matches(&self) -> bool {
        !self.expected.is_empty()
    }

    /// Whether [`Exclusions::report_unmatched`] has nothing to say, however much more input there is.
    pub fn have_all_matched(&self) -> bool {
        self.expected
            .iter()
            .all(|it| self.has_matched(it, false) || (!it.is_path && self.has_matched(it, true)))
    }

    fn has_matched(&self, expected: &Expected, is_link: bool) -> bool {
        expected.sightings.iter().any(|&sighting| self.sightings.is_marked(sighting + usize::from(is_link)))
    }

    /// The options, for the scan line.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let typed = self.typed.iter().map(|pattern| [b"--exclude ", &pattern[..]].concat());
        typed.chain(self.digest.map(|digest| format!("--exclude-from {digest:016x}").into_bytes()))
    }

    pub fn sightings(&self) -> &Sightings {
        &self.sightings
    }

    /// Names the patterns that should have matched and have not. For this to be right, every path of the input
    /// must have been judged, even one that another option has left out.
    pub fn report_unmatched(&self, input: InputKind, report: &Report) {
        let nothing = match input {
            InputKind::List => "no record",
            InputKind::Dirs => "no directory or named file (a scan names no small file or empty directory)",
        };
        for expected @ Expected { source, is_exemption, is_path, .. } in &self.expected {
            let warning = match (self.has_matched(expected, false), self.has_matched(expected, true)) {
                (true, _) => continue,
                (_, true) if !is_path => continue,
                // Whoever moves a directory often leaves a symlink in its place.
                (_, true) => {
                    format!("{source} matches only a symlink; give the real path of what that points to")
                }
                _ if *is_exemption => format!(
                    "{source} matches {nothing}; if it was mistyped or renamed, it is not left out, \
                     so correct the line or remove it"
                ),
                _ => format!("{source} matches {nothing}; spell it as the input does"),
            };
            if *is_exemption {
                report.incomplete("a line of --exclude-from matches nothing", warning);
            } else {
                report.warn(warning);
            }
        }
    }
}

/// A line without a remark such as `  # until March` at its end, and without quotes around the rest.
fn without_remark_or_quotes(line: &[u8]) -> &[u8] {
    let is_blank = |at: usize| line.get(at).is_none_or(u8::is_ascii_whitespace);
    let remark = (1..line.len()).find(|&at| line[at] == b'#' && is_blank(at - 1) && is_blank(at + 1));
    match line[..remark.unwrap_or(line.len())].trim_ascii_end() {
        [b'"', inside @ .., b'"'] | [b'\'', inside @ .., b'\''] => inside,
        text => text,
    }
}
