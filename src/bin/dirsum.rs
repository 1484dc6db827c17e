//! Dirs → dirs, with one sorted line for each directory and set of tags.

use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::Column;
use dirflame::dirs::scan_line::PRUNED;
use dirflame::export::packed::write_sorted;
use dirflame::scan::Reader;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::text::units::format_size;
use dirflame::{cli, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dirsum",
    usage: concat!(
        "\
Usage: dirsum [OPTION]... [FILE]...
Sum dirs lines into one line for each directory and set of tags, sorted by path.

  -d, --depth N          credit deeper directories to their ancestor at depth N
      --min SIZE         credit subtrees with less allocated than SIZE to their parent
  -r, --recursive        print subtree totals as du -k does; this is not dirs
      --value COLUMN     what -r prints: kb (default), files or bytes
  -S, --memory SIZE      past this (default 2G), spill sorted runs to disk
  -T, --temp-dir DIR     where to spill (default $TMPDIR, else /tmp)
      --tag TAG[,TAG]    keep only these tags; none writes format 1",
        read_options_help!()
    ),
    example: "gpfs-list2dir --tag all scan.list.dirflame | dirsum > scan.dirs",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: "give -S a size well below the memory at hand, such as -S 256M, and dirsum spills to disk",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut read = ReadOptions::keeping(KeptTags::AsChosen);
    let (mut min_bytes, mut is_recursive, mut column) = (0, false, None);
    let (mut memory, mut temp_dir) = (2 << 30, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-d" | "--depth" => read.depth = Some(args.whole_number()?),
            "--min" => min_bytes = args.size()?,
            "-r" | "--recursive" => is_recursive = true,
            "--value" => column = Some(args.choice(&Column::CHOICES)?),
            "-S" | "--memory" => memory = args.size()?,
            "-T" | "--temp-dir" => temp_dir = Some(PathBuf::from(args.value()?)),
            _ => read.take_flag(&flag, args)?,
        }
    }
    if is_recursive {
        if read.tag_choice.take().is_some_and(|choice| !choice.is_none()) {
            return Err(Error::Usage("-r prints no tags; --by makes keys of them".into()));
        }
        read.kept_tags = KeptTags::Only(&[]);
    } else if column.is_some() {
        return Err(Error::Usage("--value goes with -r; without it, every column is summed".into()));
    }
    let new_builder = || Builder::with_limit(memory, temp_dir.clone(), report);
    let reader = Reader::new(&read, report);
    let reader = if is_recursive { reader } else { reader.writing_to(out) };
    let (scan, mut summary) = reader.open_scan(args.files(), new_builder()?)?;
    let mut tree = scan.into_tree(new_builder()?)?;
    if min_bytes > 0 {
        tree.prune(Column::Kb, min_bytes.div_ceil(1024) as i64)?;
        let option = format!("--min {}", format_size(min_bytes)).into_bytes();
        summary.scan_lines.update(|line| line.record_options(PRUNED, std::slice::from_ref(&option)));
    }
    if !is_recursive {
        return write_sorted(&tree, &summary, read.threads, out);
    }
    tree.walk_totals(column.unwrap_or(Column::Kb), |path, total| {
        out.number(total);
        out.put(b"\t");
        out.put(path);
        out.end_line()
    })
}
