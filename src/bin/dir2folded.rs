//! Dirs → folded stacks.

use std::ffi::OsString;
use std::process::ExitCode;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::dirs::scan_line::PRUNED;
use dirflame::dirs::{Column, Sums};
use dirflame::flame::from_dirs::{self, Merging};
use dirflame::flame::merged;
use dirflame::scan::{Reader, Scan, Summary};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::text::units::{Decimal, with_commas};
use dirflame::{cli, dirs, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dir2folded",
    usage: concat!(
        "\
Usage: dir2folded [OPTION]... [FILE]...
Turn dirs into the folded stacks that folded2svg and flamegraph.pl draw.

      --value COLUMN     kb (default), files or bytes
      --min-share PERCENT
                         credit subtrees below this share of the total to their parent
                         (default: 0 up to 100,000 directories, else 0.001)
      --mark-merged      with --min-share: add comments that tell folded2svg what was merged
      --before FILE      an older scan: write old and new counts, for a differential graph
      --files            draw the files that the scan names, as leaves",
        read_options_help!()
    ),
    example: "dir2folded scan.dirs | folded2svg --countname kbytes > scan.svg",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: dirs::MEMORY_ADVICE,
};

/// Up to this many directories, nothing is merged unless the user asks for it.
const MOST_DIRECTORIES_UNPRUNED: u64 = 100_000;
/// flamegraph.pl hides what is under 0.1 of its 1,180 pixels, or 0.0085%, so it draws the same after this.
const DEFAULT_MIN_PERCENT: Decimal = Decimal { units: 1, scale: 1000 };

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

struct Options {
    reading: ReadOptions,
    value: Column,
    min_percent: Option<Decimal>,
    marks_merged: bool,
    before: Option<OsString>,
}

impl Options {
    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--value" => self.value = args.choice(&Column::CHOICES)?,
            "--min-share" => {
                self.min_percent = Some(args.parsed("a percentage from 0 to 100", parse_percent)?)
            }
            "--mark-merged" => self.marks_merged = true,
            "--before" => self.before = Some(args.value()?),
            "--files" => self.reading.kept_tags = KeptTags::Only(&["file"]),
            _ => self.reading.take_flag(flag, args)?,
        }
        Ok(())
    }
}

fn parse_percent(text: &str) -> Option<Decimal> {
    Decimal::parse(text.strip_suffix('%').unwrap_or(text))
        .filter(|percent| percent.units <= 100 * percent.scale)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let reading = ReadOptions::keeping(KeptTags::Only(&[]));
    let mut options =
        Options { reading, value: Column::Kb, min_percent: None, marks_merged: false, before: None };
    args.read_flags(|flag, args| options.take(flag, args))?;
    let (reader, value) = (Reader::new(&options.reading, report), options.value);
    let column = move |sums: &Sums| i128::from(value.of(sums));
    let Some(before) = options.before.clone() else {
        let (files, builder, columns) =
            (args.files(), Builder::new(report), move |sums: &Sums| [column(sums)]);
        // The default share depends on how many directories are selected, which an index cannot tell.
        let (scan, summary) = if options.reading.has_filter() && options.min_percent.is_none() {
            reader.read_tree(files, builder, columns).map(|(tree, summary)| (Scan::Tree(tree), summary))?
        } else {
            reader.open_scan(files, builder, columns)?
        };
        return fold(&scan, &[summary], &options, report, out);
    };
    let (files, builder) = ((before, args.files()), Builder::new(report));
    let (tree, summaries) =
        reader.read_pair(files, builder, |old| [column(old), 0], |new| [0, column(new)])?;
    fold(&Scan::Tree(tree), &summaries, &options, report, out)
}

/// `scans` describes the scan behind each of the columns.
fn fold<const N: usize>(
    scan: &Scan<N>,
    scans: &[Summary; N],
    options: &Options,
    report: &Report,
    out: &mut Output,
) -> Result<()> {
    let extent = from_dirs::measure(scan, options.value)?;
    let min_percent = options.min_percent.or_else(|| {
        (extent.directories > MOST_DIRECTORIES_UNPRUNED).then(|| {
            report.note(format_args!(
                "{} directories: subtrees under 0.001% of the total are credited to their parent; \
                 folded2svg has room for --min-share 0.00001 --mark-merged, and --under shows the inside of one",
                with_commas(extent.directories)
            ));
            DEFAULT_MIN_PERCENT
        })
    });
    // Scripts rely on `--min-share` giving nothing but stacks for format 1, so there the comments are opt-in.
    let is_marked =
        options.marks_merged || options.min_percent.is_none() || scans.iter().any(|scan| scan.is_format_2);
    let merging = min_percent.filter(|percent| percent.units > 0).map(|percent| {
        // The threshold is never 0, or no subtree would count as small in an old scan that is empty.
        let least_of =
            |total| percent.times(total).map_or(u128::MAX, |hundredfold| hundredfold.div_ceil(100));
        Merging { least: extent.totals.map(|total| least_of(total).max(1)), is_marked }
    });
    from_dirs::write(out, (scan, &extent), merging, report)?;
    if scans.iter().any(|scan| scan.scan_lines.has(PRUNED)) {
        merged::write_earlier(out, N)?;
    }
    Ok(())
}
