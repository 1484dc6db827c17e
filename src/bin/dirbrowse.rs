//! Dirs → a screen to walk through, and the paths that were marked there.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use dirflame::browse::answers::{Answerer, Scans};
use dirflame::browse::question::GivenSelection;
use dirflame::browse::scan_file::HeldFile;
use dirflame::browse::session;
use dirflame::browse::state::Browser;
use dirflame::browse::terminal::Terminal;
use dirflame::change::Comparison;
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::text::escape::{printable, quote};
use dirflame::{cli, comparison_help, sniff};

static TOOL: Tool = Tool {
    name: "dirbrowse",
    usage: concat!(
        "\
Usage: dirbrowse [OPTION]... [SCAN]
Walk through a scan in the terminal, by directory, owner, age and change. ? shows the keys.
Space marks a row, and q prints the marked paths. A scan from dirpack opens at once.

      --list FILE        show every file, from this Parquet list (default: NAME.parquet
                         beside NAME.dirs.zst)
      --before OLD       show what has changed since this older scan",
        comparison_help!(),
        "
      --under DIR        keep only this subtree, under any group key; repeatable
      --where TAG=VALUE  keep only lines with this tag, or with != all others; repeatable
      --exclude GLOB     leave out directories and named files that match; repeatable
      --exclude-from FILE
                         the same, with one GLOB a line
      --older AGE        keep only months of last use that are wholly AGE old (90d, 8w, 1y)
      --newer AGE        keep only the other months
      --now DATE         what ages count from, in UTC (default: the time of the scan)
  -j, --threads N        read with N threads (default: one for each core, up to 8)"
    ),
    example: "dirbrowse --before last-week.dirs.zst today.dirs.zst > marked.txt",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: "pack the scan first, with dirsum -S 256M | dirpack",
};

struct Options {
    /// The scan, and after it the old one if there is one.
    scans: Vec<OsString>,
    list: Option<OsString>,
    comparison: Comparison,
    selection: GivenSelection,
    read: ReadOptions,
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn parse_options(args: &mut Args, report: &Report) -> Result<Options> {
    let (mut read, mut selection, mut old) =
        (ReadOptions::keeping(KeptTags::Only(&[])), GivenSelection::default(), None);
    let (mut list, mut comparison) = (None, Comparison::default());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--before" => old = Some(args.value()?),
            "--list" => list = Some(args.value()?),
            _ if comparison.take_flag(&flag) => {}
            "--by" => {
                return Err(Error::Usage(
                    "there is no --by; the views Owners, Ages and Kinds group by tags".into(),
                ));
            }
            // The help screen repeats these flags in the `dirtop` command that it shows.
            "--where" | "--exclude" | "--exclude-from" | "--older" | "--newer" | "--now" => {
                let value = args.value()?;
                let mut again = Args::new([flag.clone().into(), value.clone()], report);
                again.next_flag().and_then(|_| read.take_flag(&flag, &mut again))?;
                selection.flags.push((flag, value.into_vec()));
            }
            _ => read.take_flag(&flag, args)?,
        }
    }
    selection.under = read.under.paths().map(Vec::from).collect();
    let scan = match &args.files()[..] {
        [] if io::stdin().is_terminal() => return Err(Error::Usage("name a scan, or pipe one in".into())),
        [] => "-".into(),
        [scan] => scan.clone(),
        _ => {
            return Err(Error::Usage(
                "it shows one scan; --before compares two, and dirsum adds several up".into(),
            ));
        }
    };
    if scan == "-" && old.as_ref() == Some(&scan) {
        return Err(Error::Usage("the old scan and the new one cannot both be stdin".into()));
    }
    if old.is_none() && comparison.finds_moves.is_some() {
        return Err(Error::Usage("--moves and --no-moves go with --before".into()));
    }
    Ok(Options { scans: [scan].into_iter().chain(old).collect(), list, comparison, selection, read })
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let Options { scans, list, comparison, selection, read } = parse_options(args, report)?;
    let terminal = Terminal::find()?;
    let files = scans
        .into_iter()
        .map(|name| HeldFile::open_scan(name, read.threads, report))
        .collect::<Result<_>>()?;
    let mut scans = Scans::open(files, selection, read, report)?;
    scans.open_list(list)?;
    let mut browser = Browser::new(&mut scans);
    if browser.scan.census.lines == 0 && browser.old_scan.is_none() {
        report.warn("the scan is empty, so there is nothing to show");
    } else {
        session::run(&mut browser, Answerer::new(scans), comparison, terminal)?;
    }
    print_marks(&browser, report, out)
}

/// The screen is gone by now, so the warnings about the marked paths are repeated on stderr.
fn print_marks(browser: &Browser, report: &Report, out: &mut Output) -> Result<()> {
    browser
        .messages
        .iter()
        .filter(|message| !message.starts_with("note: "))
        .for_each(|message| report.error(message));
    for reason in &browser.incomplete {
        report.incomplete_once(reason, format_args!("the figures were incomplete: {reason}"));
    }
    browser
        .marks
        .surprises()
        .for_each(|(path, clause)| report.warn(format_args!("{} {clause}", quote(path))));
    for (path, _) in browser.marks.outermost() {
        // People read these on a terminal, and our readers undo the escapes.
        out.put(printable(path).as_bytes());
        out.end_line()?;
    }
    out.write_mark(report.incomplete_reason().as_deref())
}
