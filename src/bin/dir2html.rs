//! Dirs → one self-contained web page, or a page for each owner.

use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::{self, tags};
use dirflame::html::{self, Options, SHOWN_TAGS};
use dirflame::render::markup::legible;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::{cli, comparison_help, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dir2html",
    usage: concat!(
        "\
Usage: dir2html [OPTION]... [FILE]...
Write one web page that shows where the space is, whose it is, and what has gone cold.

      --title TEXT       the page's heading
      --before OLD       also show what grew and shrank since the scan OLD
      --detail N         break down the N largest directories, and name as many files (default 20000)
      --outline N        carry the totals of N directories in all (default 100000, or as --detail)
      --quota QUOTAS     open each page with its quota and what would help; see dirquota
      --device NAME      the file system, in a quota report that has several
      --split TAG        write a page for each value of TAG, such as fileset or user, and an index
  -o, --output DIR       the folder for --split",
        comparison_help!(),
        read_options_help!()
    ),
    example: "gpfs-list2dir --tag all scan.list.dirflame | dirsum | dir2html > report.html",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let (mut options, mut read) = (Options::default(), ReadOptions::keeping(KeptTags::Only(SHOWN_TAGS)));
    let (mut split_tag, mut folder) = (None, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--title" => options.title = Some(legible(&args.bytes()?)),
            "--before" => options.before = Some(args.value()?),
            "--detail" => options.detail = Some(args.whole_number()?),
            "--outline" => options.outline = Some(args.whole_number()?),
            "--quota" => options.quotas = Some(args.value()?),
            "--device" => options.device = Some(args.bytes()?),
            "--split" => {
                let name = |text: &str| tags::valid_name(text.as_bytes()).map(String::from);
                split_tag = Some(args.parsed("the name of a tag, such as fileset or user", name)?);
            }
            "-o" | "--output" => folder = Some(PathBuf::from(args.value()?)),
            _ if options.comparison.take_flag(&flag) => {}
            _ => read.take_flag(&flag, args)?,
        }
    }
    if options.before.is_none() && options.comparison.finds_moves.is_some() {
        return Err(Error::Usage("--moves and --no-moves go with --before".into()));
    }
    options.files = args.files();
    match (split_tag, folder) {
        (None, None) => html::write_page(options, read, report, out),
        (Some(tag), Some(folder)) => html::write_split(options, read, &tag, &folder, report),
        (Some(_), None) => Err(Error::Usage("--split needs a folder for its pages: -o DIR".into())),
        (None, Some(_)) => {
            Err(Error::Usage("-o goes with --split; a single page is written to stdout".into()))
        }
    }
}
