//! Dirs → folded stacks.

use std::ffi::OsString;
use std::process::ExitCode;

use dirflame::change::{Comparison, Pair, tape};
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::Column;
use dirflame::dirs::scan_line::{PART, PRUNED};
use dirflame::flame::from_dirs::{self, FoldSource, MOST_DIRECTORIES_UNPRUNED};
use dirflame::flame::merged::{Remark, TAPE_VERBS};
use dirflame::rank::{self, formats};
use dirflame::scan::{Reader, Summary};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::text::units::{Decimal, with_commas};
use dirflame::{cli, comparison_help, dirs, read_options_help, sniff};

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
      --files            draw the files that the scan names, as leaves
      --before OLD       write the counts of the scan OLD too, for a differential graph",
        comparison_help!(),
        read_options_help!()
    ),
    example: "dir2folded scan.dirs | folded2svg --countname kbytes > scan.svg",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: dirs::MEMORY_ADVICE,
};

/// flamegraph.pl hides what is under 0.1 of its 1,180 pixels, or 0.0085%, so it draws the same after this.
const DEFAULT_MIN_PERCENT: Decimal = Decimal { units: 1, scale: 1000 };
/// Comments name this many places for each kind of change on tape.
const PLACES_ON_TAPE: usize = 20;

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

struct Options {
    reading: ReadOptions,
    value: Column,
    min_percent: Option<Decimal>,
    before: Option<OsString>,
    comparison: Comparison,
}

impl Options {
    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--value" => self.value = args.choice(&Column::CHOICES)?,
            "--min-share" => {
                self.min_percent = Some(args.parsed("a percentage from 0 to 100", parse_percent)?)
            }
            "--before" => self.before = Some(args.value()?),
            "--files" => self.reading.kept_tags = KeptTags::Only(&["file"]),
            _ if self.comparison.take_flag(flag) => {}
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
    let mut options = Options {
        reading,
        value: Column::Kb,
        min_percent: None,
        before: None,
        comparison: Comparison::default(),
    };
    args.read_flags(|flag, args| options.take(flag, args))?;
    let Options { mut reading, value, min_percent, before, comparison } = options;
    let Some(before) = before else {
        if comparison.finds_moves.is_some() {
            return Err(Error::Usage("--moves and --no-moves go with --before".into()));
        }
        let (reader, files, builder) = (Reader::new(&reading, report), args.files(), Builder::new(report));
        let (scan, summary) = reader.open_scan(files, builder)?;
        fold(&(&scan, value), [&summary], value, min_percent, report, out)?;
        return remarks(&summary).try_for_each(|remark| remark.write(out, 1));
    };
    let pair = Pair::read(comparison, (before, args.files()), &mut reading, report)?;
    let change = &pair.change;
    fold(&(&pair, value), [&change.old, &change.new], value, min_percent, report, out)?;
    remarks(&change.summary()).try_for_each(|remark| remark.write(out, 2))?;
    let words = [tape::RECALLED, tape::MIGRATED, tape::GONE].into_iter().zip(TAPE_VERBS);
    for (word, verb) in words.filter(|_| value == Column::Kb) {
        for rank::Row { path, sums, .. } in rank::tape::places(&change.lines, word, PLACES_ON_TAPE, report)? {
            let kb = if word == tape::GONE {
                sums[2].unsigned_abs().div_ceil(1024)
            } else {
                sums[0].unsigned_abs()
            };
            Remark::Tape { verb, kb: kb as u64, path }.write(out, 2)?;
        }
    }
    Ok(())
}

/// What the picture must say of its scan or diff.
fn remarks(summary: &Summary) -> impl Iterator<Item = Remark> {
    let times = formats::old_scan_time(summary).zip(summary.scan_lines.earliest_time());
    let moves = summary.moves.iter().cloned();
    (times.map(|(old, new)| Remark::Compared { old, new }).into_iter())
        .chain(summary.scan_lines.describe(PART).map(|part| Remark::Part(part.into())))
        .chain(moves.map(|moved| Remark::Moved { kb: moved.kb as u64, from: moved.from, to: moved.to }))
}

/// `scans` describes the scan behind each of the columns.
fn fold<const N: usize>(
    scan: &impl FoldSource<N>,
    scans: [&Summary; N],
    value: Column,
    min_percent: Option<Decimal>,
    report: &Report,
    out: &mut Output,
) -> Result<()> {
    let extent = from_dirs::measure(scan, value)?;
    let min_percent = min_percent.or_else(|| {
        (extent.directories > MOST_DIRECTORIES_UNPRUNED).then(|| {
            report.note(format_args!(
                "over {} directories: subtrees under 0.001% of the total are credited to their parent; \
                 folded2svg has room for --min-share 0.00001, and --under shows the inside of one",
                with_commas(MOST_DIRECTORIES_UNPRUNED)
            ));
            DEFAULT_MIN_PERCENT
        })
    });
    let least = min_percent.filter(|percent| percent.units > 0).map_or([0; N], |percent| {
        // The threshold is never 0, or no subtree would count as small in an old scan that is empty.
        let least_of =
            |total| percent.times(total).map_or(u128::MAX, |hundredfold| hundredfold.div_ceil(100));
        extent.totals.map(|total| least_of(total).max(1))
    });
    from_dirs::write(out, (scan, value), least, report)?;
    if scans.iter().any(|scan| scan.scan_lines.has(PRUNED)) {
        Remark::Pruned.write(out, N)?;
    }
    Ok(())
}
