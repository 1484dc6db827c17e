//! Many scans → growth, and the day on which the file system will be full.

use std::process::ExitCode;

use dirflame::change::Comparison;
use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::dirs::Column;
use dirflame::rank::depth::Depth;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::text::units;
use dirflame::trend::{self, Trend, TrendRanking, chart, text};
use dirflame::{cli, rank, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dirtrend",
    usage: concat!(
        "\
Usage: dirtrend [OPTION]... [SCAN]...
Show what grows over two or more scans, and when the file system will be full.

  -d, --depth [+]N       a row for each subtree at depth N, or N levels below --under or
                         the first branch (default: where the growth parts; 0 with --by)
  -n, --rows N|all       at most N rows (default 20, in svg 7), and one for all the rest
      --value COLUMN     follow kb (default), files or bytes
      --capacity SIZE    say when the total reaches SIZE (500T, 2P)
      --no-moves         count renames, recalls and migrations as growth and loss
      --format FORMAT    table (default), csv, json or svg",
        read_options_help!()
    ),
    example: "dirtrend --capacity 2P 2026-*.dirs.zst",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: "it holds a number for each subtree and scan; give a smaller --depth, or use --under",
};

const DEFAULT_ROWS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table,
    Csv,
    Json,
    Svg,
}

const FORMATS: [(&str, Format); 4] =
    [("table", Format::Table), ("csv", Format::Csv), ("json", Format::Json), ("svg", Format::Svg)];

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let (mut reading, mut comparison) = (ReadOptions::keeping(KeptTags::Only(&[])), Comparison::default());
    let (mut depth, mut rows, mut capacity) = (None, None, None);
    let (mut column, mut format) = (Column::Kb, Format::Table);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-d" | "--depth" => depth = Some(Depth::parse(args)?),
            "-n" | "--rows" => rows = Some(rank::parse_row_limit(args)?),
            "--value" => column = args.choice(&Column::CHOICES)?,
            "--capacity" => capacity = Some(args.parsed("a size above 0, such as 500T", parse_capacity)?),
            "--format" => format = args.choice(&FORMATS)?,
            _ if comparison.take_flag(&flag) => {}
            _ => reading.take_flag(&flag, args)?,
        }
    }
    let history = trend::read(args.files(), reading, column, depth, comparison, report)?;
    let (ranking, default_rows) = match format {
        Format::Svg => (TrendRanking::Size, chart::DEFAULT_ROWS),
        _ => (TrendRanking::Growth, DEFAULT_ROWS),
    };
    let trend = Trend::new(history, column, ranking, rows.unwrap_or(default_rows), capacity);
    let write = match format {
        Format::Table => text::write_table,
        Format::Csv => text::write_csv,
        Format::Json => text::write_json,
        Format::Svg => chart::write,
    };
    // CSV has no place for a sentence.
    if format == Format::Csv {
        trend
            .describe_scope()
            .iter()
            .chain(&trend.describe_non_growth())
            .chain(&trend.describe_forecast())
            .for_each(|sentence| report.note(sentence));
    }
    write(&trend, report.incomplete_reason().as_deref(), out)
}

fn parse_capacity(text: &str) -> Option<u64> {
    units::parse_size(text).filter(|&size| size > 0)
}
