//! Dirs → folded stacks.

use std::process::ExitCode;

use dirflame::dirs::path::Trail;
use dirflame::dirs::{self, Builder, Column, KeptTags, ReadOptions, Reader, Sums, Tree, tags};
use dirflame::filter::units::{Decimal, with_commas};
use dirflame::filter::{self, Args, Error, Output, Report, Result, Tool, sniff};
use dirflame::flame::folded;
use dirflame::read_options_help;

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
      --before FILE      an older scan: write old and new counts, for a differential graph
      --files            draw the files that the scan names, as leaves",
        read_options_help!()
    ),
    example: "dir2folded scan.dirs | folded2svg --countname kbytes > scan.svg",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: dirs::MEMORY_ADVICE,
};

const MOST_DIRECTORIES_UNPRUNED: u64 = 100_000;
/// An eighth of what flamegraph.pl draws at its default width.
const DEFAULT_MIN_PERCENT: Decimal = Decimal { units: 1, scale: 1000 };

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = ReadOptions::keeping(KeptTags::Only(&[]));
    let (mut value, mut min_percent, mut before) = (Column::Kb, None, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--value" => value = args.choice(&Column::CHOICES)?,
            "--min-share" => min_percent = Some(args.parsed("a percentage from 0 to 100", parse_percent)?),
            "--before" => before = Some(args.value()?),
            "--files" => options.kept_tags = KeptTags::Only(&["file"]),
            _ => options.take_flag(&flag, args)?,
        }
    }
    let (reader, column) = (Reader::new(&options, report), |sums: &Sums| i128::from(value.of(sums)));
    let Some(before) = before else {
        let (tree, _) = reader.read_tree(args.files(), Builder::new(report), |sums| [column(sums)])?;
        return fold(tree, value, min_percent, report, out);
    };
    let (files, builder) = ((before, args.files()), Builder::new(report));
    let (tree, _) = reader.read_pair(files, builder, |old| [column(old), 0], |new| [0, column(new)])?;
    fold(tree, value, min_percent, report, out)
}

fn parse_percent(text: &str) -> Option<Decimal> {
    Decimal::parse(text.strip_suffix('%').unwrap_or(text))
        .filter(|percent| percent.units <= 100 * percent.scale)
}

fn fold<const N: usize>(
    mut tree: Tree<N>,
    value: Column,
    min_percent: Option<Decimal>,
    report: &Report,
    out: &mut Output,
) -> Result<()> {
    let (count, totals) = measure(&tree, value)?;
    let min_percent = min_percent.or_else(|| {
        (count > MOST_DIRECTORIES_UNPRUNED).then(|| {
            report.note(format_args!(
                "{} directories: subtrees under 0.001% of the total are credited to their parent; \
                 to see inside one, grep before dir2folded, or pass --min-share 0",
                with_commas(count)
            ));
            DEFAULT_MIN_PERCENT
        })
    });
    if let Some(percent) = min_percent.filter(|percent| percent.units > 0) {
        // Nothing at all is small too, even in a scan whose total is 0.
        let least = totals.map(|total| {
            percent.times(total).map_or(u128::MAX, |hundredfold| hundredfold.div_ceil(100)).max(1)
        });
        tree.prune(|weights| weights.iter().zip(&least).all(|(weight, least)| weight < least))?;
    }
    let mut trail = Trail::default();
    tree.walk(|node| {
        let stack = trail.step(node.depth);
        // A name keeps the escapes of a tag, so a space in it cannot be taken for the one before the count.
        let name = node.tags().and_then(|tags| tags::value_of(tags, "file"));
        folded::push_frame(stack, name.unwrap_or(node.frame));
        if node.own.values == [0; N] { Ok(()) } else { folded::write_line(out, stack, &node.own.values) }
    })
}

/// The number of directories and each column's total, if a flame graph can show them.
fn measure<const N: usize>(tree: &Tree<N>, value: Column) -> Result<(u64, [u128; N])> {
    let (mut count, mut totals) = (0, [0; N]);
    tree.walk(|node| {
        count += u64::from(node.own.listed && node.tags().is_none());
        for (total, own) in totals.iter_mut().zip(node.own.values) {
            *total += u128::try_from(own).map_err(|_| {
                Error::Failed(format!(
                    "a directory's {} is negative, which a flame graph cannot show; \
                     use dirdiff --grown or --shrunk, or dir2folded --before",
                    value.name()
                ))
            })?;
        }
        Ok(())
    })?;
    if count > 0 && totals == [0; N] {
        let remedy = match value {
            Column::Kb => "try --value bytes or --value files, or scan with a SHOW that has sizes",
            Column::Bytes => "try --value files, or scan with a SHOW that has sizes",
            Column::Files => "try --value kb",
        };
        return Err(Error::Failed(format!(
            "{} is 0 in every directory, so there is nothing to draw; {remedy}",
            value.name()
        )));
    }
    Ok((count, totals))
}
