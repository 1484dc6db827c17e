//! The options that say how to read a list. This is their one parser.

use std::ffi::OsString;

use super::escapes::Escape;
use super::template::Template;
use super::transcript::LogOptions;
use crate::cli::{Args, Error, Report, Result};
use crate::files::{Selection, SumOptions};
use crate::io::Input;

/// How a file with several names counts.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkCounting {
    Once,
    Each,
}

impl LinkCounting {
    pub const CHOICES: [(&str, LinkCounting); 2] =
        [("once", LinkCounting::Once), ("each", LinkCounting::Each)];
}

/// How to read the input. `None` leaves a choice to the input, or to the machine.
#[derive(Default)]
pub struct ListOptions {
    /// The layout that `--show` or `--record` gave.
    pub template: Option<Template>,
    pub escape: Option<Escape>,
    pub is_nul_terminated: bool,
    pub links: Option<LinkCounting>,
    pub threads: Option<usize>,
    pub log: LogOptions,
}

impl ListOptions {
    /// Takes `flag` and its value if it is an option of every tool that reads lists, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--show" | "--record" => {
                let is_whole_line = flag == "--record";
                if self.template.as_ref().is_some_and(|earlier| earlier.is_whole_line() != is_whole_line) {
                    return Err(Error::Usage("--show and --record cannot go together".into()));
                }
                let parse = if is_whole_line { Template::parse_whole_line } else { Template::parse };
                self.template =
                    Some(parse(&args.bytes()?).map_err(|why| Error::Usage(format!("{flag}: {why}")))?);
            }
            "--escape" => self.escape = args.choice(&Escape::CHOICES)?,
            "-0" | "--null" => self.is_nul_terminated = true,
            "-j" | "--threads" => self.threads = Some(args.threads()?),
            _ => return self.log.take_flag(flag, args),
        }
        Ok(true)
    }

    /// The byte that ends a record.
    pub fn terminator(&self) -> u8 {
        if self.is_nul_terminated { 0 } else { b'\n' }
    }

    pub(super) fn open<'r>(&self, files: Vec<OsString>, report: &'r Report) -> Result<Input<'r>> {
        Input::with_terminator(files, self.terminator(), report)
    }

    /// Whether `--record` was given, so that the input does not come from mmapplypolicy.
    pub(super) fn has_whole_line_template(&self) -> bool {
        self.template.as_ref().is_some_and(Template::is_whole_line)
    }

    /// The escapes, unless each file's first record is to tell.
    pub(super) fn known_escape(&self) -> Option<Escape> {
        self.escape.or((self.is_nul_terminated || self.has_whole_line_template()).then_some(Escape::None))
    }
}

/// All the options that say how a list becomes dirs.
#[derive(Default)]
pub struct SummingOptions {
    pub list: ListOptions,
    pub selection: Selection,
    pub sums: SumOptions,
}

impl SummingOptions {
    /// Takes `flag` and its value if it is one of these options, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        if flag == "--links" {
            self.list.links = Some(args.choice(&LinkCounting::CHOICES)?);
            return Ok(true);
        }
        Ok(self.list.take_flag(flag, args)?
            || self.selection.take_flag(flag, args)?
            || self.sums.take_flag(flag, args)?)
    }
}

/// The part of `--help` that every tool that reads lists has. It is a macro so that `concat!` can take it.
#[macro_export]
macro_rules! list_options_help {
    () => {
        "
Selecting:
      --under DIR        only what is below DIR
      --under-from FILE  the same for each line of FILE, as dirtop --format paths writes them
      --name GLOB        only entries with such a name; several mean any of them
      --iname GLOB       the same in any case, and however an accent is spelled
      --perm MODE        only such permissions, as in find: 644, -4000, /o+w
      --exclude GLOB     leave out what matches, and all that is below it, as du does
      --exclude-from FILE
                         the same for each line of FILE; a line that matches nothing is exit 1
      --older AGE        only files neither read, written nor created for AGE (36h, 90d, 8w, 1y)
      --newer AGE        only files read, written or created within AGE
      --now DATE         what ages count from, in UTC (default: the time of the scan)
      --smaller SIZE     only files of less than SIZE (64K, 1.5G)
      --larger SIZE      only files of at least SIZE
      --where FIELD=VALUE
                         only these, or with != all others; the fields are
                         ext fileset gid group pool state type uid user
      --nouser           only files whose uid has no name

Reading:
      --show TEMPLATE    the SHOW layout, such as '{uid}:{size}:{kb}'; the fields are
                         size kb blocks mode type perm nlink uid gid user group atime mtime btime
                         ctime adays mdays fileset pool misc, and _
      --record TEMPLATE  the layout of a whole line, as from find -printf; it ends in {path},
                         and may have {inode}
      --escape KIND      auto (default), backslash, percent or none
  -0, --null             records end in NUL and paths are raw, as from find -printf
      --allow-skipped N  only warn if the log counts at most N 'skipped' files
      --allow-extra      accept more records than the log says were chosen, as hard links may cause
      --disjoint-lists   the policy's lists share no file, so they may be added up
  -j, --threads N        use N threads (default: the cores at hand, up to 8)
"
    };
}
