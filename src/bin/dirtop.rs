//! Dirs → a ranked report.

use std::ffi::OsString;
use std::process::ExitCode;

use dirflame::change::{Comparison, tape};
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::Column;
use dirflame::rank::caveats::Caveats;
use dirflame::rank::depth::Depth;
use dirflame::rank::formats::{self, Document, Format, Labels, Meaning};
use dirflame::rank::reclaim::Rules;
use dirflame::rank::{self, Query, Ranking, Rows, cold, reclaim};
use dirflame::scan::{Reader, Scan, Summary};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::text::escape::quote;
use dirflame::text::units::{human_size, with_commas};
use dirflame::{cli, comparison_help, dirs, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dirtop",
    usage: concat!(
        "\
Usage: dirtop [OPTION]... [FILE]...
List the places that hold the data. A row is a subtree less the rows beneath it, so rows add up.

  -n, --rows N           at most N rows (default 20) or all, and one for the rest
      --value COLUMN     rank by kb (default), files or bytes
  -d, --depth N          list whole subtrees at depth N; 0 is the table per group key, and +N
                         counts from --under, or from where the tree first branches
      --own              list directories without their subdirectories
      --files            list the large files that a tagged scan names
      --cold AGE         list the topmost subtrees whose files were all last used AGE ago or more
      --reclaim AGE      list what could be deleted: trash, caches, unused environments, core
                         dumps, and what --cold AGE lists
      --format FORMAT    table (default), csv, json, prometheus or paths
      --key-columns      in csv or json, give each key of --by a column, and all rows by default
      --label NAME=VALUE add a label to every Prometheus series; repeatable
      --before OLD       rank the change since the scan OLD, as dirdiff OLD | dirtop does",
        comparison_help!(),
        read_options_help!()
    ),
    example: "dirtop --before last-week.dirs -n 10 today.dirs",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

const DEFAULT_ROWS: usize = 20;

#[derive(Default)]
struct Options {
    depth: Option<Depth>,
    before: Option<OsString>,
    comparison: Comparison,
    limit: Option<usize>,
    value: Column,
    lists_own: bool,
    lists_files: bool,
    /// The age that `--cold` gave, in seconds.
    cold_age: Option<u64>,
    /// The age that `--reclaim` gave, in seconds.
    reclaim_age: Option<u64>,
    format: Format,
    has_key_columns: bool,
    labels: Labels,
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn parse_options(args: &mut Args) -> Result<(Options, ReadOptions)> {
    let (mut options, mut read) = (Options::default(), ReadOptions::keeping(KeptTags::Only(&[])));
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" | "--rows" => options.limit = Some(rank::parse_row_limit(args)?),
            "--value" => options.value = args.choice(&Column::CHOICES)?,
            "-d" | "--depth" => options.depth = Some(Depth::parse(args)?),
            "--before" => options.before = Some(args.value()?),
            "--own" => options.lists_own = true,
            "--files" => options.lists_files = true,
            // As with --older, an age that is given twice keeps the stricter value.
            "--cold" => options.cold_age = options.cold_age.max(Some(args.age()?)),
            "--reclaim" => options.reclaim_age = options.reclaim_age.max(Some(args.age()?)),
            "--key-columns" => options.has_key_columns = true,
            "--format" => options.format = args.choice(&Format::CHOICES)?,
            "--label" => options.labels.add_fixed(&args.bytes()?)?,
            _ if options.comparison.take_flag(&flag) => {}
            _ => read.take_flag(&flag, args)?,
        }
    }
    if let Some(conflict) = options.conflict(!read.keys.is_empty()) {
        return Err(Error::Usage(conflict.into()));
    }
    let is_taken = |key: &&String| options.has_key_columns && formats::COLUMNS.contains(&key.as_str());
    if let Some(key) = read.keys.iter().find(is_taken) {
        return Err(Error::Usage(format!("--key-columns: the rows have a column {key} already")));
    }
    if options.format == Format::Prometheus {
        read.keys.iter().try_for_each(|key| options.labels.add_key(key))?;
    }
    read.depth = options.depth.map(|depth| depth.settle(&read.under)).transpose()?.flatten();
    read.keeps_left_out_lines = options.cold_age.or(options.reclaim_age).is_some();
    read.needs_only_last_use = true;
    read.takes_keys_unsorted = options.before.is_none()
        && options.limit.map_or(!options.has_key_columns, |limit| limit <= rank::COUNTED_ROWS);
    read.kept_tags = KeptTags::Only(options.needed_tags());
    Ok((options, read))
}

impl Options {
    /// Why the options cannot go together, if they cannot.
    fn conflict(&self, has_keys: bool) -> Option<&'static str> {
        let (is_cold, has_depth) = (self.cold_age.is_some(), self.depth.is_some());
        let reclaims = self.reclaim_age.is_some();
        Some(if reclaims && (is_cold || has_depth || self.lists_own || self.lists_files) {
            "--reclaim says what the rows are, so it cannot go with --cold, --depth, --own or --files"
        } else if reclaims && has_keys {
            "--reclaim cannot go with --by, which parts a directory's old files from its new ones; \
             use --where, or dirquota for every owner"
        } else if self.before.is_some() && (is_cold || reclaims) {
            "--before ranks a change, which lacks the files that did not change, so it cannot go with --cold or --reclaim"
        } else if self.before.is_none() && self.comparison.finds_moves.is_some() {
            "--moves and --no-moves go with --before"
        } else if self.has_key_columns && !(has_keys && matches!(self.format, Format::Csv | Format::Json)) {
            "--key-columns goes with --by, and with --format csv or json"
        } else if is_cold && self.lists_own {
            "--cold cannot go with --own: a directory of old files may have new ones beneath it"
        } else if is_cold && has_keys {
            "--cold cannot go with --by, which parts a directory's old files from its new ones; use --where"
        } else if is_cold && self.lists_files {
            "--cold lists directories; for old files, use --files --older AGE"
        } else if [has_depth, self.lists_own, self.lists_files].iter().filter(|&&given| given).count() > 1 {
            "--depth, --own and --files each say what the rows are, so give only one"
        } else if self.labels.has_fixed() && self.format != Format::Prometheus {
            "--label goes with --format prometheus"
        } else {
            return None;
        })
    }

    /// Each set of the kept tags costs memory in every directory, so only those that are used are kept.
    fn needed_tags(&self) -> &'static [&'static str] {
        match (self.format.shows_owners(), self.lists_files) {
            _ if self.reclaim_age.is_some() => reclaim::TAGS,
            (true, true) => &[tape::TAG, "file", "type", "uid", "used", "user"],
            (_, false) if self.cold_age.is_some() => &["state", "type", "uid", "used", "user"],
            (true, false) => &[tape::TAG, "type", "uid", "used", "user"],
            (false, true) => &[tape::TAG, "file"],
            (false, false) => &[tape::TAG],
        }
    }

    /// Chooses the kind of rows from the options and the input. `--cold` and `--reclaim` may refuse the input.
    fn rows(&self, scan: &Scan, summary: &Summary, read: &ReadOptions, report: &Report) -> Result<Rows> {
        if let Some(age) = self.reclaim_age {
            reclaim::check(summary, report)?;
            return Ok(Rows::Reclaim(Rules::new(age, summary, read)));
        }
        let depth = self.depth.map(|depth| depth.settle_in(scan, &read.under)).transpose()?;
        self.depth.inspect(|depth| depth.note_if_above(read, summary, report));
        let Some(age) = self.cold_age else {
            return Ok(match depth {
                Some(depth) => {
                    Rows::AtDepth { depth, skips_unchanged: Meaning::of(summary) != Meaning::Amounts }
                }
                None if self.lists_own => Rows::Own,
                None if self.lists_files => Rows::Files,
                None => Rows::Places,
            });
        };
        cold::check(summary, report)?;
        Ok(Rows::Cold(Rules::new(age, summary, read), depth))
    }
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let (mut options, mut read) = parse_options(args)?;
    let (scan, summary) = match options.before.take() {
        Some(old) => {
            let change = options.comparison.run((old, args.files()), &mut read, report)?;
            let summary = change.summary();
            (change.lines, summary)
        }
        None => Reader::new(&read, report).open_scan(args.files(), Builder::new(report))?,
    };
    let limit = options.limit.unwrap_or(if options.has_key_columns { usize::MAX } else { DEFAULT_ROWS });
    let query = Query { rows: options.rows(&scan, &summary, &read, report)?, value: options.value, limit };
    let ranking = rank::rank(&scan, &query)?;
    if summary.census.lines > 0 {
        explain_missing_rows(&query, &ranking, &summary, report);
        explain_sums(&query, &ranking, &summary, report);
    }
    let caveats = &Caveats::of(&query, &summary, &read);
    explain_caveats(caveats, &ranking, options.format, report);
    let gone_from_tape = &match ranking.tape().gone_bytes {
        0 => Vec::new(),
        _ => rank::tape::places(&scan, tape::GONE, formats::most_remarks(limit), report)?,
    };
    let incomplete = report.incomplete_reason();
    let document = Document {
        query: &query,
        ranking: &ranking,
        summary: &summary,
        incomplete: incomplete.as_deref(),
        labels: &options.labels,
        caveats,
        key_columns: if options.has_key_columns { &read.keys } else { &[] },
        gone_from_tape,
    };
    document.unshown(options.format).into_iter().for_each(|sentence| report.note(sentence));
    document.write(options.format, out)
}

/// Prints a note or a warning where a user could take the rows for all that there is.
fn explain_missing_rows(query: &Query, ranking: &Ranking, summary: &Summary, report: &Report) {
    let used = formats::use_word(summary);
    match &query.rows {
        Rows::Files if !summary.census.has_tag("file") && summary.input_scan_lines.is_diff() => report.warn(
            "the diff names no files: none has changed, or the scans name none, \
             or dirdiff dropped the names for --grown, --shrunk, --by or --tag",
        ),
        Rows::Files if !summary.census.has_tag("file") => report.warn(
            "the input names no files; gpfs-list2dir --tag file names those of 1G or more, \
             and --files-over sets another size",
        ),
        Rows::Cold(Rules { first_newer, .. }, depth) if ranking.found == 0 => {
            let at_depth = depth.map_or(String::new(), |depth| format!(" at depth {depth}"));
            report.note(format_args!(
                "--cold found no subtree{at_depth} whose files were all last {used} before {first_newer}"
            ));
        }
        Rows::Cold(Rules { first_newer, .. }, _) => report.note(format_args!(
            "--cold lists what was last {used} before {first_newer}; a row is only a candidate (see man dirtop)"
        )),
        Rows::Reclaim(_) if ranking.found == 0 => {
            report.note("--reclaim found nothing that could be deleted")
        }
        Rows::Reclaim(_) => report.note("a row of --reclaim is only a candidate (see man dirtop)"),
        _ => {}
    }
    if matches!(query.rows, Rows::AtDepth { .. } | Rows::Cold(..) | Rows::Reclaim(_))
        && ranking.found > ranking.rows.len()
    {
        let (shown, found) = (with_commas(ranking.rows.len()), with_commas(ranking.found));
        let is_uncounted = matches!(query.rows, Rows::AtDepth { .. }) && ranking.found > rank::COUNTED_ROWS;
        let found = if is_uncounted {
            format!("over {}", with_commas(rank::COUNTED_ROWS.max(query.limit)))
        } else {
            found
        };
        report.note(format_args!("the limit leaves {shown} of {found} rows; -n all lists every one"));
    }
}

/// Prints a note or a warning where the sums would mislead.
fn explain_sums(query: &Query, ranking: &Ranking, summary: &Summary, report: &Report) {
    const ADVICE: &str = "as for migrated, sparse or tiny files; --value bytes ranks by apparent size";
    let ([kb, _, bytes], meaning) = (ranking.total(), Meaning::of(summary));
    let apparent = human_size(bytes as f64);
    if meaning == Meaning::Mixed {
        report.warn("the input joins losses from dirdiff --shrunk with other numbers, and they are added up");
    }
    if query.value != Column::Kb || bytes == 0 {
        return;
    }
    // Directories stay on disk when their files are migrated, so the KB of a real tree are seldom zero.
    let is_nearly_unallocated = bytes >= 1 << 30 && (1..bytes / 100).contains(&(kb * 1024));
    if !ranking.has_allocation {
        report.warn(format_args!("no space is allocated for these {apparent}, {ADVICE}"));
    } else if is_nearly_unallocated && meaning == Meaning::Amounts {
        report.note(format_args!("under 1% of these {apparent} is allocated, {ADVICE}"));
    }
}

/// Prints the rows' caveats on stderr, for a format that has no place for them.
fn explain_caveats(caveats: &Caveats, ranking: &Ranking, format: Format, report: &Report) {
    const MOST_ROWS_NAMED: usize = 10;
    if format.shows_caveats() {
        return;
    }
    let all =
        ranking.rows.iter().flat_map(|row| caveats.about(row).into_iter().map(move |caveat| (row, caveat)));
    let (grave, slight): (Vec<_>, Vec<_>) = all.partition(|(_, caveat)| caveat.is_grave);
    for (found, is_grave) in [(grave, true), (slight, false)] {
        let say = |text: String| if is_grave { report.warn(text) } else { report.note(text) };
        for (row, caveat) in found.iter().take(MOST_ROWS_NAMED) {
            say(format!("{} {}", quote(&row.path), caveat.text));
        }
        if found.len() > MOST_ROWS_NAMED {
            let more = with_commas(found.len() - MOST_ROWS_NAMED);
            say(format!("the like holds for {more} more; --format table or json shows them all"));
        }
    }
}
