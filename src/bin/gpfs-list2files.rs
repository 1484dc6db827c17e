//! A list from mmapplypolicy → the files in it that are selected.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool, mark};
use dirflame::dirs::attribute::{Attribute, Role};
use dirflame::dirs::tags;
use dirflame::files::{Action, FileColumn, FileQuery, Selection, Split, Style};
use dirflame::gpfs::{ListOptions, ListParts, ListScan, ListStore, Outlet};
use dirflame::io::threads::default_threads;
use dirflame::parquet::{self, FileChange, GROUP_ROWS, SortOptions, Writer};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "gpfs-list2files",
    usage: concat!(
        "\
Usage: gpfs-list2files [OPTION]... [FILE]...
   or: gpfs-list2files --format parquet [OPTION]... [FILE]... > scan.parquet
   or: gpfs-list2files --before OLD.parquet [OPTION]... NEW.parquet
Print the selected files of a list, as text or Parquet: KB, BYTES, USED, USER, PATH.

      --all              print directories too
      --format FORMAT    tsv (default), csv, json, or parquet: a sorted list that is quick to search
      --columns NAME,... what to print: path dir name type perm bytes kb user uid group gid used
                         atime mtime btime state pool fileset nlink inode generation device
                         snapshot scanned, and with --before change old_path
      --print0           print raw paths that end in NUL, for xargs -0 and tar --null -T
      --records          print the records as a list, for gpfs-list2dir
      --before OLD       print what differs from the earlier list OLD, and how
      --change KIND,...  only these: gone new moved recalled migrated changed
      --split KEY        write a list for each user, group or fileset, or another field of --where
  -o, --output DIR       the folder for --split
      --chown            let only its own user or group read each of those lists; this needs root
  -S, --memory SIZE      past this (default 1G), Parquet and --before spill sorted runs to disk
  -T, --temp-dir DIR     where to spill (default $TMPDIR, else /tmp)
      --group-rows N     the rows in each row group of Parquet (default 131072)
",
        dirflame::list_options_help!()
    ),
    example: "gpfs-list2files --under /gpfs/fs0/scratch --larger 100G scan.list.dirflame | sort -rn | head",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "give -S a size well below the memory at hand, or split the file of --under-from",
};

const FORMATS: [(&str, Style); 4] =
    [("tsv", Style::Tsv), ("csv", Style::Csv), ("json", Style::Json), ("parquet", Style::Rows)];

#[derive(Default)]
struct Options {
    list: ListOptions,
    selection: Selection,
    sort: SortOptions,
    format: Option<Style>,
    prints_paths: bool,
    prints_records: bool,
    prints_all: bool,
    columns: Vec<FileColumn>,
    before: Option<OsString>,
    changes: Vec<FileChange>,
    split_key: Option<Attribute>,
    folder: Option<PathBuf>,
    hands_over: bool,
    group_rows: Option<usize>,
}

fn usage<T>(what: &str) -> Result<T> {
    Err(Error::Usage(what.into()))
}

/// The flag's value, as names with commas between them.
fn choices<T: Copy>(args: &mut Args, known: &[(&str, T)]) -> Result<Vec<T>> {
    let wanted = format!("some of {}", Vec::from_iter(known.iter().map(|choice| choice.0)).join(","));
    let find = |name: &str| Some(known.iter().find(|choice| choice.0.eq_ignore_ascii_case(name.trim()))?.1);
    args.parsed(&wanted, |text| text.split(',').map(find).collect())
}

impl Options {
    fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--all" => self.prints_all = true,
            "--format" => self.format = Some(args.choice(&FORMATS)?),
            "--columns" => self
                .columns
                .extend(choices(args, &Vec::from_iter(FileColumn::all().map(|it| (it.name(), it))))?),
            "--print0" => self.prints_paths = true,
            "--records" => self.prints_records = true,
            "--before" => self.before = Some(args.value()?),
            "--change" => self.changes.extend(choices(args, &FileChange::NAMED)?),
            "--split" => {
                let keys = Attribute::with_role(Role::Condition).map(|key| (key.name(), key));
                self.split_key = Some(args.choice(&Vec::from_iter(keys))?);
            }
            "-o" | "--output" => self.folder = Some(args.value()?.into()),
            "--chown" => self.hands_over = true,
            "--group-rows" => {
                let parse = |text: &str| text.parse().ok().filter(|rows| (1..=1 << 20).contains(rows));
                self.group_rows = Some(args.parsed("a number from 1 to 1048576", parse)?);
            }
            _ if self.sort.take_flag(flag, args)? => {}
            _ if self.list.take_flag(flag, args)? || self.selection.take_flag(flag, args)? => {}
            _ => return Err(args.unknown()),
        }
        Ok(())
    }

    fn split(&self) -> Result<Option<Split>> {
        let reader =
            self.split_key.filter(|_| self.hands_over).and_then(|key| tags::recipient_of(key.name()));
        match (self.split_key, self.folder.clone()) {
            _ if self.hands_over && reader.is_none() => {
                usage("--chown goes with --split user, uid, group or gid")
            }
            (None, None) => Ok(None),
            (Some(key), Some(folder)) => Ok(Some(Split { key, folder, reader })),
            (Some(_), None) => usage("--split needs a folder for its lists: -o DIR"),
            (None, Some(_)) => usage("-o goes with --split; a single list is written to stdout"),
        }
    }

    fn style(&self) -> Result<Style> {
        let style = match (self.prints_paths, self.prints_records, self.format) {
            (false, false, format) => format.unwrap_or(Style::Tsv),
            (true, false, None) => Style::Print0,
            (false, true, None) => Style::Records { terminator: self.list.terminator() },
            (true, true, _) => return usage("--print0 and --records cannot go together"),
            _ => return usage("--format cannot go with --print0 or --records"),
        };
        let shows_change =
            self.columns.iter().any(|column| matches!(column, FileColumn::Change | FileColumn::OldPath));
        if !self.columns.is_empty() && (style.makes_list() || style == Style::Print0) {
            usage("--columns goes with --format tsv, csv or json")
        } else if self.before.is_none() && (shows_change || !self.changes.is_empty()) {
            usage("--change, and the columns change and old_path, need --before")
        } else if self.before.is_some() && style.makes_list() {
            usage("--before cannot go with --records or --format parquet")
        } else if style == Style::Rows && self.split_key.is_none() && io::stdout().is_terminal() {
            usage("Parquet is not for a terminal; send it to a file: > scan.parquet")
        } else {
            Ok(style)
        }
    }
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    args.read_flags(|flag, args| options.take_flag(flag, args))?;
    let (style, split, mut files) = (options.style()?, options.split()?, args.files());
    files.extend(files.is_empty().then(|| "-".into()));
    if options.before.is_some() && files.len() > 1 {
        return usage("--before compares one list with one other");
    }
    let Options { list, selection, sort, columns, before, changes, .. } = options;
    let mut query = FileQuery::new(selection, Action::Print(style), report)?;
    (query.split, query.prints_all) = (split, options.prints_all || style == Style::Rows);
    if !columns.is_empty() {
        query.columns = columns;
    } else if before.is_some() {
        query.columns.extend([FileColumn::Change, FileColumn::OldPath]);
    }
    let threads = list.threads.unwrap_or_else(default_threads);
    let store: Option<Box<dyn ListStore>> = match (style, query.split.as_ref()) {
        (Style::Rows, split) => {
            let group_rows = options.group_rows.unwrap_or(GROUP_ROWS);
            Some(Box::new(Writer::new(split, sort.clone(), group_rows, threads, report)?))
        }
        (_, Some(split)) => Some(Box::new(ListParts::open(split, style, report)?)),
        (_, None) => None,
    };
    let mut outlet = Outlet::new(out, store, &query);
    if style == Style::Csv {
        let names = Vec::from_iter(query.columns.iter().map(|column| column.name()));
        outlet.put_comments((names.join(",") + "\n").as_bytes())?;
    }
    let outcome = match before {
        Some(old) => {
            let changes =
                if changes.is_empty() { FileChange::NAMED.map(|named| named.1).into() } else { changes };
            parquet::compare([&old, &files[0]], &changes, &query, (sort, threads), report, outlet)
        }
        None if parquet::starts_with_parquet(&files) => {
            parquet::answer(&files, &query, threads, report, outlet)
        }
        None => ListScan::run_into(files, &list, &query, report, outlet),
    };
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
