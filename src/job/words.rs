//! A job's command line, most of which is passed on to other programs as it was typed.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{OrCannot, failed, misused, shown};
use crate::cli::{Args, Report, Result, describe};
use crate::files::{Action, FileQuery};
use crate::gpfs::SummingOptions;

/// The options of gpfs-list2dir that gpfs-list2files lacks.
const ONLY_FOR_SUMS: [&str; 4] = ["--tag", "--by", "--files-over", "--links"];

/// The words before `--`, and those after it.
pub fn split_at_dashes(words: &[OsString]) -> (&[OsString], &[OsString]) {
    match words.iter().position(|word| word == "--") {
        Some(at) => (&words[..at], &words[at + 1..]),
        None => (words, &[]),
    }
}

pub fn is_option(word: &OsStr) -> bool {
    word.as_bytes().starts_with(b"-")
}

/// The flag that a word starts with, and the value that is attached to it, as in `--days=3` or `-j4`.
pub fn flag_and_value(word: &OsStr) -> (&str, Option<&OsStr>) {
    let (flag, value) = match word.as_bytes() {
        long @ [b'-', b'-', ..] => {
            long.split_once_str("=").map_or((long, None), |(flag, value)| (flag, Some(value)))
        }
        short @ [b'-', _, value @ ..] => (&short[..2], Some(value).filter(|value| !value.is_empty())),
        _ => return ("", None),
    };
    (flag.to_str().unwrap_or_default(), value.map(OsStr::from_bytes))
}

/// Acts on one of the flags that every tool has, and refuses any other.
pub fn take_common_flag(word: &OsStr, report: &Report) -> Result<()> {
    let mut args = Args::new([word.into()], report);
    args.next_flag()?.map_or(Ok(()), |_| Err(args.unknown()))
}

/// Reads options of gpfs-list2dir as that tool does.
pub fn parse_summing(words: &[OsString], report: &Report) -> Result<SummingOptions> {
    let (mut options, mut args) = (SummingOptions::default(), Args::new(words.to_vec(), report));
    while let Some(flag) = args.next_flag()? {
        if !options.take_flag(&flag, &mut args)? {
            return Err(args.unknown());
        }
    }
    if !args.files().is_empty() {
        return misused("only options of gpfs-list2dir may follow --, and no file");
    }
    Ok(options)
}

/// The options for the tools that read a scan's list, each as a flag and perhaps its value.
pub struct ListArgs {
    options: Vec<(OsString, Option<OsString>)>,
    /// What the files of `--under-from` and `--exclude-from` held, by the position of their option. A file may be a
    /// pipe, and several programs on several nodes need it.
    files: Vec<(usize, Vec<u8>)>,
}

impl ListArgs {
    /// A mistyped option must fail now, and not after a scan of hours.
    pub fn parse(words: &[OsString], report: &Report) -> Result<ListArgs> {
        parse_summing(words, report)?;
        let (mut list, mut words) = (ListArgs { options: Vec::new(), files: Vec::new() }, words.iter());
        while let Some(word) = words.next() {
            let (flag, value) = match flag_and_value(word) {
                (flag, Some(value)) if flag.starts_with("--") => (flag.into(), Some(value.into())),
                _ if parse_summing(std::slice::from_ref(word), report).is_ok() => (word.clone(), None),
                _ => (word.clone(), words.next().cloned()),
            };
            if let Some(file) = value.as_ref().filter(|_| flag == "--under-from" || flag == "--exclude-from")
            {
                list.files.push((list.options.len(), read_whole(file.as_ref())?));
            }
            list.options.push((flag, value));
        }
        if !list.options.iter().any(|(flag, _)| flag == "--tag") {
            list.options.push(("--tag".into(), Some("all".into())));
        }
        parse_summing(&list.for_sums(), report)?.sums.check()?;
        Ok(list)
    }

    pub fn names_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Has the options name copies of their files, and checks the lines of those.
    pub fn copy_files_to(&mut self, folder: &Path, report: &Report) -> Result<()> {
        for (at, content) in self.files.drain(..) {
            // The name stays, for the messages about its lines.
            let original = PathBuf::from(self.options[at].1.take().unwrap_or_default());
            let copy = folder.join(format!("copy{at}-{}", shown(original.file_name().unwrap_or_default())));
            std::fs::write(&copy, content).or_cannot("write", &copy)?;
            self.options[at].1 = Some(copy.into());
        }
        // The tools themselves will give any warning.
        self.query(&Report::in_background(report.tool(), Default::default())).map(drop)
    }

    pub fn query(&self, report: &Report) -> Result<FileQuery> {
        let SummingOptions { selection, sums, .. } = parse_summing(&self.for_sums(), report)?;
        FileQuery::new(selection, Action::Sum(sums), report)
    }

    pub fn for_sums(&self) -> Vec<OsString> {
        self.without(&[])
    }

    pub fn for_files(&self) -> Vec<OsString> {
        self.without(&ONLY_FOR_SUMS)
    }

    fn without(&self, flags: &[&str]) -> Vec<OsString> {
        let kept =
            self.options.iter().filter(|(flag, _)| flag != "--" && !flags.iter().any(|other| flag == other));
        kept.flat_map(|(flag, value)| std::iter::once(flag).chain(value).cloned()).collect()
    }
}

fn read_whole(file: &Path) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    let outcome = match file.to_str() {
        Some("-") => io::stdin().read_to_end(&mut content),
        _ => std::fs::File::open(file).and_then(|mut opened| opened.read_to_end(&mut content)),
    };
    outcome
        .map(|_| content)
        .or_else(|error| failed(format!("cannot copy {}: {}", shown(file), describe(&error))))
}
