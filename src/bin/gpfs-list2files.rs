//! A list from mmapplypolicy → the files in it that are selected.

use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool, mark};
use dirflame::dirs::attribute::{Attribute, Role};
use dirflame::files::{Action, Query, Selection, Split, Style};
use dirflame::gpfs::{ListOptions, Outlet, Parts, Scan, Store};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "gpfs-list2files",
    usage: concat!(
        "\
Usage: gpfs-list2files [OPTION]... [FILE]...
Print the selected files of a list from mmapplypolicy: KB, BYTES, USED, USER, PATH.
Directories are left out, unless --where type=d asks for them.

      --print0           print raw paths that end in NUL, for xargs -0 and tar --null -T
      --records          print the records as they came, for gpfs-list2dir
      --split KEY        write a list for each user, group or fileset, or another field of --where
  -o, --output DIR       the folder for --split
",
        dirflame::list_options_help!()
    ),
    example: "gpfs-list2files --under /gpfs/fs0/scratch --larger 100G scan.list.dirflame | sort -rn | head",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "only the directories of --under-from are held, so split that file",
};

#[derive(Default)]
struct Options {
    list: ListOptions,
    selection: Selection,
    prints_paths: bool,
    prints_records: bool,
    split_key: Option<Attribute>,
    folder: Option<PathBuf>,
}

impl Options {
    fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--print0" => self.prints_paths = true,
            "--records" => self.prints_records = true,
            "--split" => {
                let keys = Attribute::with_role(Role::Condition).map(|key| (key.name(), key));
                self.split_key = Some(args.choice(&Vec::from_iter(keys))?);
            }
            "-o" | "--output" => self.folder = Some(args.value()?.into()),
            _ if self.list.take_flag(flag, args)? || self.selection.take_flag(flag, args)? => {}
            _ => return Err(args.unknown()),
        }
        Ok(())
    }

    fn split(&self) -> Result<Option<Split>> {
        match (self.split_key, self.folder.clone()) {
            (None, None) => Ok(None),
            (Some(key), Some(folder)) => Ok(Some(Split { key, folder, reader: None })),
            (Some(_), None) => Err(Error::Usage("--split needs a folder for its lists: -o DIR".into())),
            (None, Some(_)) => {
                Err(Error::Usage("-o goes with --split; a single list is written to stdout".into()))
            }
        }
    }

    fn style(&self) -> Result<Style> {
        match (self.prints_paths, self.prints_records) {
            (true, true) => Err(Error::Usage("--print0 and --records cannot go together".into())),
            (true, false) => Ok(Style::Print0),
            (false, true) => Ok(Style::Records { terminator: self.list.terminator() }),
            (false, false) => Ok(Style::Tsv),
        }
    }
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    args.read_flags(|flag, args| options.take_flag(flag, args))?;
    let (style, split) = (options.style()?, options.split()?);
    let mut query = Query::new(options.selection, Action::Print(style), report)?;
    query.split = split;
    let parts = query.split.as_ref().map(|split| Parts::open(split, style, report)).transpose()?;
    let outlet = Outlet::new(out, parts.map(|parts| Box::new(parts) as Box<dyn Store>), &query);
    let outcome = Scan::run_into(args.files(), &options.list, &query, report, outlet);
    let reason = match outcome {
        Ok(()) => report.incomplete_reason(),
        Err(Error::Done) => None,
        Err(_) => Some(format!("{} failed", TOOL.name)),
    };
    // Only records are read by a tool that knows the mark. To `tar` or `rm`, it would be a file's name.
    if let (Style::Records { terminator }, Some(reason), None) = (style, reason, &query.split) {
        out.put(format!("{}: {reason}", mark::PREFIX).as_bytes());
        out.put(&[terminator]);
        return outcome.and(out.flush());
    }
    outcome
}
